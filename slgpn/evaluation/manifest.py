"""A manifest: a CSV file with one labelled recording a row."""

from dataclasses import dataclass

from slgpn.signals.recording import Recording


@dataclass(frozen=True)
class Entry:
    row: int
    """The line in the manifest, counted from 1."""
    path: str
    label: str
    recording: Recording
    condition: str | None = None
    bearing_id: str | None = None
