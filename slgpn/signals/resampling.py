"""Change of sample rate, with an anti-alias filter."""

import numpy as np
import soxr

from slgpn.signals.arrays import Floats


def resample(signals: Floats, rate: float, target_rate: float) -> Floats:
    """Bring `signals` of shape (n, length) to `target_rate`, at any ratio, in linear time.

    Remove the offset first: the filter sees zeros beyond both ends.
    """
    if rate == target_rate:
        return signals
    return np.stack([soxr.resample(signal, rate, target_rate) for signal in signals])
