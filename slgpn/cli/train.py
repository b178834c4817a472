"""`slgpn train`: from a manifest to a bundle."""

import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

import typer

from slgpn.cli.output import JsonFlag, print_json, print_table, progress
from slgpn.errors import InvalidInput, SetupError

if TYPE_CHECKING:
    from slgpn.training.trainer import Trained

BackboneName: TypeAlias = Literal["spectral", "paper"]
SeedOption: TypeAlias = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")
]
DeviceOption: TypeAlias = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes CUDA where torch finds it.")
]


def train(
    manifest: Annotated[Path, typer.Argument(help="A CSV file of labelled recordings.")],
    out: Annotated[Path, typer.Option(help="The bundle to write.")],
    backbone: Annotated[
        BackboneName, typer.Option(help="paper is SL-GPN's network on raw samples.")
    ] = "spectral",
    seed: SeedOption = 0,
    name: Annotated[
        str | None, typer.Option(help="The model's name. Default: that of the bundle's file.")
    ] = None,
    description: Annotated[str, typer.Option(help="For the model card.")] = "",
    credit: Annotated[str, typer.Option(help="Whose data this is, for the model card.")] = "",
    episodes: Annotated[
        int | None, typer.Option(min=0, help="At most this many. Default: the backbone's.")
    ] = None,
    soft_labels: Annotated[bool, typer.Option(help="Train with online soft labels.")] = True,
    inner_steps: Annotated[
        int, typer.Option(min=0, max=10, help="Adapt to each support set first (SL-GPN Eq. 22).")
    ] = 0,
    unlabelled: Annotated[
        int,
        typer.Option(min=0, max=20, help="Segments a class that purify each episode (ISSPN)."),
    ] = 0,
    trust_labels: Annotated[
        bool, typer.Option("--trust-labels", help="Keep rows that fit another class too.")
    ] = False,
    device: DeviceOption = "auto",
    as_json: JsonFlag = False,
) -> None:
    """Train a model on labelled recordings, and write it with its classes as a bundle."""
    require_torch()
    from slgpn.diagnosis.bundle import ModelCard
    from slgpn.evaluation.manifest import read_manifest
    from slgpn.records.names import check_name
    from slgpn.storage import check_writable, write_whole

    card = ModelCard(check_name(name or out.stem, "name"), backbone, description, credit)
    if ":" in card.name:
        raise InvalidInput("A model's name has no colon: give another --name.", field="name")
    with progress("Reading") as report:
        entries = read_manifest(manifest, report=report)
    check_writable(out)
    inputs = [manifest, *(manifest.parent / entry.path for entry in entries)]
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InvalidInput(f"{out} is an input of this run. Give --out another name.", field="out")

    from slgpn.training.backbones import BACKBONES
    from slgpn.training.trainer import train_bundle

    kind = BACKBONES[backbone]
    recipe = replace(
        kind.recipe,
        episodes=kind.recipe.episodes if episodes is None else episodes,
        alpha=kind.recipe.alpha if soft_labels else 1.0,
        inner_steps=inner_steps,
        n_unlabelled=unlabelled,
    )
    with progress("Training") as report:
        trained = train_bundle(
            entries,
            kind,
            card,
            recipe=recipe,
            seed=seed,
            device=device,
            trust_labels=trust_labels,
            report=report,
        )
    write_whole(out, trained.bundle.to_bytes())
    _show(trained, out, as_json)


def require_torch() -> None:
    if missing := [name for name in ("torch", "onnx", "onnxscript") if find_spec(name) is None]:
        raise SetupError(
            f"Training needs {', '.join(missing)}. In the slgpn checkout, run "
            '`pip install ".[train]"`.'
        )


def _show(trained: "Trained", out: Path, as_json: bool) -> None:
    card, rate = trained.bundle.card, trained.bundle.sample_rate
    for warning in trained.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if as_json:
        print_json(
            {
                "bundle": str(out),
                "name": card.name,
                "backbone": card.backbone,
                "sample_rate": rate,
                "device": trained.device,
                "metrics": card.metrics,
                "classes": trained.classes,
                "warnings": trained.warnings,
            }
        )
        return
    print_table(
        ["class", "recordings", "test windows", "nearest class right", "answered and right"],
        [(c.label, c.recordings, c.tested, c.nearest_right, c.right) for c in trained.classes],
    )
    if "test_accuracy" in card.metrics:
        print(f"Answered and right: {card.metrics['test_accuracy']:.2%} of the held-out windows.")
    print(
        f"Wrote {out}: the model {card.name!r} at {rate:g} Hz, with the weights after episode "
        f"{card.metrics['kept_episode']:.0f} of {card.metrics['episodes']:.0f} on {trained.device}."
    )
