"""Which figures stand together in a table, on the terminal and on the page alike."""

from collections.abc import Sequence
from typing import NamedTuple

from slgpn.evaluation.report.results import Result
from slgpn.evaluation.report.segments import grouped

HEADINGS = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
    "unanswered": "Unanswered",
    "misled": "Misled",
    "false_alarms": "False alarms",
    "misses": "Misses",
    "caught": "Called unknown",
    "located": "Part named",
    "unresolved": "Among several",
}
ENROLLED = ("accuracy", "macro_f1", "unanswered", "misled", "false_alarms", "misses")
LAYOUT = {
    "enrolled": ("Classes that were enrolled", ENROLLED),
    "left_out": ("Classes that were not enrolled", ("caught", "misled", "misses")),
    "location": (
        "Physical evidence alone",
        ("located", "unresolved", "misled", "false_alarms", "misses"),
    ),
    "model_classes": ("With nothing enrolled", ENROLLED),
}


class Table(NamedTuple):
    kind: str
    title: str
    columns: dict[str, str]
    """The heading of each figure."""
    results: list[Result]


def tables(results: Sequence[Result]) -> list[Table]:
    kinds = grouped(results, _kind)
    return [
        Table(kind, title, {n: HEADINGS[n] for n in names if any(n in r.model for r in some)}, some)
        for kind, (title, names) in LAYOUT.items()
        if (some := kinds.get(kind))
    ]


def _kind(result: Result) -> str:
    if result.name in LAYOUT:
        return result.name
    return "left_out" if "caught" in result.model else "enrolled"
