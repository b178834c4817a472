"""What each defect looks like, and what a search for it returns."""

from dataclasses import dataclass

import numpy as np

from slgpn.signals.arrays import Doubles, Floats
from slgpn.signals.bearing import Bearing
from slgpn.signals.evidence.result import Part

# How far a stated rpm may be off, and the cage's and a ball's speed from rolling without slip.
RPM_TOLERANCE = 0.05
CAGE_SLIP = 0.015
BALL_SLIP = 0.025
MIN_CYCLES = 2.5


@dataclass(frozen=True)
class Pattern:
    """Lines at `harmonic * order + sideband * spacing`, each with a weight."""

    part: Part
    order: float
    slip: float
    spacing: float
    teeth: tuple[tuple[int, int, float], ...]
    """Harmonic, sideband and weight."""
    trust: float = 1.0

    @property
    def harmonics(self) -> int:
        return max(harmonic for harmonic, _, _ in self.teeth)

    def repeats_in(self, turns: float) -> bool:
        return self.order * turns >= MIN_CYCLES

    def trials(self, tolerance: float, step: float) -> Doubles:
        """The orders to try, about `step` apart, allowing `tolerance` on top of the slip."""
        reach = self.order * (self.slip + tolerance)
        return self.order + np.linspace(-reach, reach, 2 * int(reach / step) + 3)


@dataclass(frozen=True)
class Match:
    """A pattern's best fit."""

    pattern: Pattern
    z: float
    """In standard deviations of what noise gives."""
    order: float
    band: int


@dataclass(frozen=True)
class Search:
    """All patterns' fits to one recording, and the spectra that they were fitted to."""

    matches: list[Match]
    thresholds: dict[Part, float]
    powers: Floats
    """Of shape (bands, bins), in multiples of the noise floor's."""
    bins_per_order: float
    turns: float
    """The travel over which a line was followed."""
    shaft: float = 1.0
    """The shaft's true speed over its stated one."""
    hidden: tuple[Part, ...] = ()
    """The races whose order cannot be resolved from a harmonic of the shaft."""

    @property
    def winner(self) -> Match:
        return max(self.matches, key=lambda match: match.z)

    @property
    def found(self) -> bool:
        return bool(self.matches) and self.winner.z >= self.thresholds[self.winner.pattern.part]


def patterns(bearing: Bearing) -> list[Pattern]:
    """An inner race defect passes the load zone once a turn, and a ball once a turn of the cage.

    An outer race defect stands still, and has sidebands only if the load turns, as with unbalance.
    A damaged ball often shows its bursts, at the cage's order, better than its own impacts.
    """
    bursts = tuple((0, sideband, 1.0) for sideband in (1, 2, 3))
    inner_slip = CAGE_SLIP * min(bearing.bpfo / bearing.bpfi, 1)
    return [
        Pattern("outer", bearing.bpfo, CAGE_SLIP, 1, _comb(5), trust=0.9),
        Pattern("outer", bearing.bpfo, CAGE_SLIP, 1, _comb(5, 0.7, 0.5)),
        Pattern("inner", bearing.bpfi, inner_slip, 1, _comb(5), trust=0.9),
        Pattern("inner", bearing.bpfi, inner_slip, 1, _comb(5, 0.5)),
        Pattern("ball", 2 * bearing.bsf, BALL_SLIP, bearing.ftf, _comb(3, 0.5, 0.5) + bursts),
        Pattern("ball", 2 * bearing.bsf, BALL_SLIP, bearing.ftf, _comb(5), trust=0.8),
        Pattern("cage", bearing.ftf, CAGE_SLIP, 0, _comb(12), trust=0.8),
        Pattern("cage", bearing.ftf, CAGE_SLIP, 0, _comb(30), trust=0.8),
    ]


def _comb(harmonics: int, *sidebands: float) -> tuple[tuple[int, int, float], ...]:
    weights = (1.0, *sidebands)
    return tuple(
        (harmonic, sideband, weights[abs(sideband)])
        for harmonic in range(1, harmonics + 1)
        for sideband in range(-len(sidebands), len(sidebands) + 1)
    )
