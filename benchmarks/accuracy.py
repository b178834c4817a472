"""The figures of docs/accuracy.md, which need the `train` extra.

python -m benchmarks.accuracy cwru/manifest.csv cwru-fan-end/manifest.csv hit/manifest.csv
"""

import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

from benchmarks.physics import header, row
from slgpn.diagnosis import observation
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.evaluation import metrics, protocols
from slgpn.evaluation.baseline import Baseline
from slgpn.evaluation.manifest import read_manifest
from slgpn.evaluation.metrics import Share
from slgpn.evaluation.protocols import STANDARD, WRONG_LABELS, Setup
from slgpn.training.backbones.spectral import SpectralBackbone
from slgpn.training.pretrain import bare_bundle

LENGTHS = {
    "Enrol 0.5 s, ask 1,024 points": Setup(ask_windows=True),
    "Enrol 1,024 points, ask 0.5 s": Setup(enrol_windows=True),
}
HARDER = {
    "One shot": Setup(shots=1),
    "1,024-point windows": Setup(enrol_windows=True, ask_windows=True),
    "No rpm or bearing": Setup(motion=False),
    "rpm off by up to 0.5%": Setup(rpm_error=0.005),
    "Noise at 0 dB": Setup(enrol_snr_db=0, ask_snr_db=0),
}
NOISIER_SENSOR = Setup(ask_snr_db=20)
SCATTERED_LABELS = replace(WRONG_LABELS, rpm_error=0.02)
SEEDS = 3
"""For each protocol that draws labels, noise or speeds."""


def figures(split, empty):
    """Each measure's name and value. `split` cuts the recordings for a setup."""
    data = split(STANDARD)
    same, other = protocols.same_speed(data, empty), protocols.other_speed(data, empty)
    yield "Same speed: answered and right", metrics.answered_right(same)
    yield "Other speed: nearest class right", metrics.nearest_right(other)
    yield "Other speed: answered", metrics.answered(other)
    yield "Other speed: misled", metrics.misled(other)
    yield "Unknown caught", metrics.caught(protocols.unknown_class(data, empty))
    elsewhere = protocols.unknown_class(data, empty, elsewhere=True)
    yield "Unknown caught at another speed", metrics.caught(elsewhere)
    if isinstance(empty, Catalog):
        after = protocols.refined(data, empty)
        yield "After refine: nearest class right", metrics.nearest_right(after)
        yield "Calibration error", f"{metrics.calibration_error(same + other):.3f}"

        yield from filed_as_healthy(data, empty)
    yield from wrong_labels("30% wrong labels", split, WRONG_LABELS, empty)
    yield from wrong_labels("The same, rpm off by up to 2%", split, SCATTERED_LABELS, empty)

    for name, setup in (LENGTHS | HARDER).items():
        same, unknown, other = [], [], []
        for seed in range(SEEDS if setup.ask_snr_db is not None or setup.rpm_error else 1):
            data = split(replace(setup, seed=seed))
            same += protocols.same_speed(data, empty)
            unknown += protocols.unknown_class(data, empty)
            other += protocols.other_speed(data, empty) if name in HARDER else []
        yield f"{name}: answered and right", metrics.answered_right(same)
        yield f"{name}: unknown caught", metrics.caught(unknown)
        if other:
            yield f"{name}: nearest right at another speed", metrics.nearest_right(other)
            yield f"{name}: misled at another speed", metrics.misled(other)
    noisier = protocols.same_speed(split(NOISIER_SENSOR), empty)
    yield "Noise at 20 dB in the queries only: answered and right", metrics.answered_right(noisier)


def wrong_labels(name, split, setup, empty):
    outcomes, filings = [], []
    for seed in range(SEEDS):
        found = protocols.wrong_labels(split(setup), empty, replace(setup, seed=seed))
        outcomes += found[0]
        filings += found[1]
    yield f"{name}: answered and right", metrics.answered_right(outcomes)
    if isinstance(empty, Catalog):
        yield f"{name}: wrong samples marked", metrics.wrong_marked(filings)
        yield f"{name}: right samples marked", metrics.right_marked(filings)


def filed_as_healthy(data, empty):
    """One sample of each fault in turn joins the healthy ones, and there is no other class."""
    spoilt = [
        empty.enroll("normal", [*classes["normal"], segments[0]])
        for classes in data.support.values()
        for label, segments in classes.items()
        if label != "normal"
    ]
    name = "A lone fault filed as healthy"
    yield f"{name}: marked", Share.of([bool(each.suspects) for each in spoilt])
    yield f"{name}: marked or warned of", Share.of([bool(c.suspects or c.warnings) for c in spoilt])


def measure(path, models):
    """The figures of each model, then of the baseline."""
    entries = read_manifest(path)
    rate = protocols.working_rate(entries)
    split = cache(lambda setup: protocols.split(entries, setup))
    subjects = [*(Catalog(model, sample_rate=rate) for model in models), Baseline(rate)]
    # Each segment is asked about many times, and its envelope analysis is always the same.
    with patch.object(observation, "analyse", cache(observation.analyse)):
        return [dict(figures(split, subject)) for subject in subjects]


def cell(shipped, plain, baseline):
    others = (f"{v.percent:.1f}" if isinstance(v, Share) else v or "-" for v in (plain, baseline))
    return " / ".join([f"**{shipped}**", *others])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", nargs="+", type=Path)
    paths = parser.parse_args().manifests
    shipped = Model.load()
    plain = Model(bare_bundle(SpectralBackbone(pretrained=False), shipped.bundle.sample_rate))
    sets = [measure(path, [shipped, plain]) for path in paths]
    print("Each cell: the shipped model / without the learned part / the baseline.")
    header("Measure", *(path.resolve().parent.name for path in paths))
    for name in sets[0][0]:
        row(name, *(cell(*(subject.get(name) for subject in subjects)) for subjects in sets))


if __name__ == "__main__":
    main()
