"""Models, catalogs, revisions and samples, as users see them."""

from dataclasses import dataclass
from datetime import datetime

from slgpn.diagnosis.bundle import ModelCard
from slgpn.signals.finding import Finding


@dataclass(frozen=True)
class ModelInfo:
    id: str
    """`name:version`."""
    name: str
    version: int
    checksum: str
    sample_rate: float
    classes: list[str]
    card: ModelCard
    author: str
    created_at: datetime


@dataclass(frozen=True)
class ClassInfo:
    label: str
    class_code: int
    healthy: bool
    sample_count: int
    bundled_count: int
    """How many of its samples came with the model. They have no recordings, and are not listed."""
    suspect_count: int


@dataclass(frozen=True)
class CatalogInfo:
    name: str
    description: str
    revision: int
    model: str
    sample_rate: float | None
    min_duration: float | None
    """The shortest recording that it can diagnose, in seconds."""
    classes: list[ClassInfo]
    unlabelled_count: int
    warnings: list[str]


@dataclass(frozen=True)
class Revision:
    revision: int
    action: str
    summary: str
    model: str
    author: str
    note: str | None
    created_at: datetime


@dataclass(frozen=True)
class SampleMark:
    id: str
    suspect: bool
    suggested_label: str | None
    """The class that a suspect sample fits better."""
    reason: Finding | None


@dataclass(frozen=True)
class SampleInfo(SampleMark):
    label: str
    confirmed: bool
    sample_rate: float
    duration: float
    rpm: float | None
    source: str | None
    asset: str | None
    recorded_at: datetime | None
    author: str
    created_at: datetime


@dataclass(frozen=True)
class SamplePage:
    samples: list[SampleInfo]
    total: int


@dataclass(frozen=True)
class Enrolment:
    catalog: str
    revision: int
    label: str
    class_code: int
    created_catalog: bool
    created_class: bool
    warnings: list[str]
    samples: list[SampleMark]
    dry_run: bool


@dataclass(frozen=True)
class Refinement:
    catalog: str
    revision: int
    added: int
    kept: int
    """All the unlabelled recordings that the catalog now holds."""
    dry_run: bool


@dataclass(frozen=True)
class Rollback:
    catalog: str
    revision: int
    restored: int
    model: str
    dropped_classes: list[str]
    dropped_samples: list[str]


@dataclass(frozen=True)
class Score:
    """How a model did on a catalog's samples, each held out in turn."""

    model: str
    tested: int
    right: int
    """Classified under their own label."""
    misled: int
    """Classified under another."""


@dataclass(frozen=True)
class Promotion:
    catalog: str
    revision: int
    promoted: bool
    current: Score
    candidate: Score
    dropped_classes: list[str]
    objections: list[str]
    """Why it needs `force`."""
    warnings: list[str]
