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
