"""Prototypes fitted to a catalog's samples, and the verdicts that they give."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from slgpn.diagnosis import reasons
from slgpn.diagnosis.agreement import CLEAR_CODES, NO_FAULT
from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.cautions import confusable, odd_healthy
from slgpn.diagnosis.classes import FaultClass, Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.gauge import MIN_PROBABILITY, Gauge
from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.modes import MIN_RPM, WINDOW_POINTS, Points, Summary, summarise, whole_rows
from slgpn.diagnosis.spread import HALF_DRIFT_GAP
from slgpn.diagnosis.suspects import knockers, misfits
from slgpn.signals.evidence.analysis import SLOW_RPM
from slgpn.signals.finding import Finding

MAX_SPEED_GAP = math.log(4)
"""No class is named at over four times, or under a quarter of, its enrolled speeds."""
REFUSED_NOVELTY = 2.0
"""The least for a healthy class whose samples are all suspect, and for a query with no motion of a
slow class: at rest, a faulty bearing is quiet too."""
SPEED_BLAME, BLAME_PER_GAP = 1.3, 1.5
"""A change of speed explains this novelty, times that power of the speeds' ratio."""
NOVELTY_SHARPNESS = 8.0
"""The odds that a query is of no class grow with this power of its novelty."""
OUTVOTED_LOG_ODDS = -8.0
"""For a class all of whose samples fit other classes better."""
KNOCKING_KURTOSIS = 4.5
SIFTINGS = 2
"""Strays that vouched for others are gone by the second."""
SPEED_STEP = 0.001
MAX_GAUGES = 32


@dataclass(frozen=True)
class Verdicts:
    """One entry a query."""

    probabilities: list[list[float]]
    nearest: list[int]
    """The position of the nearest class."""
    confidence: list[float]
    novelty: list[float]
    reasons: list[Finding | None]
    """Why the query is unknown. None exactly where the novelty is at most 1."""


@dataclass(frozen=True)
class Suspicion:
    """Why a sample's label is doubted."""

    fits: str | None
    """The label of the class that it fits better, if there is one."""
    reason: Finding


class _Kind(NamedTuple):
    """What queries have in common when they share a gauge."""

    points: float
    speed: float | None
    coverage: float


_Doubts: TypeAlias = dict[Sample, Suspicion]
_Summaries: TypeAlias = dict[tuple[FaultClass, frozenset[Sample]], Summary]
"""By class and the samples left out of it."""


class Classifier:
    """A pure function of the classes, of which there is at least one, and the unlabelled samples.

    `previous` only saves work: the result is the same without it.
    """

    def __init__(
        self,
        classes: Sequence[FaultClass],
        unlabelled: Sequence[Sample],
        calibration: Calibration,
        *,
        previous: "Classifier | None" = None,
    ) -> None:
        self._classes, self._calibration = classes, calibration
        self._summaries: _Summaries = {}
        earlier = previous._summaries if previous and previous._calibration == calibration else {}

        doubts = [_showing_faults(entry) for entry in classes]
        self._layout = self._lay_out(doubts, earlier)
        for _ in range(SIFTINGS):
            if not _add(doubts, self._misfits()):
                break
            self._layout = self._lay_out(doubts, earlier | self._summaries)
        if _add(doubts, self._knockers()):
            self._layout = self._lay_out(doubts, earlier | self._summaries)
        self.suspects: Mapping[str, Suspicion] = {
            sample.id: why for found in doubts for sample, why in found.items()
        }
        """By sample id."""

        self.unbacked = [_is_unbacked(*pair) for pair in zip(classes, doubts, strict=True)]
        """Whether each class is a healthy one that may answer nothing."""
        self._slow = [
            bool(np.all(summary.modes.fastest < math.log(SLOW_RPM)))
            for summary in self._layout.summaries
        ]
        ordered = sorted(unlabelled, key=lambda sample: sample.id)
        self._unlabelled = Points.of(whole_rows(ordered), calibration) if ordered else None
        self._gauges: dict[_Kind, Gauge] = {}

    @cached_property
    def confusable(self) -> Sequence[tuple[str, str]]:
        """Pairs of labels whose classes cannot be told apart."""
        labels = [entry.label for entry in self._classes]
        return [(labels[a], labels[b]) for a, b in confusable(self._layout)]

    @cached_property
    def odd_healthy(self) -> Sequence[str]:
        """The ids of unconfirmed healthy samples that are unlike most of their class."""
        samples = (self._open_to_doubt(*place) for place in odd_healthy(self._layout))
        return [sample.id for sample in samples if sample]

    def classify(self, queries: Embeddings) -> Verdicts:
        count, rpms = len(queries), queries.rpm.tolist()
        groups: dict[tuple[float, float | None, float], list[int]] = defaultdict(list)
        kinds = zip(
            queries.points.tolist(), map(_speed, rpms), queries.coverage.tolist(), strict=True
        )
        for row, kind in enumerate(kinds):
            groups[kind].append(row)
        verdicts = Verdicts([[]] * count, [0] * count, [0.0] * count, [0.0] * count, [None] * count)
        for kind, rows in groups.items():
            part = queries if len(groups) == 1 else queries[np.array(rows)]
            gauge = self._gauge(_Kind(*kind))
            located = None if kind[1] is None else part.located.astype(np.intp)
            vectors = part.vectors / np.float32(self._calibration.unit)
            reading = gauge.read(vectors, part.kurtosis, located)
            gaps, even = gauge.gaps.tolist(), gauge.even_novelty.tolist()
            columns = (column.tolist() for column in reading)
            for row, probabilities, nearest, novelty, backing in zip(rows, *columns, strict=True):
                gap, best = gaps[nearest], probabilities[nearest]
                if gap > MAX_SPEED_GAP:
                    novelty = max(novelty, gap / MAX_SPEED_GAP)
                elif self.unbacked[nearest] or (kind[1] is None and self._slow[nearest]):
                    novelty = max(novelty, REFUSED_NOVELTY)
                odds_of_none = min(novelty / even[nearest], 1e6) ** NOVELTY_SHARPNESS
                if novelty > 1:
                    verdicts.reasons[row] = self._unlike(novelty, gap, rpms[row], nearest)
                elif (doubt := (1 - backing) / (1 - MIN_PROBABILITY)) > 1:
                    novelty, verdicts.reasons[row] = doubt, self._ambiguous(probabilities)
                verdicts.probabilities[row], verdicts.nearest[row] = probabilities, nearest
                verdicts.confidence[row], verdicts.novelty[row] = best / (1 + odds_of_none), novelty
        return verdicts

    def _misfits(self) -> Iterator[tuple[int, Sample, Suspicion]]:
        for number, row, rival in misfits(self._layout):
            sample, other = self._open_to_doubt(number, row), self._classes[rival]
            if sample and not (other.healthy and _shows_fault(sample)):
                yield (
                    number,
                    sample,
                    Suspicion(other.label, reasons.fits_another_class(other.label)),
                )

    def _knockers(self) -> Iterator[tuple[int, Sample, Suspicion]]:
        for number, row in knockers(self._layout):
            if sample := self._open_to_doubt(number, row):
                yield number, sample, Suspicion(None, reasons.IMPACTS_AS_HEALTHY)

    def _open_to_doubt(self, number: int, row: int) -> Sample | None:
        """That sample, unless it is confirmed or came with the model."""
        sample = self._layout.summaries[number].samples[row]
        return None if sample.confirmed or row < len(self._classes[number].inherited) else sample

    def _lay_out(self, doubts: Sequence[_Doubts], earlier: _Summaries) -> Layout:
        summaries, priors = [], np.zeros(len(doubts))
        for number, (entry, found) in enumerate(zip(self._classes, doubts, strict=True)):
            key = entry, frozenset(found)
            self._summaries[key] = earlier.get(key) or summarise(_kept(*key), self._calibration)
            summaries.append(self._summaries[key])
            outvoted = sum(why.fits is not None for why in found.values())
            if outvoted == len(entry.samples) + len(entry.inherited):
                priors[number] = OUTVOTED_LOG_ODDS
        healthy = np.array([entry.healthy for entry in self._classes])
        return Layout(summaries, priors, healthy, self._calibration)

    def _gauge(self, kind: _Kind) -> Gauge:
        gauge = self._gauges.get(kind)
        if gauge is None:
            if len(self._gauges) >= MAX_GAUGES:
                self._gauges.clear()
            noise, speed = (
                WINDOW_POINTS / kind.points,
                math.nan if kind.speed is None else kind.speed,
            )
            gauge = Gauge(self._layout, self._unlabelled, noise, speed, kind.coverage)
            self._gauges[kind] = gauge
        return gauge

    def _unlike(self, novelty: float, gap: float, rpm: float, nearest: int) -> Finding:
        """Alarms ignore a speed out of range, so speed takes only the blame that it can explain."""
        if self.unbacked[nearest]:
            return reasons.all_suspect(self._classes[nearest].label)
        if math.isnan(gap):
            return reasons.MOTION_NEEDED if self._slow[nearest] else reasons.UNLIKE_WITHOUT_SPEED
        explained = SPEED_BLAME * math.exp(BLAME_PER_GAP * gap)
        if gap <= MAX_SPEED_GAP and (gap < HALF_DRIFT_GAP or novelty > explained):
            return reasons.UNLIKE
        modes = self._layout.summaries[nearest].modes
        slowest, fastest = math.exp(np.nanmin(modes.slowest)), math.exp(np.nanmax(modes.fastest))
        return reasons.speed_out_of_range(rpm, self._classes[nearest].label, slowest, fastest)

    def _ambiguous(self, probabilities: list[float]) -> Finding:
        first, second = np.argsort(np.negative(probabilities), kind="stable")[:2]
        return reasons.ambiguous(self._classes[first].label, self._classes[second].label)


def _speed(rpm: float) -> float | None:
    """The logarithm, in steps."""
    if math.isnan(rpm):
        return None
    return round(math.log(max(rpm, MIN_RPM)) / SPEED_STEP) * SPEED_STEP


def _kept(entry: FaultClass, left_out: frozenset[Sample]) -> tuple[Sample, ...]:
    """The inherited samples, then the others in order of id. All of them if none would be left."""
    samples = sorted(entry.samples, key=lambda sample: sample.id)
    return (*entry.inherited, *(s for s in samples if s not in left_out)) or tuple(samples)


def _add(doubts: Sequence[_Doubts], found: Iterable[tuple[int, Sample, Suspicion]]) -> bool:
    """Add to each class's `doubts`, and say whether any was new."""
    before = sum(map(len, doubts))
    for number, sample, why in found:
        doubts[number].setdefault(sample, why)
    return sum(map(len, doubts)) > before


def _is_unbacked(entry: FaultClass, doubts: _Doubts) -> bool:
    return (
        entry.healthy
        and len(doubts) == len(entry.samples) + len(entry.inherited)
        and any(why.fits or _plainly_faulty(sample) for sample, why in doubts.items())
    )


def _plainly_faulty(sample: Sample) -> bool:
    """Faint evidence with no knocking is not enough: a sound bearing shows it now and then."""
    rows = sample.embeddings
    return rows.located[0] in CLEAR_CODES or bool(rows.kurtosis[0] > KNOCKING_KURTOSIS)


def _shows_fault(sample: Sample) -> bool:
    return bool(sample.embeddings.located[0] > NO_FAULT)


def _showing_faults(entry: FaultClass) -> _Doubts:
    """One such label would silence every machine that has the fault."""
    if not entry.healthy:
        return {}
    return {
        sample: Suspicion(None, reasons.FAULT_AS_HEALTHY)
        for sample in entry.samples
        if _shows_fault(sample) and not sample.confirmed
    }
