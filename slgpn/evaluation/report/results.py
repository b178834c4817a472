"""What an evaluation found. `--json` prints these as they are."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from slgpn.evaluation.report.figures import Bin, Figures
from slgpn.evaluation.usable import RowFinding

Grade: TypeAlias = Literal["good", "limited", "poor", "open"]
"""`open` is a question that this data cannot answer."""


@dataclass(frozen=True)
class Result:
    """One protocol that was run."""

    name: str
    title: str
    method: str
    model: Figures
    baseline: Figures = field(default_factory=dict)
    """Empty where the baseline has nothing to compare."""
    confusion: dict[str, dict[str, int]] = field(default_factory=dict)
    baseline_confusion: dict[str, dict[str, int]] = field(default_factory=dict)
    reliability: list[Bin] = field(default_factory=list)
    calibration_error: float | None = None
    """In percentage points."""
    reasons: dict[str, int] = field(default_factory=dict)
    """Why queries got no class: a count for each code, the commonest first."""


@dataclass(frozen=True)
class Skip:
    name: str
    title: str
    reason: str


@dataclass(frozen=True)
class ClassSummary:
    label: str
    healthy: bool
    rows: int
    seconds: float
    conditions: int
    bearings: int
    """0 where no row names one."""


@dataclass(frozen=True)
class Point:
    """A segment on the map."""

    row: int
    label: str
    model: tuple[float, float]
    baseline: tuple[float, float]


@dataclass(frozen=True)
class Answer:
    question: str
    grade: Grade
    text: str


@dataclass(frozen=True)
class Verdict:
    grade: Grade
    text: str
    answers: list[Answer]


@dataclass(frozen=True)
class Evaluation:
    verdict: Verdict
    warnings: list[str]
    model: str
    seed: int
    sample_rate: float
    segment_s: float
    """The median length of a segment."""
    classes: list[ClassSummary]
    conditions: list[str]
    protocols: list[Result]
    skipped: list[Skip]
    likely_wrong_labels: list[RowFinding]
    left_out: list[RowFinding]
    trained_on_rows: list[int]
    map: list[Point]
