"""`slgpn enroll` and `slgpn refine`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from slgpn.cli.options import Backend, DryRun, Note, with_backend
from slgpn.cli.output import JsonFlag, print_json, print_line, progress
from slgpn.cli.recordings import Reader, files_in, is_full, with_reader
from slgpn.errors import InvalidInput, SlgpnError

if TYPE_CHECKING:
    from slgpn.records.catalogs import Enrolment
    from slgpn.records.submission import Submission

Files: TypeAlias = Annotated[
    list[Path] | None, typer.Argument(help="Recordings, or folders of them.")
]
CatalogName: TypeAlias = Annotated[str | None, typer.Option(help="Required without --asset.")]
Kept: TypeAlias = Annotated[
    list[int] | None, typer.Option("--diagnosis-id", help="Use the recording kept behind this.")
]


@with_backend
@with_reader
def enroll(
    backend: Backend,
    reader: Reader,
    files: Files = None,
    catalog: CatalogName = None,
    label: Annotated[str | None, typer.Option(help="The class of all the files.")] = None,
    manifest: Annotated[Path | None, typer.Option(help="A CSV of files and labels.")] = None,
    kept: Kept = None,
    healthy: Annotated[
        bool | None,
        typer.Option("--healthy/--faulty", help="By default healthy for normal and healthy."),
    ] = None,
    confirmed: Annotated[
        bool, typer.Option("--confirmed", help="Never mark them suspect.")
    ] = False,
    dry_run: DryRun = False,
    note: Note = None,
    as_json: JsonFlag = False,
) -> None:
    """Add labelled recordings to a catalog, which is made if need be."""
    if manifest is not None:
        stated = any(
            value is not None for value in (*reader.options.values(), reader.asset, healthy)
        )
        if catalog is None or files or label or kept or stated:
            raise InvalidInput(
                "--manifest goes with --catalog. It gives the files, labels and rates itself."
            )
        results = _enroll_manifest(backend, manifest, catalog, confirmed, dry_run, note)
    elif label is None:
        raise InvalidInput("Give --label with files, or --manifest.")
    else:
        results = [
            backend.enroll(
                label,
                _read(backend, reader, files, kept),
                catalog=catalog,
                diagnosis_ids=kept or (),
                healthy=healthy,
                confirmed=confirmed,
                dry_run=dry_run,
                note=note,
            )
        ]
    if as_json:
        print_json({"results": results} if manifest else results[0])
        return
    for result in results:
        verb = "Would enrol" if dry_run else "Enrolled"
        print_line(
            f"{verb} {len(result.samples)} as {result.label} (code {result.class_code}) in "
            f"{result.catalog}, revision {result.revision}."
        )
    if (
        manifest and not dry_run
    ):  # The marks are revised as classes arrive: only the last ones hold.
        doubts = backend.labels.samples(results[-1].catalog, suspect=True).samples
        marks = [(f"{s.id} ({s.source})", s.reason) for s in doubts]
    else:
        marks = [(s.id, s.reason) for result in results for s in result.samples]
    for name, reason in marks:
        if reason:
            print_line(f"Suspect: sample {name}. {reason.message}")
    for warning in results[-1].warnings:
        print_line(f"Warning: {warning}")


@with_backend
@with_reader
def refine(
    backend: Backend,
    reader: Reader,
    files: Files = None,
    catalog: CatalogName = None,
    kept: Kept = None,
    dry_run: DryRun = False,
    note: Note = None,
    as_json: JsonFlag = False,
) -> None:
    """Purify a catalog's prototypes with unlabelled recordings."""
    recordings = _read(backend, reader, files, kept)
    result = backend.refine(
        recordings, catalog=catalog, diagnosis_ids=kept or (), dry_run=dry_run, note=note
    )
    if as_json:
        print_json(result)
    else:
        verb = "Would add" if dry_run else "Added"
        print_line(
            f"{verb} {result.added} to {result.catalog}, revision {result.revision}; "
            f"{result.kept} are kept."
        )


def _read(
    backend: Backend, reader: Reader, files: list[Path] | None, kept: list[int] | None
) -> list["Submission"]:
    reader = reader.on(backend)
    return [reader.read(path) for path in files_in(files or [])] if files or not kept else []


def _enroll_manifest(
    backend: Backend, manifest: Path, catalog: str, confirmed: bool, dry_run: bool, note: str | None
) -> list["Enrolment"]:
    """Every row is tried before any is stored, so that a bad one leaves the catalog as it was."""
    from slgpn.evaluation.manifest import Entry, read_manifest
    from slgpn.records.submission import Submission

    with progress("Reading") as report:
        entries = read_manifest(manifest, report=report)
    owners: dict[str, Entry] = {}
    for entry in entries:
        if (first := owners.setdefault(entry.recording.fingerprint, entry)).label != entry.label:
            raise InvalidInput(
                f"{manifest.name}: rows {first.row} and {entry.row} give the same recording two "
                "labels. Remove one."
            )
    groups: dict[tuple[str, bool | None], list[Submission]] = defaultdict(list)
    # The slowest rate goes first, since a new catalog takes that of its first enrolment.
    for entry in sorted(entries, key=lambda entry: entry.recording.sample_rate):
        groups[entry.label, entry.healthy].append(Submission(entry.recording, entry.path))
    jobs = [(*key, chunk) for key, items in groups.items() for chunk in _chunks(items)]
    results: list[Enrolment] = []
    for trial in (True,) if dry_run else (True, False):
        results = []
        with progress("Checking" if trial else "Enrolling") as report:
            for label, healthy, chunk in jobs:
                try:
                    results.append(
                        backend.enroll(
                            label,
                            chunk,
                            catalog=catalog,
                            healthy=healthy,
                            confirmed=confirmed,
                            dry_run=trial,
                            note=note,
                        )
                    )
                except SlgpnError as error:
                    raise type(error)(f"{manifest.name}, class {label}: {error}") from error
                report(len(results), len(jobs), label)
    return results


def _chunks(items: list["Submission"]) -> Iterator[list["Submission"]]:
    chunk = []
    for item in items:
        chunk.append(item)
        if is_full(chunk):
            yield chunk
            chunk = []
    if chunk:
        yield chunk
