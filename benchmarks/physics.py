"""The figures of docs/evidence.md and docs/pitch-bearings.md.

python -m benchmarks.physics location cwru/manifest.csv cwru-fan-end/manifest.csv hit/manifest.csv
python -m benchmarks.physics simulated
python -m benchmarks.physics pitch
python -m benchmarks.physics speed
"""

import argparse
import resource
import time
from dataclasses import astuple
from pathlib import Path
from statistics import mean, median

import numpy as np

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.evaluation import pitch
from slgpn.evaluation.location import SEGMENT_S, aurocs, locate, locate_simulated, tally
from slgpn.evaluation.manifest import read_manifest
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.evidence.result import PARTS
from slgpn.signals.recording import MAX_POINTS, Recording
from slgpn.signals.simulator.presets import PRESETS

TALLY = ("Recordings", "Right", "Among candidates", "Wrong finding")
RPM = 1500


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def share(count, total):
    return f"{count} ({100 * count / total:.0f}%)"


def on_manifests(options):
    sets = {
        path.resolve().parent.name: locate(read_manifest(path), duration=options.duration)
        for path in options.manifests
    }
    pooled = [trial for trials in sets.values() for trial in trials]
    header("Set", "Truth", *TALLY)
    for name, trials in [*sets.items(), ("all", pooled)]:
        for truth in ("none", *PARTS):
            if (counts := tally(trials, truth)).total:
                row(name, truth, *astuple(counts))
    header("Set", "Label", *TALLY, *(f"Median strength: {part}" for part in PARTS))
    for name, trials in sets.items():
        for label, truth in sorted({(trial.label, trial.truth) for trial in trials}):
            own = [trial for trial in trials if trial.label == label]
            strengths = (median(trial.evidence.strengths[part] for trial in own) for part in PARTS)
            row(name, label, *astuple(tally(own, truth)), *(f"{each:.2f}" for each in strengths))
    header("Set", "Against", "AUROC by part", "Macro")
    for name, trials in [*sets.items(), ("all", pooled)]:
        for against in ("all others", "healthy"):
            if areas := aurocs(trials, against_healthy=against == "healthy"):
                parts = ", ".join(f"{part} {area:.3f}" for part, area in areas.items())
                row(name, against, parts, f"{mean(areas.values()):.3f}")


def on_simulated(options):
    header("Truth", *TALLY)
    for truth in ("none", *PARTS):
        count = options.machines if truth == "none" else options.machines // 10
        row(truth, *astuple(tally(locate_simulated(truth, count), truth)))


def on_pitch(options):
    model = Model.load(options.bundle)
    seeds = range(pitch.FIRST_UNSEEN_SEED, pitch.FIRST_UNSEEN_SEED + options.machines)
    classes = ("Answered and right", "Nearest class right", "Misled")
    header("SNR (dB)", "Queries", *classes, "Evidence: right", "among candidates", "wrong")
    for snr_db in options.snr_db:
        score = pitch.score([q for seed in seeds for q in pitch.run_machine(model, seed, snr_db)])
        right = (share(count, score.total) for count in (score.right, score.nearest_right))
        row(f"{snr_db:g}", score.total, *right, score.misled, *astuple(score.evidence)[1:])


def on_long_recordings(_):
    """The work does not depend on what the samples hold, so they are noise."""
    catalog, bearing, rate = Catalog.from_bundle(), PRESETS["generator"].bearing, 51_200
    noise = np.random.default_rng(0).standard_normal(60 * rate, np.float32)
    catalog.diagnose(Recording(noise, rate))  # Warms up, like a service's earlier requests.
    header("Points", "Motion", "Evidence (CPU s)", "Whole diagnosis (CPU s)", "Peak memory")
    for length, pulses in ((60 * rate, 0), (MAX_POINTS, 0), (MAX_POINTS, MAX_POINTS)):
        noise = np.random.default_rng(0).standard_normal(length, np.float32)
        motion = {"rpm": RPM}
        if pulses:
            per_turn = round(pulses / (length / rate * RPM / 60))
            motion = {"tach": np.linspace(0, length / rate, pulses), "pulses_per_rev": per_turn}
        recording = Recording(noise, rate, bearing=bearing, **motion)
        times = [f"{_cpu_seconds(job, recording):.2f}" for job in (analyse, catalog.diagnose)]
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        row(f"{length:,}", f"{pulses:,} pulses" if pulses else "rpm", *times, f"{megabytes:.0f} MB")


def _cpu_seconds(job, recording):
    start = time.process_time()
    job(recording)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)

    def command(name, run):
        added = commands.add_parser(name)
        added.set_defaults(run=run)
        return added

    real = command("location", on_manifests)
    real.add_argument("manifests", type=Path, nargs="+")
    real.add_argument("--duration", type=float, default=SEGMENT_S)
    command("simulated", on_simulated).add_argument("--machines", type=int, default=1000)
    swinging = command("pitch", on_pitch)
    swinging.add_argument("--machines", type=int, default=5)
    swinging.add_argument("--snr-db", type=float, nargs="+", default=[-25, -20, -15, -10, -5, 0])
    swinging.add_argument("--bundle", type=Path)
    command("speed", on_long_recordings)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
