"""`slgpn evaluate`: will this work on my machines?"""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slgpn.cli.options import DataDir
from slgpn.cli.output import JsonFlag, print_json, print_line, print_table, progress
from slgpn.cli.train import SeedOption
from slgpn.errors import InvalidInput

if TYPE_CHECKING:
    from slgpn.diagnosis.model import Model
    from slgpn.evaluation.report.figures import Figure
    from slgpn.evaluation.report.results import Evaluation

MAX_SEGMENT_S = 86_400
MAX_LISTED = 20


def evaluate(
    manifest: Annotated[Path, typer.Argument(help="A CSV file of labelled recordings.")],
    bundle: Annotated[
        Path | None, typer.Option(help="From `slgpn train`. By default this release's own.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME:VERSION", help="A model in the local registry.")
    ] = None,
    out: Annotated[
        Path, typer.Option(help="The HTML report. It replaces an earlier report only.")
    ] = Path("evaluation.html"),
    segment: Annotated[
        float | None,
        typer.Option(help="Seconds to diagnose at a time. Default: 0.5, or 60 under 100 rpm."),
    ] = None,
    seed: SeedOption = 0,
    data_dir: DataDir = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure a model on your own labelled recordings, and write a report."""
    from slgpn.evaluation.manifest import read_manifest
    from slgpn.evaluation.report import evaluation, page
    from slgpn.storage import check_writable, write_whole

    if bundle is not None and model is not None:
        raise InvalidInput("Give --bundle or --model, not both.", field="model")
    if segment is not None and not 0 < segment <= MAX_SEGMENT_S:
        raise InvalidInput(f"--segment is in seconds, above 0 and up to {MAX_SEGMENT_S}.")
    page.check_replaceable(out)
    subject = _load(bundle, model, data_dir)
    with progress("Reading") as report:
        entries = read_manifest(manifest, report=report)
    check_writable(out)
    with progress("Evaluating:") as report:
        found = evaluation.evaluate(entries, subject, seed=seed, segment_s=segment, report=report)
    page.check_replaceable(out)
    name = Path(*manifest.resolve().parts[-2:]).as_posix()
    write_whole(out, page.render(found, name).encode(errors="replace"))
    for warning in found.warnings:
        print_line(f"Warning: {warning}", file=sys.stderr)
    if as_json:
        return print_json({"report": str(out), **vars(found)})
    _show(found)
    print_line(f"Wrote {out}.")


def _load(bundle: Path | None, reference: str | None, data_dir: Path | None) -> "Model":
    from slgpn.diagnosis.model import Model

    if reference is None:
        return Model.load(bundle)
    from slgpn.registry.model_store import find_model
    from slgpn.registry.registry import Registry
    from slgpn.settings import Settings

    with (
        closing(Registry.open(Settings.load(data_dir=data_dir))) as registry,
        registry.store.database.read() as connection,
    ):
        return registry.store.models.load(connection, find_model(connection, reference))


def _show(found: "Evaluation") -> None:
    from slgpn.evaluation.report.tables import tables

    for table in tables(found.protocols):
        rows = []
        for result in table.results:
            rows.append([result.title, *(_cell(result.model.get(n)) for n in table.columns)])
            if plain := result.baseline:
                rows.append(["  baseline", *(_cell(plain.get(n), False) for n in table.columns)])
        print_table(["", *table.columns.values()], rows, title=f"{table.title}, in percent")
    for skip in found.skipped:
        print_line(f"Skipped: {skip.title}. {skip.reason}")
    for kind, listed in (("Left out", found.left_out), ("Doubted", found.likely_wrong_labels)):
        for each in listed[:MAX_LISTED]:
            print_line(f"{kind}: row {each.row} ({each.path}). {each.finding.message}")
        if len(listed) > MAX_LISTED:
            print_line(f"{kind}: {len(listed) - MAX_LISTED} more rows.")
    print()
    print_line(f"Will it work? {found.verdict.text}")


def _cell(figure: "Figure | None", counts: bool = True) -> str | None:
    if figure is None:
        return None
    shown = counts and figure.count is not None
    return f"{figure.percent:.1f}" + (f" ({figure.count}/{figure.total})" if shown else "")
