"""`slgpn diagnose`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slgpn.cli.options import Backend, with_backend
from slgpn.cli.output import JsonFlag, print_json, print_line, print_table, progress
from slgpn.cli.recordings import Reader, files_in, is_full, with_reader
from slgpn.errors import KINDS, InvalidInput, SlgpnError

if TYPE_CHECKING:
    from slgpn.diagnosis.answer import Diagnosis
    from slgpn.records.submission import Submission


@with_backend
@with_reader
def diagnose(
    backend: Backend,
    reader: Reader,
    files: Annotated[list[Path], typer.Argument(help="Recordings, or folders of them.")],
    catalog: Annotated[
        str | None, typer.Option(help="By default the asset's, else default.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw one recording and its evidence to a PNG, SVG or PDF.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Diagnose recordings. A file that cannot be read is named, and the rest go on."""
    paths, reader = files_in(files), reader.on(backend)
    if len(paths) > 1 and (plot or reader.timestamp):
        raise InvalidInput("--plot and --timestamp go with one file.")
    results: list[tuple[Path, Diagnosis]] = []
    errors: list[tuple[Path, SlgpnError]] = []
    chunk: dict[int, Submission] = {}
    with progress("Diagnosing", quiet=len(paths) < 50) as report:
        for position, path in enumerate(paths):
            try:
                chunk[position] = item = reader.read(path)
            except SlgpnError as error:
                if len(paths) == 1:
                    raise
                errors.append((path, error))
            if chunk and (position == len(paths) - 1 or is_full([*chunk.values()])):
                answers = backend.diagnose_batch(
                    [*chunk.values()], catalog=catalog, spectrum=bool(plot)
                )
                for file, answer in zip([paths[p] for p in chunk], answers, strict=True):
                    # In a batch, a refusal comes as a result.
                    if answer.reason and answer.reason.code in KINDS:
                        errors.append((file, KINDS[answer.reason.code](answer.reason.message)))
                    else:
                        results.append((file, answer))
                chunk = {}
            report(position + 1, len(paths), "")
    if plot:
        from slgpn.signals.plot import draw

        path, answer = results[0]
        draw(item.recording, answer.evidence, plot, title=f"{path.name}: {_verdict(answer)}")
    if as_json:
        failed = [{"file": str(path), "code": e.code, "detail": str(e)} for path, e in errors]
        print_json({"results": [{"file": str(p), **vars(a)} for p, a in results], "errors": failed})
    elif results:
        _show(results)
    for path, failure in errors:
        print_line(f"Error: {path}: {failure}", file=sys.stderr)
    if errors:
        raise typer.Exit(1)


def _verdict(answer: "Diagnosis") -> str:
    return answer.fault_class or answer.status.replace("_", " ")


def _show(results: list[tuple[Path, "Diagnosis"]]) -> None:
    print_table(
        ["file", "condition", "class", "confidence", "nearest", "evidence", "rms", "kurtosis"],
        [
            [
                path,
                a.condition,
                _verdict(a),
                f"{a.confidence:.3f}",
                a.nearest_class,
                a.evidence and a.evidence.location,
                a.rms,
                a.kurtosis,
            ]
            for path, a in results
        ],
    )
    for path, answer in results:
        limits = answer.evidence.findings if answer.evidence else ()
        for finding in dict.fromkeys([answer.reason, *answer.quality, *limits]):
            if finding:
                print_line(f"{path.name}: {finding.message}")
