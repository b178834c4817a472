"""A catalog's classes, laid out without the samples whose labels are doubted."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from slgpn.diagnosis import reasons
from slgpn.diagnosis.agreement import CLEAR_CODES, NO_FAULT
from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.cautions import confusable, odd_healthy
from slgpn.diagnosis.classes import FaultClass, Sample
from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.modes import Summary, summarise
from slgpn.diagnosis.suspects import knockers, misfits
from slgpn.signals.finding import Finding

OUTVOTED_LOG_ODDS = -8.0
"""For a class all of whose samples fit other classes better."""
KNOCKING_KURTOSIS = 4.5
SIFTINGS = 2
"""Strays that vouched for others are gone by the second."""


@dataclass(frozen=True)
class Suspicion:
    """Why a sample's label is doubted."""

    fits: str | None
    """The label of the class that it fits better, if there is one."""
    reason: Finding


_Doubts: TypeAlias = dict[Sample, Suspicion]
_Summaries: TypeAlias = dict[tuple[FaultClass, frozenset[Sample]], Summary]
"""By class and the samples left out of it."""


class Sifting:
    """A pure function of the classes. `previous` only saves work."""

    def __init__(
        self, classes: Sequence[FaultClass], calibration: Calibration, previous: "Sifting | None"
    ) -> None:
        self._classes, self._calibration = classes, calibration
        self._summaries: _Summaries = {}
        earlier = previous._summaries if previous and previous._calibration == calibration else {}

        doubts = [_showing_faults(entry) for entry in classes]
        self.layout = self._lay_out(doubts, earlier)
        for _ in range(SIFTINGS):
            if not _add(doubts, self._misfits()):
                break
            self.layout = self._lay_out(doubts, earlier | self._summaries)
        if _add(doubts, self._knockers()):
            self.layout = self._lay_out(doubts, earlier | self._summaries)
        self.suspects: Mapping[str, Suspicion] = {
            sample.id: why for found in doubts for sample, why in found.items()
        }
        """By sample id."""

        self.unbacked = [_is_unbacked(*pair) for pair in zip(classes, doubts, strict=True)]
        """Whether each class is a healthy one that may answer nothing."""

    @cached_property
    def confusable(self) -> Sequence[tuple[str, str]]:
        """Pairs of labels whose classes cannot be told apart."""
        labels = [entry.label for entry in self._classes]
        return [(labels[a], labels[b]) for a, b in confusable(self.layout)]

    @cached_property
    def odd_healthy(self) -> Sequence[str]:
        """The ids of unconfirmed healthy samples that are unlike most of their class."""
        samples = (self._open_to_doubt(*place) for place in odd_healthy(self.layout))
        return [sample.id for sample in samples if sample]

    def _misfits(self) -> Iterator[tuple[int, Sample, Suspicion]]:
        for number, row, rival in misfits(self.layout):
            sample, other = self._open_to_doubt(number, row), self._classes[rival]
            if sample and not (other.healthy and _shows_fault(sample)):
                yield (
                    number,
                    sample,
                    Suspicion(other.label, reasons.fits_another_class(other.label)),
                )

    def _knockers(self) -> Iterator[tuple[int, Sample, Suspicion]]:
        for number, row in knockers(self.layout):
            if sample := self._open_to_doubt(number, row):
                yield number, sample, Suspicion(None, reasons.IMPACTS_AS_HEALTHY)

    def _open_to_doubt(self, number: int, row: int) -> Sample | None:
        """That sample, unless it is confirmed or came with the model."""
        sample = self.layout.summaries[number].samples[row]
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
