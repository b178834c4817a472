"""Prototypes fitted to a catalog's samples, and the verdicts that they give."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from slgpn.diagnosis.agreement import NO_FAULT
from slgpn.diagnosis.answer import SPEED_OUT_OF_RANGE
from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.classes import FaultClass, Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.gauge import Gauge
from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.modes import MIN_RPM, WINDOW_POINTS, Points, Summary, summarise, whole_rows
from slgpn.diagnosis.suspects import confusable, misfits
from slgpn.signals.finding import Finding

MIN_PROBABILITY = 0.8
"""Below this, the nearest class is not far enough ahead to be named."""
MAX_SPEED_GAP = math.log(4)
MIN_SPEED_GAP = 0.01
EVEN_NOVELTY, NOVELTY_SHARPNESS = 1.5, 6.0
"""At this novelty a query is as likely to be of no class as of the nearest."""
DOUBTED_LOG_ODDS = -8.0
"""For a class all of whose samples are suspect."""
SPEED_STEP = 0.001
MAX_GAUGES = 256

UNLIKE = Finding(
    "unlike_any_class",
    "The recording is like no enrolled class. Have it looked at, then enrol it under its label.",
)
UNLIKE_WITHOUT_SPEED = Finding(
    UNLIKE.code,
    "The recording is like no enrolled class. If the speed has changed, send `rpm` when you enrol "
    "and when you diagnose. Otherwise have it looked at, then enrol it under its label.",
)
FAULT_AS_HEALTHY = Finding(
    "fault_evidence",
    "It is filed as healthy, but its envelope spectrum shows a bearing fault. Relabel it, or "
    "confirm it if the bearing is known to be sound.",
)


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


_Kind: TypeAlias = tuple[float, int | None, float]
"""What queries share a gauge by: their points, their speed in steps, and their coverage."""
_Without: TypeAlias = tuple[FaultClass, frozenset[Sample]]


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
        self._labels = [entry.label for entry in classes]
        self._calibration = calibration
        reusable = previous is not None and previous._calibration == calibration
        earlier = previous._summaries if previous and reusable else {}
        self._summaries: dict[_Without, Summary] = {}

        def layout(left_out: Sequence[Mapping[Sample, Suspicion]]) -> Layout:
            keys = [(entry, frozenset(out)) for entry, out in zip(classes, left_out, strict=True)]
            for key in keys:
                known = self._summaries.get(key) or earlier.get(key)
                self._summaries[key] = known or summarise(_kept(*key), calibration)
            return Layout([self._summaries[key] for key in keys], calibration)

        doubts = [_showing_faults(entry) for entry in classes]
        self._layout = layout(doubts)
        moved = False
        for number, row, rival in misfits(self._layout):
            sample = self._layout.summaries[number].samples[row]
            if not sample.confirmed and row >= len(classes[number].inherited):
                doubts[number].setdefault(sample, _fits(self._labels[rival]))
                moved = True
        if moved:
            self._layout = layout(doubts)
        self.suspects = {s.id: why for found in doubts for s, why in found.items()}
        """By sample id."""
        self._priors = DOUBTED_LOG_ODDS * np.array(
            [
                not entry.inherited
                and len(found) == len(entry.samples)
                and any(w.fits for w in found.values())
                for entry, found in zip(classes, doubts, strict=True)
            ]
        )
        ordered = sorted(unlabelled, key=lambda sample: sample.id)
        self._unlabelled = Points.of(whole_rows(ordered), calibration) if ordered else None
        self._gauges: dict[_Kind, Gauge] = {}

    @cached_property
    def confusable(self) -> Sequence[tuple[str, str]]:
        """Pairs of labels whose classes cannot be told apart."""
        return [(self._labels[a], self._labels[b]) for a, b in confusable(self._layout)]

    def classify(self, queries: Embeddings) -> Verdicts:
        count = len(queries)
        verdicts = Verdicts([[]] * count, [0] * count, [0.0] * count, [0.0] * count, [None] * count)
        groups: dict[_Kind, list[int]] = defaultdict(list)
        rpms = queries.rpm.tolist()
        for row, (points, rpm, coverage) in enumerate(
            zip(queries.points.tolist(), rpms, queries.coverage.tolist(), strict=True)
        ):
            step = None if math.isnan(rpm) else round(math.log(max(rpm, MIN_RPM)) / SPEED_STEP)
            groups[points, step, coverage].append(row)
        for key, rows in groups.items():
            gauge = self._gauge(*key)
            part = queries if len(groups) == 1 else queries[np.array(rows)]
            located = None if key[1] is None else part.located.astype(np.intp)
            reading = gauge.read(part.vectors / np.float32(self._calibration.unit), located)
            columns = (
                reading.probabilities.tolist(),
                reading.nearest.tolist(),
                reading.novelty.tolist(),
            )
            for row, probabilities, nearest, novelty in zip(rows, *columns, strict=True):
                gap, best = gauge.gaps[nearest], probabilities[nearest]
                if gap > MAX_SPEED_GAP:
                    novelty = max(novelty, gap / MAX_SPEED_GAP)
                verdicts.probabilities[row], verdicts.nearest[row] = probabilities, nearest
                verdicts.confidence[row] = best / (
                    1 + (novelty / EVEN_NOVELTY) ** NOVELTY_SHARPNESS
                )
                if novelty > 1:
                    verdicts.reasons[row] = self._unlike(novelty, gap, rpms[row], nearest)
                elif (doubt := (1 - best) / (1 - MIN_PROBABILITY)) > 1:
                    novelty, verdicts.reasons[row] = doubt, self._ambiguous(probabilities)
                verdicts.novelty[row] = novelty
        return verdicts

    def _gauge(self, points: float, step: int | None, coverage: float) -> Gauge:
        gauge = self._gauges.get((points, step, coverage))
        if gauge is None:
            if len(self._gauges) >= MAX_GAUGES:
                self._gauges.clear()
            speed = math.nan if step is None else step * SPEED_STEP
            gauge = Gauge(
                self._layout,
                WINDOW_POINTS / points,
                speed,
                coverage,
                self._priors,
                self._unlabelled,
            )
            self._gauges[points, step, coverage] = gauge
        return gauge

    def _unlike(self, novelty: float, gap: float, rpm: float, nearest: int) -> Finding:
        """Speed takes the blame only as far as it can explain the novelty: alarms ignore it."""
        if math.isnan(gap):
            return UNLIKE_WITHOUT_SPEED
        if gap <= MAX_SPEED_GAP and (gap < MIN_SPEED_GAP or math.log(novelty) > 2 * gap):
            return UNLIKE
        modes = self._layout.summaries[nearest].modes
        slowest, fastest = math.exp(np.nanmin(modes.slowest)), math.exp(np.nanmax(modes.fastest))
        return Finding(
            SPEED_OUT_OF_RANGE,
            f"{rpm:.4g} rpm is not among the speeds of the nearest class, {self._labels[nearest]!r}"
            f" ({slowest:.4g} to {fastest:.4g} rpm). Record at one of them, or enrol this speed.",
        )

    def _ambiguous(self, probabilities: list[float]) -> Finding:
        second, first = (self._labels[number] for number in np.argsort(probabilities)[-2:])
        return Finding(
            "ambiguous",
            f"The recording fits {first!r} and {second!r} about equally. Send a longer one, or "
            "enrol both classes at this speed.",
        )


def _kept(entry: FaultClass, left_out: frozenset[Sample]) -> tuple[Sample, ...]:
    """The inherited samples, then the others in order of id. All of them if none would be left."""
    samples = sorted(entry.samples, key=lambda sample: sample.id)
    return (*entry.inherited, *(s for s in samples if s not in left_out)) or tuple(samples)


def _showing_faults(entry: FaultClass) -> dict[Sample, Suspicion]:
    if not entry.healthy:
        return {}
    return {
        sample: Suspicion(None, FAULT_AS_HEALTHY)
        for sample in entry.samples
        if sample.embeddings.located[0] > NO_FAULT and not sample.confirmed
    }


def _fits(label: str) -> Suspicion:
    message = (
        f"It fits the class {label!r} better. Relabel it, or confirm it if its label is right."
    )
    return Suspicion(label, Finding("fits_another_class", message))
