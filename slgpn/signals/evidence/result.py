"""What the envelope analysis reports."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from slgpn.signals.arrays import Indices
from slgpn.signals.finding import Finding

Location: TypeAlias = Literal["inner", "outer", "ball", "cage", "none"]


@dataclass(frozen=True)
class Evidence:
    location: Location
    scores: dict[str, float]

    @property
    def shows_fault(self) -> bool:
        return self.location != "none"


@dataclass(frozen=True)
class Analysis:
    """What a recording's motion adds to its samples."""

    rpm: float | None = None
    """The typical speed while the shaft moves."""
    moving: Indices | None = None
    """Start and stop samples, of shape (n, 2), of the stretches to use. None means all."""
    insufficient: Finding | None = None
    """Set where the shaft moved too little for any verdict."""
    evidence: Evidence | None = None
