"""An asset's history as CSV, safe to open in a spreadsheet."""

from collections.abc import Callable, Iterator
from datetime import datetime

from slgpn.records.assets import HistoryPage, StoredReading

COLUMNS = (
    "id",
    "asset",
    "state",
    "condition",
    "status",
    "fault_class",
    "nearest_class",
    "confidence",
    "novelty",
    "rpm",
    "rms",
    "peak",
    "crest_factor",
    "kurtosis",
    "model",
    "catalog",
    "revision",
)


def history_csv(page_before: Callable[[datetime | None], HistoryPage]) -> Iterator[str]:
    """Text a page at a time, so that a long history is never held whole."""
    from slgpn.signals.files.sheets import csv_line

    yield csv_line(["timestamp", *COLUMNS, "location", "reason"])
    before = None
    while True:
        page = page_before(before)
        yield "".join(csv_line(_cells(reading)) for reading in page.diagnoses)
        if (before := page.next) is None:
            return


def _cells(reading: StoredReading) -> list[str | float | None]:
    return [
        reading.timestamp.isoformat(),
        *(getattr(reading, column) for column in COLUMNS),
        reading.evidence.location if reading.evidence else None,
        reading.reason.code if reading.reason else None,
    ]
