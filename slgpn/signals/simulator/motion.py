"""How a simulated shaft moves, and what its sensors report of that."""

import math
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from slgpn.errors import InvalidInput
from slgpn.signals.arrays import Doubles
from slgpn.signals.recording import MAX_POINTS, MAX_RPM, Recording

KNOT_RATE_HZ = 200.0
STEADY_WANDER = 0.0005
ENCODER_RATE_HZ = 50.0
ENCODER_STEP_DEGREES = 0.01
RAMP_S = 0.4
PITCH_RANGE_DEGREES = 90.0
# Strokes differ by up to this share in length and speed.
STROKE_SCATTER = 0.05


@dataclass(frozen=True)
class Path:
    """The true angle in `turns` at evenly spaced `times`, which cover the recording."""

    times: Doubles
    turns: Doubles
    reversals: Doubles = field(default_factory=lambda: np.empty(0))
    """The times at which the drive takes up its backlash."""


@dataclass(frozen=True)
class Steady:
    """A governed speed, reported as `rpm`."""

    rpm: float

    def __post_init__(self) -> None:
        _check_rpm(self.rpm)

    def path(self, duration: float, rng: np.random.Generator) -> Path:
        return _wandering(self.rpm, STEADY_WANDER, 3.0, duration, rng)

    def report(self, recording: Recording, path: Path) -> Recording:
        return replace(recording, rpm=self.rpm)


@dataclass(frozen=True)
class Varying:
    """A speed that swings about `rpm` by the share `swing` in `period` s, reported as `tach`."""

    rpm: float
    swing: float = 0.15
    period: float = 8.0
    pulses_per_rev: int = 4

    def __post_init__(self) -> None:
        _check_rpm(self.rpm)
        if not (0 <= self.swing < 1 and self.period > 0 and self.pulses_per_rev >= 1):
            raise InvalidInput(
                "swing must be from 0 to below 1, period and pulses_per_rev above 0."
            )

    def path(self, duration: float, rng: np.random.Generator) -> Path:
        return _wandering(self.rpm, self.swing, self.period, duration, rng)

    def report(self, recording: Recording, path: Path) -> Recording:
        pulses = path.turns * self.pulses_per_rev
        if not 2 <= pulses[-1] - pulses[0] <= MAX_POINTS:
            raise InvalidInput(
                f"The tacho must give from 2 to {MAX_POINTS} pulses. Change the speed, the "
                "duration or pulses_per_rev."
            )
        tach = np.interp(np.arange(math.ceil(pulses[0]), pulses[-1]), pulses, path.times)
        return replace(recording, tach=tach, pulses_per_rev=self.pulses_per_rev)


@dataclass(frozen=True)
class Oscillating:
    """Strokes of `stroke` degrees to and fro, about `pause` s apart, reported as `angle`."""

    rpm: float = 2.0
    stroke: float = 60.0
    pause: float = 2.0

    def __post_init__(self) -> None:
        _check_rpm(self.rpm)
        if not (0 < self.stroke < math.inf and 0 <= self.pause < math.inf):
            raise InvalidInput("stroke must be above 0 degrees, and pause at least 0 s.")

    def path(self, duration: float, rng: np.random.Generator) -> Path:
        times = _knots(duration)
        stroke_s = self.stroke / (6 * self.rpm)
        count = math.ceil(1.3 * duration / (stroke_s + 0.5 * self.pause + RAMP_S)) + 4
        low = rng.uniform(0, max(PITCH_RANGE_DEGREES - self.stroke, 0))
        ends = low + self.stroke * (np.arange(count + 1) % 2)
        ends += self.stroke * STROKE_SCATTER / 2 * rng.uniform(-1, 1, count + 1)
        speeds = 6 * self.rpm * (1 + STROKE_SCATTER * rng.uniform(-1, 1, count))
        rests = RAMP_S + self.pause * rng.uniform(0.5, 1.5, count)
        steps = np.stack([rests, np.abs(np.diff(ends)) / speeds], axis=1).ravel()
        corners = np.concatenate([[0], np.cumsum(steps)])
        corners -= rng.uniform(0, corners[4])
        # Averaging the corners over one ramp gives the drive a finite acceleration.
        offsets = np.linspace(-RAMP_S / 2, RAMP_S / 2, 17)
        angles = np.repeat(ends, 2)[:-1]
        total = np.zeros_like(times)
        for offset in offsets:
            total += np.interp(times + offset, corners, angles)
        return Path(times, total / len(offsets) / 360, corners[1::2] - RAMP_S / 4)

    def report(self, recording: Recording, path: Path) -> Recording:
        times = np.arange(math.ceil(recording.duration * ENCODER_RATE_HZ) + 1) / ENCODER_RATE_HZ
        steps = np.round(np.interp(times, path.times, path.turns) * 360 / ENCODER_STEP_DEGREES)
        return replace(recording, angle=steps * ENCODER_STEP_DEGREES, angle_rate=ENCODER_RATE_HZ)


Motion: TypeAlias = Steady | Varying | Oscillating


def _check_rpm(rpm: float) -> None:
    if not 0 < rpm <= MAX_RPM:
        raise InvalidInput(f"rpm must be above 0 and at most {MAX_RPM:.0f}.", field="rpm")


def _knots(duration: float) -> Doubles:
    return np.linspace(0, duration, min(math.ceil(duration * KNOT_RATE_HZ) + 1, 1_000_000))


def _wandering(
    rpm: float, swing: float, period: float, duration: float, rng: np.random.Generator
) -> Path:
    times = _knots(duration)
    start, phase = rng.random(2)
    lead = swing * period / (2 * np.pi) * np.sin(2 * np.pi * (times / period + phase))
    return Path(times, start + rpm / 60 * (times + lead - lead[0]))
