"""LabVIEW measurement files: text tables in segments, each below a header of its own."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from slgpn.errors import TooLarge, UnreadableFile
from slgpn.signals.arrays import Doubles
from slgpn.signals.files import names, timing
from slgpn.signals.files.channels import (
    NOT_NUMBERS,
    SPECTRUM,
    TIME_AXIS,
    Channel,
    Trace,
    check_channel_count,
    truncated,
)
from slgpn.signals.files.columns import Body, Dialect, clock_seconds
from slgpn.signals.files.text import least_rows

MAX_SEGMENTS = 10_000
MAX_HEADER_BYTES = 2**18
X_COLUMN = "X_Value"


@dataclass(frozen=True)
class _Segment:
    header: dict[str, list[str]]
    """Each line of the header by its first cell. The line of X_Value names the columns."""
    body: Body

    def stated(self, key: str, column: int) -> str:
        cells = self.header.get(key, [])
        return cells[column] if column < len(cells) else ""


def channels(data: bytes, max_points: int) -> list[Channel]:
    segments = list(_segments(data))
    first = segments[0]
    timed = not re.search(rb"\nX_Columns.No", data[:MAX_HEADER_BYTES])
    check_channel_count(first.body.width)

    def problem(column: int, name: str) -> str | None:
        if name in (X_COLUMN, "Comment", ""):
            return TIME_AXIS if name == X_COLUMN else NOT_NUMBERS
        return SPECTRUM if first.stated("X_Dimension", column) == "Frequency" else None

    rows = least_rows(data) - 20 * len(segments)
    return [
        Channel(
            name, rows, partial(_load, segments, index, timed, max_points), problem(index, name)
        )
        for index, name in enumerate(first.header[X_COLUMN])
    ]


def _segments(data: bytes) -> Iterator[_Segment]:
    separator = "," if re.search(rb"Separator,Comma", data[:1024]) else "\t"
    starts = [match.start() + 1 for match in re.finditer(rb"\nChannels[\t,]", data)]
    if len(starts) > MAX_SEGMENTS:
        raise TooLarge(f"The file has over {MAX_SEGMENTS:,} segments. Save it with one header.")
    line = 0
    for previous, (start, end) in zip(
        [0, *starts], pairwise([*starts, len(data)] if starts else [0, 0]), strict=False
    ):
        line += data.count(b"\n", previous, start)
        titles = re.compile(rb"\nX_Value[^\n]*\n").search(data, start, end)
        if titles is None or titles.end() - start > MAX_HEADER_BYTES:
            raise truncated("a segment's header is incomplete")
        lines = data[start : titles.end()].decode(errors="replace").split("\n")[:-1]
        header = {cells[0]: cells for cells in map(Dialect(separator).split, lines)}
        first_rows = data[titles.end() : min(titles.end() + 4096, end)]
        comma = separator != "," and bool(re.search(rb"(^|\t)-?\d+,\d", first_rows))
        # The next segment's notes stand before its line of Channels, after an empty line.
        notes = re.compile(rb"\n[\t,]?\r?\n[A-Z*]").search(data, max(end - 4096, titles.end()), end)
        rows = data[titles.end() : notes.start() if notes else end]
        body = Body(
            rows, Dialect(separator, comma), 0, len(header[X_COLUMN]), line_offset=line + len(lines)
        )
        yield _Segment(header, body)


def _load(segments: Sequence[_Segment], column: int, timed: bool, max_points: int) -> Trace:
    first, titles = segments[0], segments[0].header[X_COLUMN]
    if any(segment.header[X_COLUMN] != titles for segment in segments):
        raise UnreadableFile("The segments hold different channels. Export one recording.")
    axis = [index for index in range(column) if timed and titles[index] == X_COLUMN][-1:]
    step = first.stated("Delta_X", column)
    rate = timing.from_printed_step(step) if step else None
    parts: list[Doubles] = []
    count = 0
    for previous, segment in zip([None, *segments], segments, strict=False):
        if previous is not None:
            _check_continuous(previous, segment, column, len(parts[-1]), rate)
        values, *times = segment.body.read([column, *axis], max_points - count)
        if times:
            rate = timing.reconcile(rate, timing.from_times(times[0], "s"))
        stated = segment.stated("Samples", column)
        if stated.isdecimal() and len(values) < int(stated):
            raise truncated(f"it holds {len(values):,} of the {int(stated):,} samples it states")
        parts.append(values)
        count += len(values)
    unit = names.stated_unit(first.stated("Y_Unit_Label", column))
    return Trace(np.concatenate(parts), rate, unit)


def _check_continuous(
    before: _Segment, after: _Segment, column: int, count: int, rate: timing.Rate | None
) -> None:
    """A segment's start shows in its Time, or in its X0, as LabVIEW was set."""

    def starts(segment: _Segment) -> tuple[float, float]:
        offset = segment.stated("X0", column).replace(",", ".")
        return clock_seconds(segment.stated("Time", column)) or 0.0, float(offset or 0)

    if rate is None or not any(
        math.isclose(late - early, count / rate.hz, rel_tol=rate.doubt, abs_tol=0.5 / rate.hz)
        for early, late in zip(starts(before), starts(after), strict=True)
    ):
        raise UnreadableFile(
            f"There is a gap in time before the segment at line {after.body.line_offset:,}. "
            "Export one continuous recording."
        )
