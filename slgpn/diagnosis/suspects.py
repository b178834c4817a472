"""Which labels to doubt, and which classes cannot be told apart."""

from collections.abc import Iterator

import numpy as np

from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.spread import pairwise
from slgpn.signals.arrays import Doubles

MAX_RIVALS = 384
"""Samples are compared with this many modes at most, the best supported ones."""
FIT_LIMIT = 4.0
"""A sample fits a mode up to this multiple of the squared distance that is expected."""
SUPPORT_POWER, MAX_FAVOUR = 0.4, 2.5
"""A mode's distances shrink with this power of its support against the other's, up to a factor."""
MARGIN = 1.15
QUORUM = 7
MAIN_SHARE = 0.2
SEPARATION = 1.3


def misfits(layout: Layout) -> Iterator[tuple[int, int, int]]:
    """Each sample that fits another class better: its class, its position there, and that class.

    Where samples alike stand under two labels, the better supported label wins.
    """
    if len(layout.summaries) < 2:
        return
    modes = layout.modes
    finest = float(np.median(modes.finest))
    metric, centres = layout.metric(finest, 0.0)
    window, drift = metric.window[layout.owner], layout.drift_variance(metric, 0.0)
    standing = _support(layout) ** SUPPORT_POWER
    # A centre of few samples is itself noisy, and so farther from everything.
    steady = finest + drift.mean() / window.mean()
    blur = 1 + modes.noise / steady
    rivals = np.argsort(-standing, kind="stable")[:MAX_RIVALS]
    nearness = (1 / (standing * blur))[rivals].astype(np.float32)
    for number, summary in enumerate(layout.summaries):
        points, own = summary.points, np.flatnonzero(layout.owner == number)
        rows = np.arange(len(summary.samples))
        whitened = (points.vectors - layout.origin) @ metric.whitening

        distances = pairwise(whitened, centres[rivals])
        distances[:, layout.owner[rivals] == number] = np.inf
        best = (distances * nearness).argmin(axis=1)
        rival, theirs = rivals[best], distances[rows, best]
        expected = (points.noise + modes.noise[rival]) * window[rival] + drift[rival]

        # A sample's own mode is judged as it would be without it.
        distances = pairwise(whitened, centres[own]) / blur[own]
        home = own[summary.mode_of]
        rest = np.maximum(1 - modes.noise[home] / points.noise, 1e-6)
        without = blur[home] / rest**2 / (1 + modes.noise[home] / rest / steady)
        distances[rows, summary.mode_of] *= without
        alone = modes.size[home] == 1
        distances[alone, summary.mode_of[alone]] = np.inf
        favour = np.clip(standing[rival, None] / standing[own], 1 / MAX_FAVOUR, MAX_FAVOUR)
        better = MARGIN * theirs / blur[rival] < (distances * favour).min(axis=1)
        outranked = ~alone | (standing[rival] > standing[home])
        for row in np.flatnonzero(better & outranked & (theirs <= FIT_LIMIT * expected)):
            yield number, int(row), int(layout.owner[rival[row]])


def _support(layout: Layout) -> Doubles:
    """Each mode's size, up to a quorum, times its size against the largest of its class.

    So neither a large class nor its few strays outvote a small one.
    """
    size = layout.modes.size
    largest = np.maximum.reduceat(size, layout.starts)[layout.owner]
    return np.asarray(np.minimum(size, QUORUM) * size / largest)


def confusable(layout: Layout) -> list[tuple[int, int]]:
    """The pairs of classes with main modes that lie no farther apart than chance puts them."""
    modes = layout.modes
    metric, centres = layout.metric(float(np.median(modes.finest)), 0.0)
    main = np.flatnonzero(layout.share >= MAIN_SHARE)
    owner = layout.owner[main]
    chance = (modes.noise + 0.05 * modes.finest) * metric.window[layout.owner]
    chance = (chance + layout.drift_variance(metric, 0.0) / 2)[main]
    close = pairwise(centres[main], centres[main]) <= SEPARATION * (chance[:, None] + chance)
    first, second = np.nonzero(close & (owner[:, None] < owner))
    return sorted(set(zip(owner[first].tolist(), owner[second].tolist(), strict=True)))
