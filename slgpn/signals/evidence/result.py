"""What the envelope analysis reports."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from slgpn.signals.arrays import Indices
from slgpn.signals.finding import Finding

Part: TypeAlias = Literal["outer", "inner", "ball", "cage"]
PARTS: tuple[Part, ...] = get_args(Part)
Location: TypeAlias = Literal["inner", "outer", "ball", "cage", "none"]


@dataclass(frozen=True)
class Peak:
    """A line of the envelope spectrum that belongs to a part's pattern."""

    part: Part
    harmonic: int
    sideband: int
    """0 for the harmonic itself, else the number of shaft or cage orders away from it."""
    order: float
    """In turns of the shaft as stated, like the envelope spectrum's axis."""
    level_db: float
    """Above the noise floor."""


@dataclass(frozen=True)
class EnvelopeSpectrum:
    """The chosen band's envelope spectrum, over shaft orders."""

    orders: list[float]
    levels_db: list[float]
    """Above the noise floor."""
    fault_orders: dict[str, float]
    """Where each part's first harmonic is expected, at the speed that was found."""


@dataclass(frozen=True)
class Evidence:
    """Where a fault lies, from motion and geometry alone."""

    location: Location
    scores: dict[str, float]
    """Each part's lead over the best other explanation, be that noise or another part."""
    strengths: dict[str, float] = field(default_factory=dict)
    """How well each part's pattern shows on its own. From 1 up, it is more than noise."""
    candidates: tuple[Part, ...] = ()
    """The parts that may be at fault. With several, `location` is `none` although there is one."""
    rpm: float | None = None
    """The speed, corrected by the shaft's own lines where they show."""
    band_hz: tuple[float, float] | None = None
    """The band in which the best pattern shows most clearly."""
    peaks: tuple[Peak, ...] = ()
    findings: tuple[Finding, ...] = ()
    """What limits this verdict."""
    spectrum: EnvelopeSpectrum | None = None
    """Given on request."""

    @property
    def shows_fault(self) -> bool:
        return self.location != "none" or bool(self.candidates)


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
    findings: tuple[Finding, ...] = ()
    """What was wrong with the tacho or the angle trace."""
