"""Vibration samples with their rate and, where known, the shaft's motion."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from slgpn.errors import InvalidInput
from slgpn.signals.arrays import Doubles, Floats
from slgpn.signals.bearing import Bearing

MAX_POINTS = 10_000_000
MIN_RATE_HZ = 1.0
MAX_RATE_HZ = 10_000_000.0
MAX_RPM = 1_000_000.0
MAX_PULSES_PER_REV = 1_000_000
MAX_ANGLE_DEGREES = 1e12
FLOAT32 = np.dtype(np.float32)


@dataclass(frozen=True, init=False, eq=False)
class Recording:
    """One channel of vibration.

    The motion is that of the bearing's own shaft, given in at most one way: a steady `rpm`;
    `tach` pulse times in seconds from the first sample, with `pulses_per_rev`; or an `angle`
    trace in degrees at `angle_rate` Hz, which starts with the first sample.
    """

    samples: Floats
    sample_rate: float
    unit: str | None = None
    rpm: float | None = None
    tach: Doubles | None = None
    pulses_per_rev: int | None = None
    angle: Doubles | None = None
    angle_rate: float | None = None
    bearing: Bearing | None = None

    def __init__(
        self,
        samples: ArrayLike,
        sample_rate: float,
        *,
        unit: str | None = None,
        rpm: float | None = None,
        tach: ArrayLike | None = None,
        pulses_per_rev: int | None = None,
        angle: ArrayLike | None = None,
        angle_rate: float | None = None,
        bearing: Bearing | None = None,
    ) -> None:
        check_rate(sample_rate, "sample_rate")
        # Only what was given is set, and not field by field: a batch builds hundreds of these.
        own = vars(self)
        own["samples"], own["sample_rate"] = _samples(samples), float(sample_rate)
        if unit is not None or bearing is not None:
            if not isinstance(bearing, Bearing | None):
                raise InvalidInput("bearing must be a slgpn.Bearing.", field="bearing")
            own.update(unit=unit, bearing=bearing)
        if (rpm is not None) + (tach is not None) + (angle is not None) > 1:
            raise InvalidInput("Give the motion one way: rpm, tach or angle.", field="rpm")
        if rpm is not None:
            if not 0 <= rpm <= MAX_RPM:
                raise InvalidInput(f"rpm must be from 0 to {MAX_RPM:.0f}.", field="rpm")
            own["rpm"] = float(rpm)
        elif tach is not None:
            own.update(tach=_tach(tach, pulses_per_rev), pulses_per_rev=pulses_per_rev)
        elif angle is not None:
            own.update(angle=_angle(angle, angle_rate), angle_rate=angle_rate)

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return len(self.samples) / self.sample_rate

    @property
    def has_motion(self) -> bool:
        return self.rpm is not None or self.has_trace

    @property
    def has_trace(self) -> bool:
        """Whether the motion is given over time, so that it shows any standstill."""
        return self.tach is not None or self.angle is not None

    @property
    def fingerprint(self) -> str:
        """Equal for equal samples at an equal rate, whatever else is said of them."""
        digest = hashlib.sha256(f"{self.sample_rate!r};".encode())
        digest.update(np.ascontiguousarray(self.samples, dtype="<f4").data)
        return digest.hexdigest()[:24]

    def with_samples(self, samples: ArrayLike) -> Self:
        """Other samples under the same rate and motion, which need no second check."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, samples=_samples(samples))
        return twin

    def cut(self, start: int, stop: int) -> Self:
        """The samples from `start` up to `stop`, with the motion of that stretch."""
        begin, end = start / self.sample_rate, stop / self.sample_rate
        tach, angle = self.tach, self.angle
        if tach is not None:
            # One pulse beyond each end keeps the angle defined over the whole stretch.
            first, last = np.searchsorted(tach, [begin, end])
            tach = tach[max(min(first - 1, len(tach) - 2), 0) : max(last + 1, 2)] - begin
        if angle is not None and self.angle_rate is not None:
            count = max(math.ceil((end - begin) * self.angle_rate), 2)
            positions = begin * self.angle_rate + np.arange(count)
            angle = np.interp(positions, np.arange(len(angle)), unwrapped(angle))
        return replace(self, samples=self.samples[start:stop], tach=tach, angle=angle)


def as_recordings(given: Recording | Iterable[Recording]) -> list[Recording]:
    batch = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(item, Recording) for item in batch):
        raise InvalidInput(
            "Samples need their rate: wrap them as slgpn.Recording(samples, sample_rate).",
            field="signal",
        )
    return batch


def unwrapped(angle: Doubles) -> Doubles:
    """Undo an encoder's wrap at a full turn. A trace that spans more is cumulative already."""
    return np.unwrap(angle, period=360) if np.ptp(angle) <= 361 else angle


def check_rate(rate: float | None, field: str) -> None:
    if rate is None:
        raise InvalidInput(f"{field} is missing. State it in Hz: it is never guessed.", field=field)
    if not MIN_RATE_HZ <= rate <= MAX_RATE_HZ:
        raise InvalidInput(
            f"{field} must be from {MIN_RATE_HZ:.0f} to {MAX_RATE_HZ:.0f} Hz.", field=field
        )


def _vector(values: ArrayLike, field: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InvalidInput(f"{field} must be a flat list of numbers.", field=field) from error
    if array.dtype.kind not in "fiu":
        raise InvalidInput(f"{field} must hold real numbers only.", field=field)
    if array.ndim == 2 and 1 in array.shape:
        return array.reshape(-1)
    if array.ndim != 1:
        raise InvalidInput(
            f"{field} has the shape {array.shape}. Give one channel, as a flat list.", field=field
        )
    return array


def _samples(values: ArrayLike) -> Floats:
    if type(values) is np.ndarray and values.dtype == FLOAT32 and values.ndim == 1:
        return values
    array = _vector(values, "signal")
    with np.errstate(over="ignore"):  # The quality check reports what became infinite.
        return array.astype(FLOAT32, copy=False)


def _trace(values: ArrayLike, field: str) -> Doubles:
    trace = _vector(values, field).astype(np.float64, copy=False)
    if len(trace) < 2 or not np.abs(trace).max() <= MAX_ANGLE_DEGREES:
        raise InvalidInput(f"{field} needs at least two values, all finite.", field=field)
    return trace


def _tach(values: ArrayLike, pulses_per_rev: int | None) -> Doubles:
    if pulses_per_rev is None or not 1 <= pulses_per_rev <= MAX_PULSES_PER_REV:
        raise InvalidInput(
            f"tach needs pulses_per_rev, from 1 to {MAX_PULSES_PER_REV}.", field="pulses_per_rev"
        )
    times = _trace(values, "tach")
    if not (np.diff(times) > 0).all():
        raise InvalidInput(
            "tach must be pulse times in seconds, each later than the one before.", field="tach"
        )
    return times


def _angle(values: ArrayLike, angle_rate: float | None) -> Doubles:
    if angle_rate is None or not 0 < angle_rate <= MAX_RATE_HZ:
        raise InvalidInput("angle needs angle_rate, in Hz and above 0.", field="angle_rate")
    return _trace(values, "angle")
