"""Catalogs in which no two recordings share a speed: a table of docs/accuracy.md.

python -m benchmarks.variable_speed
"""

from itertools import product

import numpy as np

from benchmarks.physics import header, row
from slgpn.diagnosis.catalog import Catalog
from slgpn.evaluation import metrics, protocols
from slgpn.signals.simulator import Defect, Machine, Steady, simulate

SEEDS = range(8000, 8012)
"""No setting was chosen on these, and the weights have not seen them."""
RPM_RANGES = ((1500, 1500), (1470, 1530), (1380, 1620), (1100, 1800))
LABELS = ("normal", "outer", "inner", "ball")
SHOTS, SNR_DB = 10, 4


def simulated(rpms):
    """Each machine stands for one condition, so that it gets a catalog of its own."""
    data, rng = protocols.Split({}, {}), np.random.default_rng(0)
    for seed, cells in product(SEEDS, data):
        cells[str(seed)] = {
            label: [
                simulate(
                    Machine.random(seed),
                    Defect(label, SNR_DB, number) if number else None,
                    Steady(rpm),
                    duration=0.5,
                    seed=int(rng.integers(2**31)),
                )
                for rpm in rng.uniform(*rpms, SHOTS)
            ]
            for number, label in enumerate(LABELS)
        }
    return data


def figures(data):
    clean = protocols.same_speed(data, Catalog())
    yield "Right labels: answered and right", metrics.answered_right(clean)
    yield "Right labels: misled", metrics.misled(clean)
    yield "Unknown caught", metrics.caught(protocols.unknown_class(data, Catalog()))
    outcomes, filings = protocols.wrong_labels(data, Catalog())
    yield "30% wrong labels: answered and right", metrics.answered_right(outcomes)
    yield "30% wrong labels: misled", metrics.misled(outcomes)
    yield "30% wrong labels: wrong samples marked", metrics.wrong_marked(filings)
    yield "30% wrong labels: right samples marked", metrics.right_marked(filings)


def main():
    columns = [dict(figures(simulated(rpms))) for rpms in RPM_RANGES]
    header("Measure", *("-".join(map(str, sorted({*rpms}))) + " rpm" for rpms in RPM_RANGES))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


if __name__ == "__main__":
    main()
