"""Rebuild what the package ships: `python -m slgpn.training.pretrain CWRU_MANIFEST`.

The weights see simulated machines only. The manifest gives the `default` catalog its classes.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib import resources
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from slgpn.diagnosis.bundle import Bundle, ModelCard
from slgpn.diagnosis.packing import SAMPLE_WINDOWS, with_classes
from slgpn.evaluation.manifest import Entry, read_manifest
from slgpn.storage import write_whole
from slgpn.training.backbones.spectral import WEIGHTS, SpectralBackbone
from slgpn.training.cross_speed import MACHINES, RECIPE, pretrain, simulated_machines
from slgpn.training.dataset import prepare
from slgpn.training.episodes import segment_features
from slgpn.training.export import export_graph
from slgpn.training.trainer import score_classes

SAMPLES_PER_RECORDING = 3
CARD = ModelCard(
    "base",
    SpectralBackbone.name,
    "Pretrained on simulated machines only. Its ten classes are a laboratory motor's drive-end "
    "bearing at four loads.",
    "Case Western Reserve University Bearing Data Center",
    asdict(RECIPE) | {"seed": 0, "simulated_machines": MACHINES},
)


def bare_bundle(backbone: SpectralBackbone, rate: float) -> Bundle:
    """The backbone's graph, with no classes."""
    noise = np.random.default_rng(0).standard_normal((8, backbone.front_end.window), np.float32)
    graph = export_graph(backbone, segment_features(noise, backbone.front_end).flatten(0, 1))
    return Bundle(graph, backbone.front_end, backbone.calibration, CARD, rate)


def base_bundle(backbone: SpectralBackbone, entries: Sequence[Entry]) -> Bundle:
    """Its classes come from the first 60% of each recording, and its score from the last 20%."""
    dataset = prepare(entries, window=backbone.front_end.window)
    recordings = {
        label: dataset.segments(
            split.train, windows=SAMPLE_WINDOWS, count=SAMPLES_PER_RECORDING * len(split.train)
        )
        for label, split in dataset.classes.items()
    }
    healthy = {entry.label: entry.healthy for entry in entries}
    bundle = with_classes(bare_bundle(backbone, dataset.rate), recordings, healthy)
    scores = score_classes(bundle, dataset)
    tested, right = sum(score.tested for score in scores), sum(score.right for score in scores)
    card = replace(
        CARD,
        metrics={"test_windows": tested, "test_accuracy": right / tested},
        trained_on=sorted(entry.recording.fingerprint for entry in entries),
    )
    return replace(bundle, card=card)


def main(
    manifest: Annotated[Path, typer.Argument(help="As `slgpn datasets fetch cwru` writes it.")],
    keep_weights: Annotated[
        bool, typer.Option("--keep-weights", help="Only embed the classes again.")
    ] = False,
) -> None:
    """Pretrain the spectral backbone, then write its weights and the bundle into the package."""
    entries = read_manifest(manifest)
    torch.set_num_threads(1)
    if not keep_weights:
        weights = pretrain(simulated_machines(report=_report), report=_report).state_dict()
        np.savez(str(WEIGHTS), **{name: value.numpy() for name, value in weights.items()})
    bundle = base_bundle(SpectralBackbone(), entries)
    path = Path(str(resources.files("slgpn.diagnosis") / "base.slgpn"))
    write_whole(path, bundle.to_bytes())
    print(f"Wrote {path}: {bundle.card.metrics}")


def _report(done: int, total: int, detail: str) -> None:
    if done % 100 == 0:
        typer.echo(f"{detail} [{done}/{total}]", err=True)


if __name__ == "__main__":
    typer.run(main)
