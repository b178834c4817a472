"""A manifest: a CSV file with one labelled recording a row."""

import csv
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from slgpn.diagnosis.classes import clean_label, label_key
from slgpn.errors import SlgpnError
from slgpn.signals.bearing import Bearing
from slgpn.signals.files import read
from slgpn.signals.recording import Recording

ORDERS = ("bpfo", "bpfi", "bsf", "ftf")


@dataclass(frozen=True)
class Entry:
    row: int
    """The line in the manifest, counted from 1."""
    path: str
    label: str
    recording: Recording
    condition: str | None = None
    bearing_id: str | None = None
    healthy: bool | None = None
    """Whether the class raises no alarm, where the manifest says."""


def read_manifest(path: str | PathLike[str]) -> list[Entry]:
    """Read every recording that the manifest lists."""
    manifest, entries, labels = Path(path), [], dict[str, str]()
    for line, row in enumerate(csv.DictReader(manifest.read_text().splitlines()), start=2):
        cells = {key: value for key, value in row.items() if value}
        try:
            recording = read(
                manifest.parent / cells["path"],
                sample_rate=float(cells["sample_rate"]) if "sample_rate" in cells else None,
                channel=cells.get("channel"),
                rpm=float(cells["rpm"]) if "rpm" in cells else None,
                bearing=Bearing(*(float(cells[key]) for key in ORDERS)) if "ftf" in cells else None,
            )
            label = labels.setdefault(label_key(cells["label"]), clean_label(cells["label"]))
        except SlgpnError as error:
            raise type(error)(f"{manifest.name}, row {line}: {error}", field=error.field) from error
        entries.append(
            Entry(
                line,
                cells["path"],
                label,
                recording,
                cells.get("condition"),
                cells.get("bearing_id"),
            )
        )
    return entries
