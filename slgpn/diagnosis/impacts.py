"""Whether a recording knocks more than a healthy mode does.

Impacts add little to a mean spectrum, so by that alone they could pass for a healthy class. A
fault class is not held to its kurtosis, which rises and falls as the damage spreads.
"""

import numpy as np

from slgpn.signals.arrays import Doubles, Floats, Mask

NOISE_KURTOSIS = 3.0
MARGIN, PER_WINDOW, PER_GAP = 0.08, 0.38, 0.3
"""The kurtosis may exceed the usual one, or that of noise, by these shares: always, for the
sampling error of one window, and for a change of speed."""

KNOCK_POINTS, MIN_BLOCKS = 256, 8
"""A knock fills a block of this length. One block in so many is left out at most."""
STRAY_BLOCKS, TURNS_PER_STRAY = 2, 20.0
"""So many blocks may hold an outside knock, and one more for so many turns of the shaft. A defect
strikes several times in each turn."""
UNSTATED_RPM = 600.0
"""That makes one in two seconds, which even a blade bearing's defect outruns."""


def sustained_kurtosis(signals: Floats, rpm: Floats, rate: float) -> Floats:
    """Of each row, without the few loudest blocks. `rpm` is NaN where it is not known."""
    count = signals.shape[1] // KNOCK_POINTS
    centred = signals[:, : count * KNOCK_POINTS] - signals.mean(axis=1, keepdims=True)
    squares = np.square(centred, out=centred).reshape(len(signals), count, -1)
    seconds, fourths = squares.sum(axis=2), np.vecdot(squares, squares)
    turns = np.nan_to_num(rpm, nan=UNSTATED_RPM) * (signals.shape[1] / rate / 60)
    strays = np.minimum(STRAY_BLOCKS + turns // TURNS_PER_STRAY, count // MIN_BLOCKS)
    kept = fourths.argsort(axis=1).argsort(axis=1) < (count - strays)[:, None]
    power = np.maximum(np.vecdot(seconds, kept) ** 2, np.finfo(np.float32).tiny)
    return np.asarray(
        KNOCK_POINTS * (count - strays) * np.vecdot(fourths, kept) / power, np.float32
    )


class ImpactLimit:
    """The arguments broadcast. `noise` is that of the recording and the mode together."""

    def __init__(
        self, usual: Doubles, healthy: Mask, noise: Doubles, gaps: Doubles | float
    ) -> None:
        self._usual = np.maximum(usual, NOISE_KURTOSIS)
        share = MARGIN + PER_WINDOW * np.sqrt(noise) + PER_GAP * gaps
        # The kurtosis of a machine that knocks anyway is the less steady for it.
        self._weights = healthy / (share * (self._usual / NOISE_KURTOSIS) ** 2 * self._usual)

    def squared_excess(self, kurtosis: Floats) -> Doubles:
        """0 up to the usual kurtosis, and 1 at the limit."""
        excess: Doubles = np.maximum(kurtosis - self._usual, 0) * self._weights
        return np.square(excess, out=excess)
