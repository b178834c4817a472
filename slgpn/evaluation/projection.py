"""Embeddings on a plane, for a picture."""

import numpy as np

from slgpn.signals.arrays import Doubles, Floats


def project(vectors: Floats) -> Doubles:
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
