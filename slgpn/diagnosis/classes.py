"""The parts of a catalog."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from slgpn.diagnosis.embeddings import Embeddings
from slgpn.errors import InvalidInput

HEALTHY_LABELS = frozenset({"normal", "healthy"})
MAX_LABEL_LENGTH = 100


@dataclass(frozen=True, eq=False)
class Sample:
    """An embedded recording. Its `id` is the recording's fingerprint."""

    id: str
    embeddings: Embeddings
    confirmed: bool = False


@dataclass(frozen=True, eq=False)
class FaultClass:
    label: str
    code: int
    healthy: bool
    samples: tuple[Sample, ...] = ()
    """Enrolled samples, in order of id, so that no result depends on the order of enrolment."""
    inherited: tuple[Sample, ...] = ()
    """Samples that came with the model's bundle, which has no recordings."""
    origin: str | None = None
    """The label of the bundle's class that they came from."""

    @cached_property
    def by_id(self) -> Mapping[str, Sample]:
        return {sample.id: sample for sample in self.samples}


def clean_label(label: str) -> str:
    cleaned = _tidy(label)
    if not cleaned.strip(".") or len(cleaned) > MAX_LABEL_LENGTH or not cleaned.isprintable():
        raise InvalidInput(
            f"A label is 1 to {MAX_LABEL_LENGTH} printable characters, and not only dots.",
            field="label",
        )
    return cleaned


def label_key(label: str) -> str:
    """What two labels share when they name the same class."""
    return _tidy(label).casefold()


def _tidy(label: str) -> str:
    return unicodedata.normalize("NFC", " ".join(label.split()))
