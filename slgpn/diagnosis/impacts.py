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
MIN_TURNS_PER_STRAY = 4.0
"""Even a cage, the slowest part, strikes more often than once in so many turns of the shaft."""
FIRST_STRAYS, TURNS_PER_STRAY = 2, 20.0
"""Beyond the first few, outside knocks must be this much rarer still."""


def stray_blocks(points: int, rate: float, rpm: float | None) -> int:
    """How many knocks are too few for a defect. None without the speed, which alone can tell."""
    if not rpm:
        return 0
    turns = rpm / 60 * points / rate
    allowed = min(turns / MIN_TURNS_PER_STRAY, FIRST_STRAYS + turns / TURNS_PER_STRAY)
    return min(int(allowed), points // (KNOCK_POINTS * MIN_BLOCKS))


def sustained_kurtosis(signal: Floats, strays: int) -> float:
    """Without that many of the loudest blocks. 0 for a flat signal."""
    squares = np.square(signal - signal.mean())
    starts = np.arange(0, len(signal), KNOCK_POINTS)
    fourths = np.add.reduceat(squares * squares, starts)
    kept = fourths.argsort()[: len(starts) - strays]
    points = np.diff(starts, append=len(signal))[kept].sum()
    energy = float(np.add.reduceat(squares, starts)[kept].sum())
    return float(points * fourths[kept].sum() / energy**2) if energy else 0.0


class ImpactLimit:
    """The arguments broadcast. `noise` is that of the recording and the mode together."""

    def __init__(
        self, usual: Doubles, healthy: Mask, noise: Doubles, gaps: Doubles | float
    ) -> None:
        self._usual = np.maximum(usual, NOISE_KURTOSIS)
        share = MARGIN + PER_WINDOW * np.sqrt(noise) + PER_GAP * gaps
        # The kurtosis of a machine that knocks anyway is the less steady for it.
        self._weights = healthy / (share * (self._usual / NOISE_KURTOSIS) ** 2 * self._usual)

    def squared_excess(self, kurtosis: Floats | Doubles) -> Doubles:
        """0 up to the usual kurtosis, and 1 at the limit."""
        excess: Doubles = np.maximum(kurtosis - self._usual, 0) * self._weights
        return np.square(excess, out=excess)
