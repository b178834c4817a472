"""`slgpn train`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from slgpn.cli.output import JsonFlag, print_json, progress


def train(
    manifest: Annotated[Path, typer.Argument(help="A CSV file of labelled recordings.")],
    out: Annotated[Path, typer.Option(help="The bundle to write.")],
    backbone: Annotated[Literal["spectral", "paper"], typer.Option()] = "spectral",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    name: Annotated[str | None, typer.Option(help="Default: the bundle's file name.")] = None,
    description: Annotated[str, typer.Option(help="For the model card.")] = "",
    credit: Annotated[str, typer.Option(help="Whose data this is, for the model card.")] = "",
    device: Annotated[Literal["auto", "cpu", "cuda"], typer.Option()] = "auto",
    as_json: JsonFlag = False,
) -> None:
    """Train a model on labelled recordings, and write it with its classes as a bundle."""
    from slgpn.diagnosis.bundle import ModelCard
    from slgpn.evaluation.manifest import read_manifest
    from slgpn.training.backbones import BACKBONES
    from slgpn.training.trainer import train_bundle

    kind, card = BACKBONES[backbone], ModelCard(name or out.stem, backbone, description, credit)
    with progress("Training") as report:
        trained = train_bundle(
            read_manifest(manifest),
            kind,
            card,
            recipe=kind.recipe,
            seed=seed,
            device=device,
            report=report,
        )
    out.write_bytes(trained.bundle.to_bytes())
    print_json(trained.bundle.card.metrics)
