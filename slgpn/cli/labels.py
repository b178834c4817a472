"""`slgpn catalogs`: single samples and classes."""

from typing import TYPE_CHECKING, Annotated

import typer

from slgpn.cli.catalogs import show_catalog
from slgpn.cli.options import Backend, Note, with_backend
from slgpn.cli.output import JsonFlag, print_json, print_table

if TYPE_CHECKING:
    from slgpn.records.catalogs import SampleInfo

app = typer.Typer()

PAGE_SAMPLES = 10_000


@app.command()
@with_backend
def samples(
    backend: Backend,
    name: str,
    label: Annotated[str | None, typer.Option(help="Only this class.")] = None,
    suspect: Annotated[bool, typer.Option("--suspect", help="Only doubted labels.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List a catalog's samples."""
    found: list[SampleInfo] = []
    while page := backend.labels.samples(
        name, label=label, suspect=suspect or None, offset=len(found), limit=PAGE_SAMPLES
    ).samples:
        found += page
    if as_json:
        return print_json({"samples": found, "total": len(found)})
    rows = [
        [s.id, s.label, s.suspect, s.suggested_label, s.confirmed, s.duration, s.rpm, s.source]
        for s in found
    ]
    print_table(["id", "class", "suspect", "fits", "confirmed", "seconds", "rpm", "source"], rows)


@app.command()
@with_backend
def relabel(
    backend: Backend,
    name: str,
    sample_id: str,
    label: str,
    note: Note = None,
    as_json: JsonFlag = False,
) -> None:
    """Move a sample to another class."""
    show_catalog(backend.labels.change_sample(name, sample_id, label=label, note=note), as_json)


@app.command()
@with_backend
def confirm(
    backend: Backend, name: str, sample_id: str, note: Note = None, as_json: JsonFlag = False
) -> None:
    """Say that a suspect sample's label is right."""
    show_catalog(backend.labels.change_sample(name, sample_id, confirmed=True, note=note), as_json)


@app.command()
@with_backend
def remove_sample(
    backend: Backend, name: str, sample_id: str, note: Note = None, as_json: JsonFlag = False
) -> None:
    """Remove a sample. A class goes with its last one."""
    show_catalog(backend.labels.remove_sample(name, sample_id, note=note), as_json)


@app.command()
@with_backend
def change_class(
    backend: Backend,
    name: str,
    label: str,
    new_label: Annotated[str | None, typer.Option("--rename", help="Its new label.")] = None,
    healthy: Annotated[bool | None, typer.Option("--healthy/--faulty")] = None,
    note: Note = None,
    as_json: JsonFlag = False,
) -> None:
    """Rename a class, or say whether it is healthy. It keeps its code."""
    info = backend.labels.change_class(name, label, new_label=new_label, healthy=healthy, note=note)
    show_catalog(info, as_json)


@app.command()
@with_backend
def remove_class(
    backend: Backend, name: str, label: str, note: Note = None, as_json: JsonFlag = False
) -> None:
    """Remove a class with its samples."""
    show_catalog(backend.labels.remove_class(name, label, note=note), as_json)
