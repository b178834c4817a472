"""Which modes of a class are one state of the bearing, heard at different speeds.

A turbine seldom runs twice at one speed, so each sample may be a mode by itself. Counted alone, a
stray would then have as much support as a true sample.
"""

import numpy as np

from slgpn.diagnosis.layout import Layout, View
from slgpn.diagnosis.spread import pairwise
from slgpn.signals.arrays import Doubles

KIN_NOISE, KIN_DRIFT = 1.5, 3.0
"""Kin lie within these multiples of the squared distance that noise and their speed gap explain."""
NEAREST_FACTOR, FAIR_GAP = 1.5, 0.8
"""And within this multiple of the distance to any other class's mode that is at least this share
as far away in speed. Across a wide gap, drift alone would explain the distance to any class."""


def kin_sizes(layout: Layout, view: View, window: Doubles) -> Doubles:
    """The samples in each mode and its kin. `window` is each mode's variance for one window."""
    modes, sizes = layout.modes, layout.modes.size.copy()
    steady = layout.drift_variance(view.metric, 0.0)
    for number in range(len(layout.summaries)):
        own = np.flatnonzero(layout.owner == number)
        gaps = np.fmax(modes.gaps(modes.slowest[own, None], modes.fastest[own, None]), 0)
        if not gaps[:, own].any():
            continue
        distances = pairwise(view.centres[own], view.centres)
        ours = layout.owner == number
        farthest_first = np.argsort(-gaps * np.where(ours, FAIR_GAP, 1), axis=1)
        theirs = np.take_along_axis(np.where(ours, np.inf, distances), farthest_first, axis=1)
        nearest = np.empty_like(distances)
        np.put_along_axis(nearest, farthest_first, np.minimum.accumulate(theirs, axis=1), axis=1)

        noisy = (modes.noise[own, None] + modes.noise[own]) * window[own] + steady[own]
        drift = layout.drift_variance(view.metric, gaps[:, own], own) - steady[own]
        limits = np.minimum(KIN_NOISE * noisy + KIN_DRIFT * drift, NEAREST_FACTOR * nearest[:, own])
        sizes[own] += ((distances[:, own] <= limits) & (gaps[:, own] > 0)) @ modes.size[own]
    return sizes
