"""What became of each query in a protocol, and the figures made from that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from slgpn.diagnosis.answer import Diagnosis

CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Outcome:
    label: str
    """The query's true class."""
    condition: str
    enrolled_at: str
    """The condition at which the catalog was enrolled."""
    nearest: str | None
    answered: bool
    """Whether its status was `classified`."""
    confidence: float
    diagnosis: Diagnosis | None = None
    """None for the baseline."""

    @property
    def nearest_right(self) -> bool:
        return self.nearest == self.label


@dataclass(frozen=True)
class Filing:
    """An enrolled sample, which may have been filed under a wrong label."""

    label: str
    filed_as: str
    suspect: bool


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @classmethod
    def of(cls, flags: Iterable[bool]) -> "Share":
        values = list(flags)
        return cls(sum(values), len(values))

    @property
    def percent(self) -> float:
        """NaN where there was nothing to count."""
        return 100 * self.count / self.total if self.total else float("nan")

    def __str__(self) -> str:
        return f"{self.percent:.1f} ({self.count}/{self.total})" if self.total else "-"


def answered(outcomes: Iterable[Outcome]) -> Share:
    return Share.of(outcome.answered for outcome in outcomes)


def answered_right(outcomes: Iterable[Outcome]) -> Share:
    return Share.of(outcome.answered and outcome.nearest_right for outcome in outcomes)


def misled(outcomes: Iterable[Outcome]) -> Share:
    """Answered and wrong, among all queries."""
    return Share.of(outcome.answered and not outcome.nearest_right for outcome in outcomes)


def nearest_right(outcomes: Iterable[Outcome]) -> Share:
    return Share.of(outcome.nearest_right for outcome in outcomes)


def caught(outcomes: Iterable[Outcome]) -> Share:
    """For queries of a class that was not enrolled: those that got no class."""
    return Share.of(not outcome.answered for outcome in outcomes)


def wrong_marked(filings: Iterable[Filing]) -> Share:
    return Share.of(filing.suspect for filing in filings if filing.filed_as != filing.label)


def right_marked(filings: Iterable[Filing]) -> Share:
    return Share.of(filing.suspect for filing in filings if filing.filed_as == filing.label)


def calibration_error(outcomes: Sequence[Outcome]) -> float:
    """The expected gap between confidence and the nearest class's accuracy, in equal bins."""
    confidence = np.array([outcome.confidence for outcome in outcomes])
    gaps = confidence - [outcome.nearest_right for outcome in outcomes]
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.intp)
    return float(np.abs(np.bincount(bins, gaps)).sum() / len(outcomes))
