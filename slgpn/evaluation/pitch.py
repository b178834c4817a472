"""The pitch protocol: enrol a simulated blade bearing at one motion, and ask at others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from slgpn.diagnosis.answer import Diagnosis
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.signals.evidence.result import Location
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Machine, Oscillating, simulate

CLASSES: dict[str, Location] = {
    "normal": "none",
    "outer": "outer",
    "inner": "inner",
    "ball": "ball",
}
N_SHOT = 5
DURATION_S = 60.0
SAMPLE_RATE_HZ = 4000.0
RPM_RANGE = (1.0, 3.0)
STROKE_RANGE_DEGREES = (30.0, 90.0)
PAUSE_RANGE_S = (0.5, 5.0)
# No model is trained, and no threshold chosen, on the machines from this seed on.
FIRST_UNSEEN_SEED = 900_000


@dataclass(frozen=True)
class Query:
    label: str
    motion: Oscillating
    diagnosis: Diagnosis


@dataclass(frozen=True)
class Score:
    """Counts of queries."""

    total: int
    right: int
    """Answered, with the right class."""
    nearest_right: int
    misled: int
    """Answered, with a wrong class."""
    located: int
    """The evidence alone names the true part, or nothing if there is none."""
    unresolved: int
    """The evidence names the true part among others."""
    mislocated: int
    """The evidence shows a fault, without the true part."""


def run_machine(model: Model, seed: int, snr_db: float, *, n_query: int = 3) -> Iterator[Query]:
    """Enrol five recordings a class, all with one speed and stroke. Each query draws its own.

    `snr_db` is the power of the defect's ringing over that of all else, across the whole bandwidth,
    while turning at 2 rpm. It is lower at a lower speed.
    """
    machine, rng = Machine.pitch(seed, bandwidth=SAMPLE_RATE_HZ / 2), np.random.default_rng(seed)

    def record(label: str, motion: Oscillating, take: int) -> Recording:
        part = CLASSES[label]
        defect = None if part == "none" else Defect(part, snr_db)
        return simulate(
            machine, defect, motion, duration=DURATION_S, sample_rate=SAMPLE_RATE_HZ, seed=take
        )

    catalog, enrolled = Catalog(model), _motion(rng)
    for label in CLASSES:
        catalog = catalog.enroll(label, [record(label, enrolled, take) for take in range(N_SHOT)])
    for label in CLASSES:
        for take in range(N_SHOT, N_SHOT + n_query):
            motion = _motion(rng)
            yield Query(label, motion, catalog.diagnose(record(label, motion, take)))


def score(queries: Sequence[Query]) -> Score:
    counts = np.zeros(6, int)
    for query in queries:
        truth, diagnosis = CLASSES[query.label], query.diagnosis
        parts = diagnosis.evidence.candidates if diagnosis.evidence else ()
        counts += [
            diagnosis.fault_class == query.label,
            diagnosis.nearest_class == query.label,
            diagnosis.fault_class not in (None, query.label),
            parts == (() if truth == "none" else (truth,)),
            truth in parts and len(parts) > 1,
            bool(parts) and truth not in parts,
        ]
    return Score(len(queries), *counts.tolist())


def _motion(rng: np.random.Generator) -> Oscillating:
    ranges = (RPM_RANGE, STROKE_RANGE_DEGREES, PAUSE_RANGE_S)
    return Oscillating(*(rng.uniform(low, high) for low, high in ranges))
