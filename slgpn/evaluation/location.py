"""The location protocol: physical evidence alone, with no labels and no catalog."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from slgpn.diagnosis.classes import HEALTHY_LABELS, label_key
from slgpn.evaluation.manifest import Entry
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.evidence.result import PARTS, Evidence, Location, Part
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Machine, Steady, Varying, simulate

SEGMENT_S = 2.0
# No threshold was chosen on the machines from this seed on.
FIRST_UNSEEN_SEED = 100_000
STATED_RPM_ERROR = 0.03


@dataclass(frozen=True)
class Trial:
    label: str
    truth: Location
    evidence: Evidence


@dataclass(frozen=True)
class Tally:
    """What the evidence said of some recordings. For a healthy one, no finding is right."""

    total: int
    right: int
    unresolved: int
    """A fault was found, with the true part among several candidates."""
    wrong: int
    """A fault was found, without the true part."""

    @classmethod
    def of(cls, verdicts: Sequence[tuple[Location, tuple[Part, ...]]]) -> Self:
        """Count pairs of a true location and the candidates that were named."""
        return cls(
            total=len(verdicts),
            right=sum(parts == (() if truth == "none" else (truth,)) for truth, parts in verdicts),
            unresolved=sum(truth in parts and len(parts) > 1 for truth, parts in verdicts),
            wrong=sum(bool(parts) and truth not in parts for truth, parts in verdicts),
        )


def true_location(entry: Entry) -> Location | None:
    """The part that the label names, as in `inner_007`; `none` if healthy; else None."""
    key = label_key(entry.label)
    if key in HEALTHY_LABELS if entry.healthy is None else entry.healthy:
        return "none"
    named = [part for part in PARTS if part in key]
    return named[0] if len(named) == 1 else None


def locate(entries: Iterable[Entry], *, duration: float = SEGMENT_S) -> list[Trial]:
    """Analyse each whole segment of the entries that have motion, a bearing and a true location."""
    trials = []
    for entry in entries:
        recording, truth = entry.recording, true_location(entry)
        if truth is None or recording.bearing is None or not recording.has_motion:
            continue
        length = max(round(duration * recording.sample_rate), 1)
        for stop in range(length, len(recording.samples) + 1, length):
            trials.append(_trial(entry.label, truth, recording.cut(stop - length, stop)))
    return trials


def locate_simulated(
    truth: Location, count: int, *, snr_db: float = -5.0, first_seed: int = FIRST_UNSEEN_SEED
) -> Iterator[Trial]:
    """One segment each of `count` random machines: a fourth at varying speed with a tacho, the
    rest with a stated rpm that is up to 3% off."""
    for seed in range(first_seed, first_seed + count):
        rng = np.random.default_rng(seed)
        rpm = rng.uniform(600, 1800)
        defect = None if truth == "none" else Defect(truth, snr_db)
        motion = Steady(rpm) if seed % 4 else Varying(rpm)
        recording = simulate(Machine.random(seed, rpm=rpm), defect, motion, duration=SEGMENT_S)
        if recording.rpm is not None:
            recording = replace(recording, rpm=rpm * (1 + STATED_RPM_ERROR * rng.uniform(-1, 1)))
        yield _trial(truth, truth, recording)


def tally(trials: Iterable[Trial], truth: Location) -> Tally:
    return Tally.of([(truth, t.evidence.candidates) for t in trials if t.truth == truth])


def aurocs(trials: Sequence[Trial], *, against_healthy: bool = False) -> dict[str, float]:
    """For each part, the chance that its fault scores above another segment, ties counting half.

    With `against_healthy`, the other segment is a healthy one, and the part's strength is used.
    """
    areas: dict[str, float] = {}
    for part in PARTS:
        own, others = list[float](), list[float]()
        for trial in trials:
            value = (trial.evidence.strengths if against_healthy else trial.evidence.scores)[part]
            if trial.truth == part:
                own.append(value)
            elif trial.truth == "none" or not against_healthy:
                others.append(value)
        if own and others:
            ranked = np.sort(others)
            below = np.searchsorted(ranked, own) + np.searchsorted(ranked, own, side="right")
            areas[part] = float(below.mean() / (2 * len(others)))
    return areas


def _trial(label: str, truth: Location, recording: Recording) -> Trial:
    evidence = analyse(recording).evidence
    assert evidence is not None
    return Trial(label, truth, evidence)
