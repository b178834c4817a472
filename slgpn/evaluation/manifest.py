"""A manifest: a CSV file with one labelled recording a row."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path

from slgpn.diagnosis.classes import clean_label, label_key
from slgpn.errors import Conflict, InvalidInput, SlgpnError, StorageFull, UnreadableFile
from slgpn.signals.bearing import Bearing
from slgpn.signals.files import npz, read
from slgpn.signals.files.names import quote
from slgpn.signals.files.sheets import Row, csv_line, read_rows
from slgpn.signals.recording import Recording

FILE_NAME = "manifest.csv"
ORDERS = ("bpfo", "bpfi", "bsf", "ftf")
REQUIRED = ("path", "label")
OPTIONAL = (
    *("sample_rate", "channel", "unit", "condition", "bearing_id", "healthy"),
    *("rpm", "angle_channel", "angle_rate", "tach_channel", "pulses_per_rev", *ORDERS),
)
TEXT = (*REQUIRED, "channel", "condition", "bearing_id")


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
    """Whether the class raises no alarm, where any of its rows says."""


def read_manifest(
    path: str | PathLike[str], *, report: Callable[[int, int, str], None] | None = None
) -> list[Entry]:
    """Read every recording that the manifest lists, calling `report(done, total, path)`.

    Labels that differ only in letter case are one class, spelt as in its first row.
    """
    manifest, line = Path(path), None
    entries: list[Entry] = []
    labels: dict[str, str] = {}
    healthy: dict[str, bool] = {}
    try:
        rows = read_rows(manifest.read_bytes(), required=REQUIRED, optional=OPTIONAL, text=TEXT)
        if not rows:
            raise InvalidInput("The manifest lists no recordings. Add a row for each.")
        for row in rows:
            line = row.line
            entry = _entry(row, manifest.parent)
            label = labels.setdefault(label_key(entry.label), entry.label)
            if (
                entry.healthy is not None
                and healthy.setdefault(label, entry.healthy) != entry.healthy
            ):
                raise InvalidInput(
                    f"healthy contradicts an earlier row of {quote(label)}.", field="healthy"
                )
            entries.append(replace(entry, label=label))
            if report:
                report(len(entries), len(rows), entry.path)
    except OSError as error:
        raise UnreadableFile(f"{manifest}: {error.strerror}.", field="manifest") from error
    except SlgpnError as error:
        where = manifest.name if line is None else f"{manifest.name}, row {line}"
        raise type(error)(f"{where}: {error}", field=error.field) from error
    return [replace(entry, healthy=healthy.get(entry.label)) for entry in entries]


def write_manifest(entries: Iterable[Entry], folder: str | PathLike[str]) -> Path:
    """Write each recording as an .npz file in `folder`, and a manifest that lists them.

    The files are numbered, so an entry's `row` and `path` are not kept. Nothing is overwritten.
    """
    manifest, rows = Path(folder, FILE_NAME), []
    if manifest.exists():
        raise Conflict(f"{manifest} exists already. Choose an empty folder.")
    try:
        manifest.parent.mkdir(parents=True, exist_ok=True)
        for number, entry in enumerate(entries, start=1):
            recording = entry.recording
            hint = re.sub("[^A-Za-z0-9]+", "_", entry.label)[:40]
            name = f"{number:05d}-{hint}.npz"
            with manifest.with_name(name).open("xb") as file:
                file.write(npz.to_bytes(recording))
            rows.append(
                {
                    "path": name,
                    "label": entry.label,
                    "healthy": None if entry.healthy is None else str(entry.healthy).lower(),
                    "condition": entry.condition,
                    "bearing_id": entry.bearing_id,
                    "sample_rate": recording.sample_rate,
                    "rpm": recording.rpm,
                    **(asdict(recording.bearing) if recording.bearing else {}),
                }
            )
        manifest.write_bytes(manifest_bytes(rows))
    except FileExistsError as error:
        raise Conflict(f"{error.filename} exists already. Choose an empty folder.") from error
    except OSError as error:
        raise StorageFull(f"{folder} cannot be written to: {error.strerror}.") from error
    return manifest


def manifest_bytes(rows: Sequence[Mapping[str, object]]) -> bytes:
    """A manifest of `rows`, without the optional columns that are empty."""
    used = [name for name in OPTIONAL if any(row.get(name) is not None for row in rows)]
    columns = [*REQUIRED, *used]
    text = csv_line(columns) + "".join(csv_line(map(row.get, columns)) for row in rows)
    # Excel reads UTF-8 only after a byte order mark, which plain ASCII can do without.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _entry(row: Row, folder: Path) -> Entry:
    path, label = row.text("path"), row.text("label")
    if path is None or label is None:
        column = "path" if path is None else "label"
        raise InvalidInput(f"{column} is empty. Fill it in or remove the row.", field=column)
    label, healthy = clean_label(unicodedata.normalize("NFC", label)), row.flag("healthy")
    recording = read(
        folder / path.replace("\\", "/"),
        sample_rate=row.number("sample_rate"),
        channel=row.text("channel"),
        unit=row.text("unit"),
        rpm=row.number("rpm"),
        angle_channel=row.text("angle_channel"),
        angle_rate=row.number("angle_rate"),
        tach_channel=row.text("tach_channel"),
        pulses_per_rev=row.integer("pulses_per_rev"),
        bearing=bearing_of(row),
    )
    return Entry(
        row.line, path, label, recording, row.text("condition"), row.text("bearing_id"), healthy
    )


def bearing_of(row: Row) -> Bearing | None:
    """The bearing in the columns bpfo, bpfi, bsf and ftf: all four or none."""
    orders = {name: value for name in ORDERS if (value := row.number(name)) is not None}
    if orders and len(orders) < len(ORDERS):
        missing = [name for name in ORDERS if name not in orders]
        raise InvalidInput(
            f"The bearing lacks {', '.join(missing)}. Give all four orders or none.",
            field=missing[0],
        )
    return Bearing(**orders) if orders else None
