"""`slgpn reproduce`: rerun a paper's tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

import typer

from slgpn.cli.output import JsonFlag, print_json, print_table, progress
from slgpn.cli.train import BackboneName, DeviceOption, SeedOption, require_torch
from slgpn.errors import InvalidInput

if TYPE_CHECKING:
    from slgpn.evaluation.manifest import Entry
    from slgpn.training.papers.study import Results, Row, Score, Size, Table

app = typer.Typer(no_args_is_help=True, help="Rerun a paper's tables beside its published figures.")

FETCHED_CWRU = Path("cwru", "manifest.csv")

Quick: TypeAlias = Annotated[
    bool, typer.Option("--quick", help="One seed and a third of the episodes: a few minutes.")
]
Full: TypeAlias = Annotated[
    bool, typer.Option("--full", help="Every method in every cell, with ten seeds: hours.")
]
Methods: TypeAlias = Annotated[
    list[str] | None, typer.Option("--method", help="Run only this method. May be repeated.")
]
Runs: TypeAlias = Annotated[
    Path | None, typer.Option(help="Where finished runs are kept. Default: the user's cache.")
]
Fresh: TypeAlias = Annotated[bool, typer.Option("--fresh", help="Repeat the finished runs too.")]


@app.command("sl-gpn")
def sl_gpn(
    manifest: Annotated[
        Path, typer.Argument(help="The CWRU manifest, as `slgpn datasets fetch cwru` writes it.")
    ] = FETCHED_CWRU,
    backbone: Annotated[
        BackboneName | None, typer.Option(help="Run every method on this backbone alone.")
    ] = None,
    methods: Methods = None,
    quick: Quick = False,
    full: Full = False,
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
    runs: Runs = None,
    fresh: Fresh = False,
    as_json: JsonFlag = False,
) -> None:
    """Wrong labels, shots and load transfers, with ablations and six other methods."""
    size = _size(quick, full)
    if manifest == FETCHED_CWRU and not manifest.exists():
        raise InvalidInput(
            f"There is no {manifest}. Run `slgpn datasets fetch cwru` first, or name a manifest."
        )
    require_torch()
    from slgpn.evaluation.manifest import read_manifest
    from slgpn.training.papers import sl_gpn as paper

    entries = read_manifest(manifest)
    rows = paper.rows(size, backbone)
    _show(_run(paper.TABLES, rows, entries, methods, seed, device, runs, fresh), as_json)


@app.command()
def isspn(
    manifest: Annotated[
        Path, typer.Argument(help="Every class at several speeds, each speed a `condition`.")
    ],
    labels: Annotated[
        list[str] | None,
        typer.Option(
            "--label",
            help="A class of the experiment across speeds. Default: normal, inner_8 and outer_8.",
        ),
    ] = None,
    methods: Methods = None,
    quick: Quick = False,
    full: Full = False,
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
    runs: Runs = None,
    fresh: Fresh = False,
    as_json: JsonFlag = False,
) -> None:
    """Three classes across speeds and all classes at one, against CNN, DaNN and ProtoNet."""
    size = _size(quick, full)
    require_torch()
    from slgpn.evaluation.manifest import read_manifest
    from slgpn.training.papers import isspn as paper

    entries = read_manifest(manifest)
    tables = paper.tables(entries, labels or ("normal", "inner_8", "outer_8"))
    rows = paper.rows(size, *tables)
    _show(_run(tables, rows, entries, methods, seed, device, runs, fresh), as_json)


def _size(quick: bool, full: bool) -> "Size":
    if quick and full:
        raise typer.BadParameter("Give --quick or --full, not both.")
    return "quick" if quick else "full" if full else "standard"


def _run(
    tables: Sequence["Table"],
    rows: Sequence["Row"],
    entries: Sequence["Entry"],
    methods: Sequence[str] | None,
    seed: int,
    device: Literal["auto", "cpu", "cuda"],
    runs: Path | None,
    fresh: bool,
) -> "Results":
    from platformdirs import user_cache_path

    from slgpn.training.devices import choose_device
    from slgpn.training.papers.study import run_study, select

    with progress("Running") as report:
        return run_study(
            tables,
            select(rows, methods or ()),
            entries,
            folder=runs or user_cache_path("slgpn") / "runs",
            device=choose_device(device),
            first_seed=seed,
            fresh=fresh,
            report=report,
        )


def _show(results: "Results", as_json: bool) -> None:
    if as_json:
        print_json(results)
        return
    for table in results.tables:
        lines: list[list[object]] = []
        for row in table.rows:
            n_seeds = max(len(score.runs) for score in row.scores.values())
            scores = (_percent(row.scores.get(column)) for column in table.columns)
            lines.append([row.method, row.backbone, row.episodes, n_seeds, *scores])
        for method, figures in table.published.items():
            published = (figure and f"{figure:.2f}" for figure in figures.values())
            lines.append([f"{method}, published", None, None, None, *published])
        headers = ["method", "backbone", "episodes", "seeds", *table.columns]
        print_table(headers, lines, title=table.title)
    print(f"Accuracy in %, with its standard deviation over the seeds, from {results.runs} runs.")
    if results.resumed:
        print(f"{results.resumed} of them had finished earlier; --fresh repeats those.")


def _percent(score: "Score | None") -> str | None:
    if score is None:
        return None
    return f"{score.mean:.2f}" if score.std is None else f"{score.mean:.2f} ± {score.std:.2f}"
