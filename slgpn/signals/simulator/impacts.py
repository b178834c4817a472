"""When a defect is struck, how hard, and which resonances it rings."""

import math
from dataclasses import dataclass, replace

import numpy as np

from slgpn.errors import InvalidInput
from slgpn.signals.arrays import Doubles
from slgpn.signals.evidence.result import PARTS, Part
from slgpn.signals.recording import MAX_POINTS
from slgpn.signals.simulator.machine import Machine, Resonance, log_uniform
from slgpn.signals.simulator.motion import Path

MAX_SNR_DB = 100.0
FORCE_SCATTER = 0.15
# A ball's defect is heard less on the inner race, which is further from the sensor.
INNER_CONTACT = 0.6


@dataclass(frozen=True)
class Defect:
    """One local defect. Another `seed` is another defect on that part, with another sound."""

    part: Part
    snr_db: float = 0.0
    """The power of its ringing over that of all else, running at the machine's nominal speed."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.part not in PARTS:
            raise InvalidInput(f"A defect is on one of: {', '.join(PARTS)}.", field="fault")
        if not abs(self.snr_db) <= MAX_SNR_DB:
            raise InvalidInput(f"snr_db must be within {MAX_SNR_DB:g} dB of 0.", field="snr_db")


def ringing(machine: Machine, defect: Defect) -> list[Resonance]:
    """The way from a defect to the sensor: the machine's modes, weighted, and one of its own."""
    rng = _character(machine, defect)
    modes = [replace(mode, gain=log_uniform(rng, 0.1, 1)) for mode in machine.resonances]
    frequencies = [mode.hz for mode in modes]
    own = rng.uniform(min(frequencies), max(frequencies))
    return [*modes, Resonance(own, log_uniform(rng, 0.02, 0.08), log_uniform(rng, 0.3, 1))]


def strikes(
    machine: Machine, defect: Defect, path: Path, rng: np.random.Generator
) -> tuple[Doubles, Doubles]:
    """The times of the impacts, and forces whose squares sum to about 1 over a turn."""
    bearing = machine.bearing
    rolling = 1 - machine.slip
    order = {
        "outer": bearing.bpfo * rolling,
        "inner": bearing.bpfi + bearing.bpfo * machine.slip,
        "ball": 2 * bearing.bsf * rolling,
        "cage": bearing.ftf * rolling,
    }[defect.part]
    passes = np.abs(np.diff(path.turns, prepend=path.turns[0])) * order
    if passes.sum() > MAX_POINTS:
        raise InvalidInput("That is too many impacts. Lower the speed or the duration.")
    creep = np.cumsum(machine.jitter * np.sqrt(passes) * rng.standard_normal(len(passes)))
    times, count = _crossings(path.times, order * path.turns + creep + rng.random())

    force = np.exp(FORCE_SCATTER * rng.standard_normal(len(times)) - FORCE_SCATTER**2)
    if defect.part in ("inner", "ball"):
        # The defect travels through the load zone with its ring, or with the cage.
        carrier = 1.0 if defect.part == "inner" else bearing.ftf * rolling
        place = _character(machine, defect).random() if defect.part == "inner" else rng.random()
        load = _load(carrier * np.interp(times, path.times, path.turns) + place, machine.preload)
        force *= load / np.sqrt(np.mean(_load(np.arange(32) / 32, machine.preload) ** 2))
    if defect.part == "ball":
        force *= np.where(count % 2, INNER_CONTACT, 1) / math.sqrt((1 + INNER_CONTACT**2) / 2)
    return times, force / math.sqrt(order)


def _character(machine: Machine, defect: Defect) -> np.random.Generator:
    return np.random.default_rng([machine.seed, 2, PARTS.index(defect.part), defect.seed])


def _load(turns: Doubles, preload: float) -> Doubles:
    """Stribeck's distribution for balls with no clearance, on top of the preload."""
    return np.asarray(preload + (1 - preload) * np.maximum(np.cos(2 * np.pi * turns), 0) ** 1.5)


def _crossings(times: Doubles, phase: Doubles) -> tuple[Doubles, Doubles]:
    """When `phase` passes a whole number, in either direction, and which number."""
    whole = np.floor(phase)
    counts = np.abs(np.diff(whole)).astype(np.intp)
    step = np.repeat(np.arange(len(counts)), counts)
    rank = np.arange(len(step)) - np.repeat(np.cumsum(counts) - counts, counts)
    number = np.minimum(whole[step], whole[step + 1]) + 1 + rank
    share = (number - phase[step]) / (phase[step + 1] - phase[step])
    return times[step] + share * (times[step + 1] - times[step]), number
