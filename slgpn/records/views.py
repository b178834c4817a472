"""What there is to look at: a recording's curves, a catalog's map, and its unknown recordings."""

from dataclasses import dataclass
from datetime import datetime

from slgpn.diagnosis.answer import Diagnosis


@dataclass(frozen=True)
class Waveform:
    """The lowest and highest sample of each step, so that no impact is lost."""

    step: float
    """In seconds."""
    low: list[float]
    high: list[float]


@dataclass(frozen=True)
class Spectrum:
    hz: list[float]
    levels_db: list[float]
    """Power density, against one squared unit per Hz."""


@dataclass(frozen=True)
class Comparison:
    """The recording beside its nearest class, as the model sees both: in dB about their means."""

    label: str
    samples: int
    """How many of the class's samples are behind its curves."""
    hz: list[float]
    recording_db: list[float]
    class_db: list[float]
    """The median of the samples."""
    class_low_db: list[float]
    class_high_db: list[float]
    """Nine in ten of the samples lie between the low and the high curve."""


@dataclass(frozen=True)
class RecordingView:
    diagnosis: Diagnosis
    """Under the catalog's current revision, with the envelope spectrum. It is not stored."""
    sample_rate: float
    duration: float
    unit: str | None
    waveform: Waveform
    spectrum: Spectrum
    comparison: Comparison | None
    """Null without a nearest class, or if the model's embedding is not a spectrum."""


@dataclass(frozen=True)
class MapPoint:
    id: str | None
    """Null for a sample that came with the model."""
    label: str
    x: float
    y: float
    suspect: bool


@dataclass(frozen=True)
class SampleMap:
    """The samples' embeddings on two principal axes, with the spread inside classes discounted."""

    catalog: str
    revision: int
    points: list[MapPoint]
    total: int
    """A large class is thinned, its suspect samples last."""


@dataclass(frozen=True)
class UnknownRecording:
    id: int
    """The diagnosis, for `diagnosis_ids`."""
    asset: str
    timestamp: datetime
    nearest_class: str | None
    novelty: float | None
    reason: str | None
    """The code of the reason why it is unknown now."""
    rms: float | None
    location: str | None


@dataclass(frozen=True)
class UnknownGroup:
    """Recordings that the catalog would take for one class, the most typical first."""

    recordings: list[UnknownRecording]


@dataclass(frozen=True)
class UnknownPage:
    catalog: str
    revision: int
    groups: list[UnknownGroup]
    """The largest first."""
    total: int
    """Kept recordings that were unknown and are not enrolled, on all pages."""
    resolved: int
    """How many of this page's are left out because they are no longer unknown."""
    next: int | None
    """Pass this as `offset` for the following page."""
