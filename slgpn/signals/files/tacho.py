"""Pulse times from a tachometer's waveform."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from slgpn.errors import InvalidInput
from slgpn.signals.arrays import Doubles

# A pulse must cross this share of the swing around its middle, so that ringing counts once.
HYSTERESIS = 0.4
# A shaft changes speed little from pulse to pulse; the crossings of noise come at random.
MAX_INTERVAL_CHANGE = 0.35


def pulse_times(waveform: NDArray[Any], rate: float) -> Doubles:
    """The seconds at which `waveform` rises, placed between samples by interpolation."""
    values = waveform.astype(np.float32)
    if len(values) < 2 or not np.isfinite(values).all() or values.min() == values.max():
        raise _no_pulses()
    upper = values > values.min() / 2 + values.max() / 2
    low, high = float(np.median(values[~upper])), float(np.median(values[upper]))
    middle, margin = (low + high) / 2, (high - low) * HYSTERESIS / 2
    above, below = values > middle + margin, values < middle - margin
    rises = np.flatnonzero(above[1:] & ~above[:-1]) + 1
    # A rise counts only if the waveform has been low since the one before.
    lows_before = np.searchsorted(np.flatnonzero(below[:-1] & ~below[1:]), rises)
    rises = rises[np.diff(lows_before, prepend=0) > 0]
    before, after = values[rises - 1].astype(np.float64), values[rises]
    times: Doubles = (rises - 1 + (middle + margin - before) / (after - before)) / rate
    if len(times) < 2:
        raise _no_pulses()
    changes = np.abs(np.diff(np.log(np.diff(times))))
    if len(changes) >= 8 and np.median(changes) > MAX_INTERVAL_CHANGE:
        raise _no_pulses()
    return times


def _no_pulses() -> InvalidInput:
    return InvalidInput(
        "tach_channel holds no train of two or more pulses. Choose the tachometer's waveform, or "
        "give rpm instead (0 at standstill).",
        field="tach_channel",
    )
