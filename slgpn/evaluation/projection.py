"""Embeddings on a plane, for a picture."""

import numpy as np

from slgpn.signals.arrays import Doubles, Floats, Indices

DAMPED_SHARE = 0.02


def project(vectors: Floats | Doubles) -> Doubles:
    """Place `vectors` (n, dim) on their first two principal axes, as (n, 2) in their own unit.

    The map is linear, so points that are far apart on it are at least as far apart in truth.
    Points that overlap on it may still differ along the axes that it leaves out.
    """
    places = np.zeros((len(vectors), 2))
    if len(vectors):
        centred = vectors - vectors.mean(axis=0, dtype=np.float64)
        axes = np.linalg.svd(centred, full_matrices=False).Vh[:2]
        # An axis has no sign of its own. Fixing one keeps the picture from flipping between calls.
        axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
        places[:, : len(axes)] = centred @ axes.T
    return places


def discount_spread(vectors: Floats, classes: Indices) -> Doubles:
    """Shrink the few directions in which `vectors` (n, dim) vary most inside their `classes` (n,).

    Speed and load move a class further than a fault may, and would otherwise fill the picture.
    Only a direction with well over DAMPED_SHARE of that variance shrinks much: whitening them all
    would tear apart any labelling, right or wrong.
    """
    residuals = vectors.astype(np.float64)
    for number in np.unique(classes):
        residuals[classes == number] -= residuals[classes == number].mean(axis=0)
    _, lengths, axes = np.linalg.svd(residuals, full_matrices=False)
    shares = lengths**2 / (np.sum(lengths**2) or 1)
    lost = 1 - (1 + shares / DAMPED_SHARE) ** -0.5
    return np.asarray(vectors - (vectors @ axes.T * lost) @ axes)
