"""One model on two devices: are the verdicts equal, and which is faster?"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Machine, simulate

RATE_HZ = 12_000
SHOTS = 5
BATCH_SIZES = (1, 8, 64, 512)
DEFECTS = {
    "normal": None,
    "outer": Defect("outer"),
    "inner": Defect("inner"),
    "ball": Defect("ball"),
}


@dataclass(frozen=True)
class Speed:
    """Windows a second through the whole path."""

    batch: int
    reference: float
    candidate: float


@dataclass(frozen=True)
class Comparison:
    tested: int
    differing: int
    largest_gap: float
    speeds: list[Speed]


def compare(reference: Model, candidate: Model, *, seconds: float = 0.5) -> Comparison:
    """On a simulated machine, with one of its faults left out so that some verdicts are unknown."""
    machine, window = Machine.random(0), reference.bundle.front_end.window
    count = SHOTS + BATCH_SIZES[-1] // len(DEFECTS)
    catalogs, queries = [Catalog(reference), Catalog(candidate)], []
    for seed, (label, defect) in enumerate(DEFECTS.items()):
        whole = simulate(
            machine,
            defect,
            None,
            duration=count * window / RATE_HZ + 0.1,
            sample_rate=RATE_HZ,
            seed=seed,
        )
        windows = [
            Recording(whole.samples[i * window : (i + 1) * window], RATE_HZ) for i in range(count)
        ]
        queries += windows[SHOTS:]
        if label != "ball":
            catalogs = [catalog.enroll(label, windows[:SHOTS]) for catalog in catalogs]
    pairs = list(zip(*(catalog.diagnose_batch(queries) for catalog in catalogs), strict=True))
    return Comparison(
        tested=len(pairs),
        differing=sum((a.status, a.fault_class) != (b.status, b.fault_class) for a, b in pairs),
        largest_gap=max(
            abs(p - b.probabilities[label])
            for a, b in pairs
            for label, p in a.probabilities.items()
        ),
        speeds=[
            Speed(size, *(_speed(c, queries[:size], seconds) for c in catalogs))
            for size in BATCH_SIZES
        ],
    )


def _speed(catalog: Catalog, batch: Sequence[Recording], seconds: float) -> float:
    start, done = time.perf_counter(), 0
    while not done or time.perf_counter() - start < seconds:
        done += len(catalog.diagnose_batch(batch))
    return done / (time.perf_counter() - start)
