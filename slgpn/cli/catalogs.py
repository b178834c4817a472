"""`slgpn catalogs`: whole catalogs, their history and their files."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slgpn.cli.options import Backend, DryRun, Note, with_backend
from slgpn.cli.output import JsonFlag, print_json, print_line, print_table
from slgpn.errors import Conflict, InvalidInput

if TYPE_CHECKING:
    from slgpn.records.catalogs import CatalogInfo

app = typer.Typer(help="Manage catalogs, their classes and their samples.", no_args_is_help=True)


def show_catalog(info: "CatalogInfo", as_json: bool) -> None:
    if as_json:
        return print_json(info)
    rate = f"{info.sample_rate:g} Hz" if info.sample_rate else "no rate yet"
    print_line(
        f"{info.name}: revision {info.revision}, model {info.model}, {rate}. {info.description}"
    )
    if info.classes:
        rows = [list(vars(entry).values()) for entry in info.classes]
        print_table(["class", "code", "healthy", "samples", "bundled", "suspect"], rows)
    for warning in info.warnings:
        print_line(f"Warning: {warning}")


@app.command("list")
@with_backend
def list_catalogs(backend: Backend, as_json: JsonFlag = False) -> None:
    """List the catalogs."""
    catalogs = backend.catalogs.all()
    if as_json:
        return print_json({"catalogs": catalogs})
    rows = [[c.name, c.revision, c.model, c.sample_rate, len(c.classes)] for c in catalogs]
    print_table(["catalog", "revision", "model", "rate", "classes"], rows)


@app.command()
@with_backend
def show(backend: Backend, name: str, as_json: JsonFlag = False) -> None:
    """Show a catalog's classes."""
    show_catalog(backend.catalogs.get(name), as_json)


@app.command()
@with_backend
def create(
    backend: Backend,
    name: str,
    description: str | None = None,
    sample_rate: Annotated[
        float | None, typer.Option(help="Else the first enrolment sets it.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="By default the bundled one.")] = None,
    with_classes: Annotated[
        bool, typer.Option("--with-classes", help="Start with the model's training classes.")
    ] = False,
    note: Note = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a catalog, or change its description."""
    info = backend.catalogs.put(
        name,
        description=description,
        sample_rate=sample_rate,
        model=model,
        with_classes=with_classes,
        note=note,
    )
    show_catalog(info, as_json)


@app.command()
@with_backend
def rename(
    backend: Backend, name: str, new_name: str, note: Note = None, as_json: JsonFlag = False
) -> None:
    """Rename a catalog. Its assets follow it."""
    show_catalog(backend.catalogs.rename(name, new_name, note=note), as_json)


@app.command()
@with_backend
def remove(
    backend: Backend,
    name: str,
    purge: Annotated[
        bool, typer.Option("--purge", help="Also delete its history and samples.")
    ] = False,
    note: Note = None,
) -> None:
    """Remove a catalog. A rollback brings it back, unless it was purged."""
    backend.catalogs.remove(name, purge=purge, note=note)
    print_line(f"Removed {name}.")


@app.command()
@with_backend
def revisions(
    backend: Backend,
    name: str,
    limit: Annotated[int, typer.Option(min=1)] = 100,
    as_json: JsonFlag = False,
) -> None:
    """Show who changed what, when and why."""
    found = backend.catalogs.revisions(name, limit=limit)
    if as_json:
        return print_json({"revisions": found})
    rows = [[r.revision, r.created_at, r.author, r.summary, r.note] for r in found]
    print_table(["revision", "when", "who", "what", "why"], rows)


@app.command()
@with_backend
def rollback(
    backend: Backend, name: str, revision: int, note: Note = None, as_json: JsonFlag = False
) -> None:
    """Go back to a revision, model included, as a new revision."""
    result = backend.catalogs.rollback(name, revision, note=note)
    if as_json:
        return print_json(result)
    print_line(f"Revision {result.revision} of {name} is as {revision} was, on {result.model}.")
    print_line(
        f"Dropped {len(result.dropped_samples)} samples. "
        f"Dropped classes: {', '.join(result.dropped_classes) or 'none'}."
    )


@app.command()
@with_backend
def promote(
    backend: Backend,
    name: str,
    model: str,
    dry_run: DryRun = False,
    force: Annotated[
        bool, typer.Option("--force", help="Also if it is worse or drops a class.")
    ] = False,
    note: Note = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare another model on the catalog's own samples, and move to it."""
    result = backend.models.promote(name, model, dry_run=dry_run, force=force, note=note)
    if as_json:
        return print_json(result)
    rows = [list(vars(score).values()) for score in (result.current, result.candidate)]
    print_table(["model", "held out", "right", "misled"], rows)
    for objection in result.objections + result.warnings:
        print_line(f"Warning: {objection}")
    print_line(
        f"{name} is on {result.candidate.model}, revision {result.revision}."
        if result.promoted
        else "Nothing was changed."
    )


@app.command()
@with_backend
def export(
    backend: Backend, name: str, out: Annotated[Path, typer.Option(help="A new file.")]
) -> None:
    """Write a catalog, with its model and recordings, to one file for another site."""
    from slgpn.storage import staged

    if out.exists():
        raise Conflict(f"{out} exists. Choose another name.")
    with staged(out) as draft, draft.open("wb") as file:
        backend.catalogs.export(name, file)
    print_line(f"Wrote {out}.")


@app.command("import")
@with_backend
def import_catalog(
    backend: Backend,
    file: Path,
    name: Annotated[str | None, typer.Option(help="By default the one that it had.")] = None,
    note: Note = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a catalog from an exported one."""
    with file.open("rb") as content:
        show_catalog(backend.catalogs.import_(content, name=name, note=note), as_json)


@app.command()
@with_backend
def manifest(
    backend: Backend,
    name: str,
    out: Annotated[Path, typer.Option(help="A new folder.")],
    suspect_too: Annotated[
        bool, typer.Option("--suspect-too", help="Keep doubted labels in.")
    ] = False,
) -> None:
    """Write a catalog's samples as files with a manifest, to train or evaluate on."""
    from slgpn.evaluation.manifest import write_manifest
    from slgpn.registry.archive import open_archive

    with tempfile.TemporaryFile() as file:
        backend.catalogs.export(name, file)
        with open_archive(file) as archive:
            members = [member for entry in archive.index.classes for member in entry.samples]
            if not members:
                raise InvalidInput(
                    f"{name} has no enrolled samples. A bundle's classes hold no recordings."
                )
            path = write_manifest(archive.entries(suspect_too=suspect_too), out)
    left_out = 0 if suspect_too else sum(member.suspect for member in members)
    print_line(
        f"Wrote {path} with {len(members) - left_out} samples, leaving out {left_out} suspect ones."
    )
