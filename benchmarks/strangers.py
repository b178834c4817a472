"""How often noise, a tone or another machine gets a class: a table of docs/accuracy.md.

python -m benchmarks.strangers cwru/manifest.csv hit/manifest.csv uestc/manifest.csv
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.physics import header, row
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.evaluation.manifest import read_manifest
from slgpn.evaluation.metrics import Share
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Machine, Steady, simulate

RATE, WINDOW, LONG, SHOTS = 12_000, 1024, 6000, 5
RPMS = (1500, 1300)
"""Enrolled at the first. Asked at both."""
MACHINES, FIRST_SEED = 12, 7000
"""No setting was chosen on these seeds, and the weights have not seen them."""
LABELS = ("normal", "outer", "inner")
SMOOTH_DAMPING = 8


def simulated(seed, damping):
    """Signals by speed and label. More `damping` flattens the machine's resonances."""
    machine = Machine.random(seed)
    modes = tuple(replace(mode, damping=mode.damping * damping) for mode in machine.resonances)
    machine = replace(machine, resonances=modes)
    return {
        rpm: {
            label: [
                simulate(
                    machine,
                    Defect(label, 3, number) if number else None,
                    Steady(rpm),
                    duration=LONG / RATE,
                    seed=[rpm, number, take],
                ).samples
                for take in range(2 * SHOTS)
            ]
            for number, label in enumerate(LABELS)
        }
        for rpm in RPMS
    }


def recorded(path):
    """A rig's two fastest conditions, passed off as ours: its rate or rpm would give it away."""
    entries = read_manifest(path)
    speeds = sorted({e.condition: e.recording.rpm for e in entries}.items(), key=lambda x: -x[1])
    return {
        rpm: {
            entry.label: list(entry.recording.samples[: 2 * SHOTS * LONG].reshape(-1, LONG))
            for entry in entries
            if entry.condition == condition
        }
        for rpm, (condition, _) in zip(RPMS, speeds, strict=False)
    }


def noises(rng):
    """Blue, white, pink and between pink and brown."""
    hz = np.arange(1, LONG // 2 + 2)
    return [
        np.fft.irfft(np.fft.rfft(rng.normal(size=LONG)) * hz ** (-power / 2))
        for power in 3 * (-1, 0, 1, 1.5)
    ]


def tones(rng):
    time = np.arange(LONG) / RATE
    return [
        rng.normal(np.sin(2 * np.pi * hz * time), level)
        for hz, level in product((50, 430, 1900, 4700), (0.01, 0.1))
    ]


def catalogs(machine, model):
    """Its healthy class alone and all its classes, from one and five recordings or five windows."""
    classes = machine[RPMS[0]]
    for labels, (shots, points) in product(
        (["normal"], classes), ((1, LONG), (SHOTS, LONG), (SHOTS, WINDOW))
    ):
        catalog = Catalog(model)
        for label in labels:
            catalog = catalog.enroll(label, cut(classes[label][:shots], points, RPMS[0]))
        yield catalog


def cut(signals, points, rpm):
    return [Recording(signal[:points], RATE, rpm=rpm) for signal in signals]


def measure(machines, model):
    """Whether each query got a class, by what was asked, its length and its speed."""
    rng, flags = np.random.default_rng(0), defaultdict(list)
    for machine in machines:
        others = [other for other in machines if other is not machine]
        junk = {"Noise": noises(rng), "A tone": tones(rng)}
        for catalog, points, rpm in product(catalogs(machine, model), (LONG, WINDOW), RPMS):
            asked = junk | {
                "Another machine": [takes[-1] for o in others for takes in o[rpm].values()],
                "Its own classes": [x for k in catalog.labels for x in machine[rpm][k][SHOTS:]],
            }
            for name, signals in asked.items():
                answers = catalog.diagnose_batch(cut(signals, points, rpm))
                flags[name, points, rpm] += [answer.status == "classified" for answer in answers]
    return flags


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", nargs="+", type=Path, help="Two or more, of different rigs.")
    seeds = range(FIRST_SEED, FIRST_SEED + MACHINES)
    families = {
        "Real rigs": [recorded(path) for path in parser.parse_args().manifests],
        "Simulated": [simulated(seed, 1) for seed in seeds],
        "Simulated, smooth": [simulated(seed, SMOOTH_DAMPING) for seed in seeds],
    }
    header("Catalog", "Query", "Long", "Long, other speed", "Window", "Window, other speed")
    for family, machines in families.items():
        flags = measure(machines, Model.load())
        for name in dict.fromkeys(name for name, _, _ in flags):
            cells = (Share.of(flags[name, *kind]) for kind in product((LONG, WINDOW), RPMS))
            row(family, name, *cells)


if __name__ == "__main__":
    main()
