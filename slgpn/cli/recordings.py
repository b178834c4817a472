"""The options that say how to read recordings from files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import typer

from slgpn.cli.options import Backend, BearingText, bearing_from, given, moment
from slgpn.errors import InvalidInput

if TYPE_CHECKING:
    from slgpn.records.submission import Submission

CHUNK_POINTS, CHUNK_RECORDINGS = 4_000_000, 500
NOT_RECORDINGS = ("manifest.csv", "license", "readme.md", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Reader:
    options: dict[str, Any]
    asset: str | None
    timestamp: datetime | None

    def on(self, backend: Backend) -> Self:
        """With the asset's rate, for files that state none."""
        if self.asset is None or self.options["sample_rate"] is not None:
            return self
        rate = backend.assets.get(self.asset).sample_rate
        return replace(self, options=self.options | {"default_rate": rate})

    def read(self, path: Path) -> "Submission":
        from slgpn.records.submission import Submission
        from slgpn.signals.files import read

        return Submission(read(path, **self.options), path.name, self.asset, self.timestamp)


@contextmanager
def _reader(
    sample_rate: Annotated[
        float | None, typer.Option("--sample-rate", "--rate", help="Hz, unless the file states it.")
    ] = None,
    channel: Annotated[str | None, typer.Option(help="A name, or a number from 1.")] = None,
    unit: Annotated[str | None, typer.Option(help="Such as g or m/s2.")] = None,
    rpm: Annotated[float | None, typer.Option(help="The shaft's steady speed.")] = None,
    angle_channel: Annotated[str | None, typer.Option(help="The shaft's angle in degrees.")] = None,
    tach_channel: Annotated[str | None, typer.Option(help="A tacho's pulses.")] = None,
    pulses_per_rev: Annotated[int | None, typer.Option(help="Of the tacho.")] = None,
    bearing: BearingText = None,
    asset: Annotated[
        str | None, typer.Option(help="The registered asset that recorded it.")
    ] = None,
    timestamp: Annotated[str | None, typer.Option(help="When it began, RFC 3339.")] = None,
) -> Iterator[Reader]:
    options = {
        "sample_rate": sample_rate,
        "channel": channel,
        "unit": unit,
        "rpm": rpm,
        "angle_channel": angle_channel,
        "tach_channel": tach_channel,
        "pulses_per_rev": pulses_per_rev,
        "bearing": bearing_from(bearing),
    }
    yield Reader(options, asset, moment(timestamp))


with_reader = given("reader", _reader)


def files_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the files in it."""
    files = []
    for path in paths:
        inside = sorted(path.iterdir()) if path.is_dir() else None
        files += [path] if inside is None else [file for file in inside if _is_recording(file)]
    if not files:
        raise InvalidInput("Give at least one file, or a folder that holds some.")
    return files


def _is_recording(file: Path) -> bool:
    return (
        file.is_file() and not file.name.startswith(".") and file.name.lower() not in NOT_RECORDINGS
    )


def is_full(chunk: Sequence["Submission"]) -> bool:
    """Whether this is enough for one request."""
    points = sum(len(item.recording.samples) for item in chunk)
    return len(chunk) >= CHUNK_RECORDINGS or points >= CHUNK_POINTS
