"""An evaluation as one HTML file that loads nothing and runs nothing."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from slgpn import __version__
from slgpn.errors import Conflict
from slgpn.evaluation.report import verdict
from slgpn.evaluation.report.results import Evaluation
from slgpn.evaluation.report.tables import tables

OPENING = "<!doctype html>\n<!-- slgpn evaluation report -->\n"
DETAILED = ("same_condition", "all_conditions", "other_condition", "other_bearing")
"""The protocols whose confusion matrix and reliability are drawn."""


def render(evaluation: Evaluation, manifest: str) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["fitted"] = _fitted
    return OPENING + environment.get_template("report.html").render(
        vars(evaluation),
        manifest=manifest,
        version=__version__,
        made=datetime.now(UTC),
        tables=tables(evaluation.protocols),
        detailed=[result for result in evaluation.protocols if result.name in DETAILED],
        numbers={each.label: n for n, each in enumerate(evaluation.classes, start=1)},
        limits=verdict,
    )


def check_replaceable(path: Path) -> None:
    """Only an earlier report is ever written over."""
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(OPENING)) != OPENING.encode():
                raise Conflict(
                    f"{path} exists and is not an evaluation report. Give --out another name.",
                    field="out",
                )


def _fitted(points: Sequence[tuple[float, float]]) -> list[list[float]]:
    """The points within a square from 0 to 100, each axis stretched to fill it."""
    table = np.array(points)
    span = np.ptp(table, axis=0)
    centred = (table - table.min(axis=0) - span / 2) / np.where(span > 0, span, 1)
    fitted: list[list[float]] = (50 + 100 * centred).round(1).tolist()
    return fitted
