"""Prototypes fitted to a catalog's samples, and the verdicts that they give."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slgpn.diagnosis import reasons
from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.classes import FaultClass, Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.gauge import MIN_PROBABILITY, Gauge
from slgpn.diagnosis.modes import MIN_RPM, WINDOW_POINTS, Points, whole_rows
from slgpn.diagnosis.sifting import Sifting
from slgpn.diagnosis.spread import HALF_DRIFT_GAP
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


class _Kind(NamedTuple):
    """What queries have in common when they share a gauge."""

    points: float
    speed: float | None
    coverage: float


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
        self.sifting: Sifting = Sifting(
            classes, calibration, previous.sifting if previous else None
        )
        self._layout = self.sifting.layout
        self._slow = [
            bool(np.all(summary.modes.fastest < math.log(SLOW_RPM)))
            for summary in self._layout.summaries
        ]
        ordered = sorted(unlabelled, key=lambda sample: sample.id)
        self._unlabelled = Points.of(whole_rows(ordered), calibration) if ordered else None
        self._gauges: dict[_Kind, Gauge] = {}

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
                elif self.sifting.unbacked[nearest] or (kind[1] is None and self._slow[nearest]):
                    novelty = max(novelty, REFUSED_NOVELTY)
                odds_of_none = min(novelty / even[nearest], 1e6) ** NOVELTY_SHARPNESS
                if novelty > 1:
                    verdicts.reasons[row] = self._unlike(novelty, gap, rpms[row], nearest)
                elif (doubt := (1 - backing) / (1 - MIN_PROBABILITY)) > 1:
                    novelty, verdicts.reasons[row] = doubt, self._ambiguous(probabilities)
                verdicts.probabilities[row], verdicts.nearest[row] = probabilities, nearest
                verdicts.confidence[row], verdicts.novelty[row] = best / (1 + odds_of_none), novelty
        return verdicts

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
        if self.sifting.unbacked[nearest]:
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
