"""`slgpn models`."""

from pathlib import Path
from typing import Annotated

import typer

from slgpn.cli.options import Backend, with_backend
from slgpn.cli.output import JsonFlag, print_json, print_line, print_table

app = typer.Typer(help="Register and list models.", no_args_is_help=True)


@app.command("list")
@with_backend
def list_models(backend: Backend, as_json: JsonFlag = False) -> None:
    """List the registered models."""
    models = backend.models.all()
    if as_json:
        return print_json({"models": models})
    rows = [
        [m.id, m.card.backbone, m.sample_rate, len(m.classes), m.author, m.created_at]
        for m in models
    ]
    print_table(["model", "backbone", "rate", "classes", "by", "registered"], rows)


@app.command()
@with_backend
def register(
    backend: Backend,
    bundle: Annotated[
        Path | None, typer.Argument(help="From `slgpn train`. By default this release's own.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="By default the one in the bundle.")] = None,
    catalog: Annotated[
        str | None, typer.Option(help="Also start this catalog from its classes.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check a bundle and store it as the next version of its name."""
    from slgpn.diagnosis.bundle import shipped_bundle

    model = backend.models.register(bundle.read_bytes() if bundle else shipped_bundle(), name=name)
    if catalog is not None:
        backend.catalogs.put(catalog, model=model.id, with_classes=True)
    if as_json:
        return print_json(model)
    print_line(f"Registered {model.id}.")
    print_line(
        f"The catalog {catalog} has its {len(model.classes)} classes."
        if catalog
        else f"To use it: `slgpn catalogs create NAME --model {model.id} --with-classes`, or "
        f"`slgpn catalogs promote NAME {model.id}`."
    )
