"""A grid of seeded runs that can be interrupted, and the tables that it gives."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean, stdev
from typing import Literal, TypeAlias

import torch

from slgpn import __version__
from slgpn.errors import InvalidInput
from slgpn.evaluation.manifest import Entry
from slgpn.signals.arrays import Indices
from slgpn.storage import check_writable, write_whole
from slgpn.training.loop import Report
from slgpn.training.papers.trials import Learner, SpectralBaseline, Trial

Cell: TypeAlias = Callable[[Sequence[Entry], int], Trial]
Predictor: TypeAlias = Callable[[Trial, int, torch.device], Indices]
"""Both are frozen dataclasses: what they print names a run's stored result."""

Size: TypeAlias = Literal["quick", "standard", "full"]

MEAN = "mean"
QUICK_DIVISOR = 3


@dataclass(frozen=True)
class Table:
    title: str
    cells: Mapping[str, Cell]
    published: Mapping[str, Sequence[float | None]] = field(default_factory=dict)
    """By method, a percentage for each column."""
    with_mean: bool = False


@dataclass(frozen=True)
class Row:
    method: str
    backbone: str | None
    predict: Predictor
    episodes: int
    n_seeds: int
    cells: frozenset[Cell] | None = None
    """Those that it runs, if not all."""


@dataclass(frozen=True)
class Score:
    """Accuracy in percent. `std` is over the seeds."""

    mean: float
    std: float | None
    runs: list[float]


@dataclass(frozen=True)
class RowResult:
    method: str
    backbone: str | None
    episodes: int
    scores: dict[str, Score]


@dataclass(frozen=True)
class TableResult:
    title: str
    columns: list[str]
    rows: list[RowResult]
    published: dict[str, dict[str, float | None]]


@dataclass(frozen=True)
class Results:
    tables: list[TableResult]
    first_seed: int
    runs: int
    resumed: int
    """How many of the runs were read back, having finished earlier."""


def learner_row(
    method: str, learner: Learner, size: Size, n_seeds: int, cells: frozenset[Cell] | None
) -> Row:
    """A quick study has one seed and a third of the episodes."""
    if size == "quick":
        recipe = replace(learner.recipe, episodes=learner.recipe.episodes // QUICK_DIVISOR)
        learner, n_seeds = replace(learner, recipe=recipe), 1
    return Row(method, learner.backbone.name, learner, learner.recipe.episodes, n_seeds, cells)


def baseline_row(size: Size, n_seeds: int, cells: frozenset[Cell] | None = None) -> Row:
    return Row("baseline", None, SpectralBaseline(), 0, 1 if size == "quick" else n_seeds, cells)


def select(rows: Sequence[Row], methods: Sequence[str]) -> list[Row]:
    """The rows of `methods`, or all if none is named."""
    known = {row.method.casefold(): row.method for row in rows}
    wanted = {method.casefold() for method in methods}
    if unknown := sorted(wanted - known.keys()):
        raise InvalidInput(
            f"There is no method {unknown[0]!r}. Choose from {', '.join(known.values())}.",
            field="method",
        )
    return [row for row in rows if not wanted or row.method.casefold() in wanted]


def run_study(
    tables: Sequence[Table],
    rows: Sequence[Row],
    entries: Sequence[Entry],
    *,
    folder: Path,
    device: torch.device,
    first_seed: int = 0,
    fresh: bool = False,
    report: Report | None = None,
) -> Results:
    """Run what `folder` does not yet hold, or with `fresh` everything.

    Each finished run leaves a file there, named by its data, settings and seed.
    """
    data = [(entry.recording.fingerprint, entry.label, entry.condition) for entry in entries]
    names = {cell: name for table in tables for name, cell in table.cells.items()}
    for cell in names:  # A missing recording should not come to light after an hour.
        cell(entries, first_seed)
    jobs = [
        (row, cell, first_seed + offset)
        for row in rows
        for cell in names
        if row.cells is None or cell in row.cells
        for offset in range(row.n_seeds)
    ]
    accuracies: dict[tuple[Row, Cell], list[float]] = {}
    resumed = 0
    for done, (row, cell, seed) in enumerate(jobs):
        if report:
            report(done, len(jobs), f"{row.method}, {names[cell]}, seed {seed}")
        key = repr((__version__, device.type, data, row.predict, cell, seed))
        path = folder / hashlib.sha256(key.encode()).hexdigest()[:32]
        accuracy = None if fresh else _stored(path)
        resumed += accuracy is not None
        if accuracy is None:
            check_writable(path)
            trial = cell(entries, seed)
            right = row.predict(trial, seed, device) == trial.test.labels
            accuracy = 100 * int(right.sum()) / len(right)
            write_whole(path, repr(accuracy).encode())
        accuracies.setdefault((row, cell), []).append(accuracy)
    results = [_tabulate(table, rows, accuracies) for table in tables]
    return Results(results, first_seed, len(jobs), resumed)


def _stored(path: Path) -> float | None:
    try:
        return float(path.read_text())
    except (OSError, ValueError):
        return None


def _tabulate(
    table: Table, rows: Sequence[Row], accuracies: Mapping[tuple[Row, Cell], list[float]]
) -> TableResult:
    results = []
    for row in rows:
        runs = {
            name: accuracies[row, cell]
            for name, cell in table.cells.items()
            if (row, cell) in accuracies
        }
        if table.with_mean and len(runs) == len(table.cells):
            runs[MEAN] = [fmean(seed) for seed in zip(*runs.values(), strict=True)]
        if runs:
            scores = {name: _score(values) for name, values in runs.items()}
            results.append(RowResult(row.method, row.backbone, row.episodes, scores))
    columns = [*table.cells, MEAN] if table.with_mean else list(table.cells)
    published = {
        method: dict(zip(columns, figures, strict=True))
        for method, figures in table.published.items()
    }
    return TableResult(table.title, columns, results, published)


def _score(runs: list[float]) -> Score:
    return Score(fmean(runs), stdev(runs) if len(runs) > 1 else None, runs)
