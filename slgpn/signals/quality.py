"""Levels and sensor faults, judged before the model sees a signal."""

from dataclasses import dataclass

import numpy as np

from slgpn.signals.arrays import Floats
from slgpn.signals.finding import Finding

# A recording may lack this share of the catalog's rate, as 48 kHz does against 51.2 kHz.
RATE_TOLERANCE = 0.07


@dataclass(frozen=True)
class Inspection:
    """One entry a signal. A signal with a `fault` cannot be diagnosed, enrolled or trained on."""

    standardised: Floats
    """Zero mean and unit variance, of shape (n, length)."""
    levels: list[list[float | None]]
    """RMS, peak, crest factor and kurtosis, about the mean. None where there is no such value."""
    faults: list[Finding | None]
    findings: list[tuple[Finding, ...]]
    """All that was found, the fault included."""


def inspect(signals: Floats, rate: float, *, target_rate: float, min_points: int) -> Inspection:
    """Check `signals` of shape (n, length) for a model that needs `min_points` at `target_rate`."""
    count, length = signals.shape
    shared = None
    if rate < target_rate * (1 - RATE_TOLERANCE):
        shared = Finding(
            "low_bandwidth",
            f"The recording's {rate:g} Hz is below the catalog's {target_rate:g} Hz. Record at "
            "that rate, or enrol this sensor in a catalog of its own.",
        )
    elif length * target_rate / rate < min_points:
        shared = Finding("too_short", f"Record at least {min_points / target_rate:.3g} s.")
    with np.errstate(all="ignore"):
        centred = signals - signals.sum(axis=1, keepdims=True) / length
        peak = np.abs(centred).max(axis=1, initial=0)
        centred /= peak[:, None]
        spread = np.sqrt(np.vecdot(centred, centred) / length)
        centred /= spread[:, None]
        kurtosis = np.vecdot(centred**2, centred**2) / length
        levels = np.stack([spread * peak, peak, 1 / spread, kurtosis], axis=1).tolist()
    faults = [shared] * count
    for row in np.flatnonzero(~np.isfinite(kurtosis)):
        levels[row] = [None] * 4
        faults[row] = shared or Finding("flat_line", "The signal is flat. Check the sensor.")
    return Inspection(centred, levels, faults, [(f,) if f else () for f in faults])
