"""The shaft's angle over time, cleaned, and the stretches in which it really moves."""

import math
from dataclasses import dataclass

import numpy as np

from slgpn.signals.arrays import Doubles, Indices
from slgpn.signals.evidence.smoothing import local_mean, local_median
from slgpn.signals.finding import Finding
from slgpn.signals.recording import Recording, unwrapped

KNOT_RATE_HZ = 200.0
MAX_KNOTS = 2**19
# Smoothing widens until doubling it changes the speed by less than this share.
SETTLED = 0.08
# A trace whose speed changes by more than this at every width holds only noise.
NOISE = 0.4
MAX_REACH_S = 1.5
# A slower trace cannot show a reversal well, and is used as it is.
MIN_ANGLE_RATE_HZ = 5.0
# Larger steps of a wrapped trace may be steps the other way round.
MAX_WRAPPED_STEP_DEGREES = 150.0
# Below this share of its typical speed, the shaft counts as standing.
STANDSTILL = 0.25
# Left out at each start and stop, where the drive takes up its backlash and the brake acts.
SETTLING_S = 0.25
# A longer gap in the tacho is a stop.
MAX_MISSING_PULSES = 4
PULSE_NEIGHBOURS = 9
# Pulses are mended this many at a time, which bounds the memory that an encoder takes.
PULSE_BLOCK = 2**15
MIN_COVERAGE = 0.9
COARSE_ANGLE = Finding(
    "angle_too_coarse",
    f"The angle is sampled too slowly to follow the shaft well, so a fault may be missed. Log it "
    f"at {MIN_ANGLE_RATE_HZ:g} Hz or more, and at least three times a turn.",
)


@dataclass(frozen=True)
class Stretch:
    """Movement in one direction: the angle in `turns` at rising `times`, in seconds."""

    times: Doubles
    turns: Doubles

    @property
    def travel(self) -> float:
        return abs(float(self.turns[-1] - self.turns[0]))

    @property
    def forward(self) -> bool:
        return bool(self.turns[-1] > self.turns[0])

    def when(self, turns: Doubles) -> Doubles:
        """The times at which the shaft passes these angles."""
        step = 1 if self.forward else -1
        return np.interp(turns, self.turns[::step], self.times[::step])


@dataclass(frozen=True)
class Track:
    stretches: tuple[Stretch, ...]
    rpm: float
    """Half of the travel is made below this speed."""
    reach: float
    """The longest way in one direction, in turns."""
    findings: tuple[Finding, ...] = ()

    @property
    def travel(self) -> float:
        return sum(stretch.travel for stretch in self.stretches)

    def moving(self, recording: Recording) -> Indices | None:
        """Each stretch's start and stop sample, or None if the shaft moves throughout."""
        ends = np.array([stretch.times[[0, -1]] for stretch in self.stretches]).reshape(-1, 2)
        points = np.rint(ends * recording.sample_rate).astype(np.intp)
        return None if points.tolist() == [[0, len(recording.samples)]] else points


def follow(recording: Recording) -> Track:
    """The motion of a recording that has one."""
    duration = recording.duration
    if recording.tach is not None and recording.pulses_per_rev is not None:
        times, turns, findings = _from_tach(recording.tach, recording.pulses_per_rev, duration)
    elif recording.angle is not None and recording.angle_rate is not None:
        times, turns, findings = _from_angle(recording.angle, recording.angle_rate, duration)
    else:
        rpm = recording.rpm or 0.0
        whole = Stretch(np.array([0, duration]), np.array([0, duration * rpm / 60]))
        return Track((whole,), rpm, whole.travel)
    if len(times) < 2 or times[-1] <= 0 or times[0] >= duration:
        return Track((), 0.0, 0.0, findings)
    inside = times[(times > 0) & (times < duration)]
    inside = inside[:: math.ceil((len(inside) + 1) / MAX_KNOTS)]
    knots = np.unique(np.concatenate([np.clip(times[[0, -1]], 0, duration), inside]))
    return _split(knots, np.interp(knots, times, turns), findings)


def _split(times: Doubles, turns: Doubles, findings: tuple[Finding, ...]) -> Track:
    steps = np.diff(turns)
    # Pulses closer than a nanosecond are no speed, and would overflow.
    speeds = np.abs(steps) / np.maximum(np.diff(times), 1e-9)
    ranked = np.argsort(speeds)
    travelled = np.cumsum(np.abs(steps)[ranked])
    typical = float(speeds[ranked[np.searchsorted(travelled, travelled[-1] / 2)]])
    direction = np.sign(steps) * (speeds > STANDSTILL * typical)
    changes = np.flatnonzero(np.diff(direction, prepend=2, append=2))
    runs = np.stack([changes[:-1], changes[1:]], axis=1)[direction[changes[:-1]] != 0]
    reach = float(np.abs(np.diff(turns[runs])).max(initial=0))
    settling = np.where((runs > 0) & (runs < len(steps)), [SETTLING_S, -SETTLING_S], 0)
    firsts = np.searchsorted(times, times[runs[:, 0]] + settling[:, 0])
    stops = np.searchsorted(times, times[runs[:, 1]] + settling[:, 1], side="right")
    kept = stops - firsts >= 2
    stretches = tuple(
        Stretch(times[first:stop], turns[first:stop])
        for first, stop in zip(firsts[kept], stops[kept], strict=True)
    )
    return Track(stretches, 60 * typical, reach, findings)


def _from_tach(
    pulses: Doubles, pulses_per_rev: int, duration: float
) -> tuple[Doubles, Doubles, tuple[Finding, ...]]:
    times, counts, kept = _mend(pulses)
    findings = []
    missing, extra = int(counts[-1]) + 1 - kept, len(pulses) - kept
    if missing or extra:
        findings.append(
            Finding(
                "tach_repaired",
                f"The tacho missed {missing} pulses and gave {extra} too many. They were "
                "repaired. Check the probe's gap and trigger level.",
            )
        )
    # The shaft was already turning before the first pulse, and goes on after the last.
    times = np.pad(times, 1, "reflect", reflect_type="odd")
    turns = np.pad(counts, 1, "reflect", reflect_type="odd")
    covered = min(times[-1], duration) - max(times[0], 0)
    if covered < MIN_COVERAGE * duration or pulses[max(len(pulses) - 3, 0)] > 2 * duration:
        findings.append(_uncovered("tach", pulses[0], pulses[-1], duration, "the unit, seconds"))
    return times, turns / pulses_per_rev, tuple(findings)


def _mend(pulses: Doubles) -> tuple[Doubles, Doubles, int]:
    """About MAX_KNOTS times at most, the true count of pulses at each, and how many were real.

    Every pulse is checked before any is skipped, or a missing one would pass for a lower speed.
    """
    stride = math.ceil(len(pulses) / MAX_KNOTS)
    times, counts, kept = [pulses[:1]], [np.zeros(1)], 1
    for block in np.array_split(pulses[1:], math.ceil(len(pulses) / PULSE_BLOCK)):
        last = times[-1][-1:]
        real = block[_spacing(np.append(last, block)) > 0.5]
        steps = np.maximum(np.rint(_spacing(np.append(last, real))), 1)
        steps[steps > MAX_MISSING_PULSES + 1] = 1
        knots = np.arange((len(real) - 1) % stride, len(real), stride)
        times.append(real[knots])
        counts.append(counts[-1][-1] + np.cumsum(steps)[knots])
        kept += len(real)
    return np.concatenate(times), np.concatenate(counts), kept


def _spacing(pulses: Doubles) -> Doubles:
    """Each gap between the pulses, over the usual one around it."""
    gaps = np.maximum(np.diff(pulses), 1e-9)
    return np.asarray(gaps / local_median(gaps, PULSE_NEIGHBOURS))


def _from_angle(
    degrees: Doubles, rate: float, duration: float
) -> tuple[Doubles, Doubles, tuple[Finding, ...]]:
    span, findings = len(degrees) / rate, list[Finding]()
    if span < MIN_COVERAGE * duration or (len(degrees) - 2) / rate > duration / MIN_COVERAGE:
        findings.append(_uncovered("angle", 0, span, duration, "angle_rate"))
    if not math.isfinite(4 * span):
        return np.empty(0), np.empty(0), tuple(findings)
    whole = unwrapped(degrees)
    leaps = (
        whole is not degrees and np.mean(np.abs(np.diff(whole)) > MAX_WRAPPED_STEP_DEGREES) > 0.02
    )
    degrees = whole[: math.ceil(duration * rate) + 2]
    if leaps or rate < MIN_ANGLE_RATE_HZ:
        findings.append(COARSE_ANGLE)
    block = max(min(int(rate / KNOT_RATE_HZ), len(degrees) // 8), len(degrees) // MAX_KNOTS, 1)
    knots = degrees[: len(degrees) // block * block].reshape(-1, block).mean(axis=1)
    if rate / block >= MIN_ANGLE_RATE_HZ and len(knots) >= 8:
        knots = _smooth(knots, min(MAX_REACH_S * rate / block, len(knots) / 8))
    turns = np.pad(knots / 360, 2, "reflect", reflect_type="odd")
    times = (np.arange(-2, len(knots) + 2) * block + (block - 1) / 2) / rate
    return times, turns, tuple(findings)


def _smooth(trace: Doubles, max_reach: float) -> Doubles:
    """Smooth no more than the encoder's noise, steps and held values need."""
    # A median of three drops a lone glitch, and leaves a steady rise or fall as it is.
    before, after = trace[:-2], trace[2:]
    trace[1:-1] = np.clip(trace[1:-1], np.minimum(before, after), np.maximum(before, after))
    best, finer, least, reach = trace, trace, math.inf, 1
    while reach <= max_reach:
        coarser = local_mean(local_mean(trace, reach), reach)
        speed = np.diff(finer)
        change = float(np.linalg.norm(speed - np.diff(coarser)) / (np.linalg.norm(speed) + 1e-30))
        if change < least:
            best, least = finer, change
        if change < SETTLED:
            break
        finer, reach = coarser, 2 * reach
    return best if least < NOISE else np.zeros_like(trace)


def _uncovered(field: str, first: float, last: float, duration: float, suspect: str) -> Finding:
    return Finding(
        "motion_mismatch",
        f"{field} runs from {first:.4g} to {last:.4g} s, but the recording from 0 to "
        f"{duration:.4g} s. Only what both cover is used. Check that they start together, and "
        f"check {suspect}.",
    )
