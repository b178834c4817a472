"""The pitch protocol: enrol a simulated blade bearing at one motion, and ask at others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from slgpn.diagnosis.answer import Diagnosis
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.evaluation.location import Tally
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
    evidence: Tally
    """What the evidence alone says."""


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
    said = [(query.label, query.diagnosis) for query in queries]
    shown = [(CLASSES[label], d.evidence.candidates if d.evidence else ()) for label, d in said]
    return Score(
        total=len(queries),
        right=sum(diagnosis.fault_class == label for label, diagnosis in said),
        nearest_right=sum(diagnosis.nearest_class == label for label, diagnosis in said),
        misled=sum(diagnosis.fault_class not in (None, label) for label, diagnosis in said),
        evidence=Tally.of(shown),
    )


def _motion(rng: np.random.Generator) -> Oscillating:
    ranges = (RPM_RANGE, STROKE_RANGE_DEGREES, PAUSE_RANGE_S)
    return Oscillating(*(rng.uniform(low, high) for low, high in ranges))
