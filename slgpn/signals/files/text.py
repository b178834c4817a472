"""CSV, TSV and TXT exports: a table of channels, perhaps below a block of notes."""

import math
import re
from functools import partial
from itertools import pairwise

from slgpn.errors import TooLarge, UnreadableFile
from slgpn.signals.arrays import Doubles
from slgpn.signals.files import names, timing
from slgpn.signals.files.channels import (
    NOT_NUMBERS,
    SPECTRUM,
    STATES_RATE,
    TIME_AXIS,
    Channel,
    Trace,
    check_points,
    truncated,
)
from slgpn.signals.files.columns import Body
from slgpn.signals.files.layout import CLOCK, NUMBER, PREVIEW_CHARS, PREVIEW_LINES, Layout, detect
from slgpn.signals.files.notes import claim, read_notes

MAX_BYTES_A_ROW = 256
MAX_OTHER_LINES = 10_000
MAX_HEADER_NUMBERS = 8
MAX_LABELS = 32
_LABEL = re.compile(r"(ch|chan|channel|kanal|sensor|axis|tag|variable)(id|name|no|number)?")
_MOTION = re.compile(r"angle|pitch|pos|deg|tach|pulse|encoder", re.IGNORECASE)


def check_size(size: int, max_points: int) -> None:
    if size > PREVIEW_CHARS + MAX_BYTES_A_ROW * max_points:
        raise TooLarge(
            f"The file is too large for a recording of at most {max_points:,} points. Export a "
            "shorter stretch, or fewer channels."
        )


def least_rows(data: bytes) -> int:
    """A quick lower bound on the rows of samples, which allows for a header and empty lines."""
    return data.count(b"\n") - 2 * data.count(b"\n\n") - data.count(b"\n\r") - MAX_OTHER_LINES


def channels(data: bytes, max_points: int) -> list[Channel]:
    data = _unfold_single_row(data, max_points)
    layout = detect(data)
    _check_last_line(data, layout)
    _check_one_channel_a_column(data, layout)
    notes = read_notes(
        [line for line in layout.preamble if layout.dialect.split(line) != layout.names]
    )
    clocks = frozenset(column for column, kind in enumerate(layout.kinds) if kind == CLOCK)
    body = Body(data, layout.dialect, len(layout.preamble), len(layout.kinds), clocks)
    meanings = [_meaning(layout, column) for column in range(body.width)]
    spectrum = notes.spectrum or ("frequency" in meanings and "time" not in meanings)
    # Of a column of seconds and one of dates, the seconds are the finer.
    axes = [column for column, meaning in enumerate(meanings) if meaning == "time"]
    axes = [column for column in axes if column not in clocks] or axes

    def unit_of(column: int) -> str | None:
        stated = names.stated_unit(layout.units[column])
        return "s" if column in clocks else stated or names.split_unit(layout.names[column])[1]

    def load(column: int) -> Trace:
        stating = [
            claim(layout.names[other], layout.rows[0][other], unit_of(other))
            for other, meaning in enumerate(meanings)
            if meaning == "rate"
        ]
        rate = timing.believed([*notes.rates, *stating])
        own_axes = [axis for axis in axes if axis != column]
        axis = [axis for axis in own_axes if axis < column][-1:] or own_axes[:1]
        values, *times = body.read([column, *axis], max_points)
        if len(values) < notes.count and (layout.kinds.count(NUMBER) - len(axes) <= 1):
            raise truncated(f"it holds {len(values):,} of the {notes.count:,} samples it states")
        if axis:
            rate = timing.reconcile(rate, timing.from_times(times[0], unit_of(axis[0])))
        else:
            _check_no_header_numbers(values)
        return Trace(values, rate, unit_of(column) or notes.unit)

    def problem(column: int) -> str | None:
        if meanings[column] in ("time", "counter"):
            return TIME_AXIS
        if layout.kinds[column] != NUMBER:
            return NOT_NUMBERS
        if meanings[column] == "rate":
            return STATES_RATE
        return SPECTRUM if spectrum or meanings[column] == "spectrum" else None

    rows, unnamed = least_rows(data), "column {}" if any(layout.names) else "{}"
    return [
        Channel(name or unnamed.format(column + 1), rows, partial(load, column), problem(column))
        for column, name in enumerate(layout.names)
    ]


def _meaning(layout: Layout, column: int) -> str | None:
    """As `names.meaning`, but a column that only rises is a `counter`, or `time` if the first."""
    name, kind = layout.names[column], layout.kinds[column]
    if kind != NUMBER:
        return "time" if kind == CLOCK else None
    meaning = names.meaning(name)
    if meaning == "time" or len(layout.kinds.strip()) == 1 or _MOTION.search(name):
        return meaning
    values = [layout.dialect.number(row[column]) for row in layout.rows]
    finite = [value for value in values if value is not None and math.isfinite(value)]
    steps = [later - earlier for earlier, later in pairwise(finite)]
    rising = sum(step > 0 for step in steps)
    if len(steps) < 7 or min(steps) < 0 or rising < len(steps) / 2:
        return None if meaning == "frequency" and rising < len(steps) / 2 else meaning
    unit = names.unit_key(layout.units[column] or names.split_unit(name)[1] or "")
    if meaning == "frequency" or name == "f" or unit in names.HERTZ:
        return "frequency"
    if unit in names.LEVELS:
        return None
    first = column == layout.kinds.index(NUMBER) and not any(
        names.meaning(other) == "time" for other in layout.names
    )
    return "time" if first or unit in names.SECONDS else "counter"


def _check_one_channel_a_column(data: bytes, layout: Layout) -> None:
    """A table in long form has a column that says which channel each row belongs to."""
    last = layout.dialect.split(
        re.split(rb"[\r\n]", data[-4096:].rstrip())[-1].decode(errors="replace")
    )
    numbers = [column for column, kind in enumerate(layout.kinds) if kind == NUMBER]
    whole = len(last) >= len(layout.kinds) and layout.dialect.number(last[numbers[-1]]) is not None
    rows = [*layout.rows, last] if whole else layout.rows
    for column, name in enumerate(layout.names):
        labels = [row[column] for row in layout.rows]
        distinct = {row[column] for row in rows} - {""}
        period, named = len(distinct), _LABEL.fullmatch(names.split_unit(name)[0])
        if column in numbers:
            others = {names.meaning(layout.names[other]) for other in numbers if other != column}
            mixed = bool(named) and None in others and all(map(str.isdecimal, distinct))
        else:
            mixed = bool(named) or (len(set(labels)) > 1 and labels[period:] == labels[:-period])
        if mixed and 1 < period <= min(MAX_LABELS, len(labels) / 4):
            raise UnreadableFile(
                f"Column {column + 1} labels the rows as those of several channels. Give each "
                "channel a column, or export only one."
            )


def _check_no_header_numbers(values: Doubles) -> None:
    """Whole numbers on top that are far from all the samples, or that count them."""
    head, rest = values[:MAX_HEADER_NUMBERS], values[MAX_HEADER_NUMBERS:]
    if len(rest) < 4 * MAX_HEADER_NUMBERS:
        return
    low, high = rest.min(), rest.max()
    for index, value in enumerate(head):
        outside = max(value - high, low - value)
        counts = 0 < len(values) - value <= MAX_HEADER_NUMBERS
        unlike = outside > 0 or (counts and (rest % 1).any())
        if value.is_integer() and unlike and (counts or outside > high - low):
            raise UnreadableFile(
                f"Value {index + 1} is a whole number unlike the samples, as in a header. Remove "
                "it, or name it, as in 'Sample rate: 12000'."
            )


def _unfold_single_row(data: bytes, max_points: int) -> bytes:
    """If all samples stand in one row at the end, the same file with them in a column."""
    if data.count(b"\n", 0, PREVIEW_CHARS) > PREVIEW_LINES:
        return data
    trimmed = data.rstrip()
    start = max(trimmed.rfind(b"\n"), trimmed.rfind(b"\r")) + 1
    row = trimmed[start:].strip(b"[] ")
    separator = next((mark for mark in (b"\t", b";", b"|") if mark in row), b" ")
    if separator == b" " and b"," in row and (b" " not in row or b", " in row or b"." in row):
        separator = b","
    row = row.rstrip(separator)
    count = row.count(separator)
    above = trimmed[:start][-PREVIEW_CHARS:].splitlines()
    if start > PREVIEW_CHARS or count < 3 or not re.search(rb"\d", row[-30:]):
        return data
    if any(line.count(separator) > count / 2 for line in above) or any(
        re.fullmatch(rb"[\d\s.,;eE+-]*\d[\s,;]*", line[:100]) for line in above
    ):
        return data
    if separator != b" ":
        check_points(count + 1, max_points)
        if re.search(re.escape(separator) + rb" *" + re.escape(separator), row):
            raise UnreadableFile("The row has an empty cell. Export a stretch with no gap in it.")
    return trimmed[:start] + row.replace(separator, b"\n") + b"\n"


def _check_last_line(data: bytes, layout: Layout) -> None:
    """A copy that broke off leaves a last line with no end, and shorter than all the others."""
    tail = re.split(rb"[\r\n]", data[-4096:])
    cells = layout.dialect.split(tail[-1].decode(errors="replace"))
    if len(tail) < 3 or len(layout.rows) < 8 or not re.search(rb"\d|-", tail[-1]):
        return
    last = layout.kinds.rindex(NUMBER)
    cell = cells[last] if last < len(cells) else ""
    # Where every value has as many characters after the decimal mark, the last one must too.
    fractions = {len(re.sub(r"^[^.,]*", "", row[last])) for row in layout.rows[:-1]}
    if len(fractions) == 1 and len(re.sub(r"^[^.,]*", "", cell)) < fractions.pop():
        raise truncated("its last line is incomplete")
    if not cell and len(layout.dialect.split(tail[-3].decode(errors="replace"))) > len(cells):
        raise truncated("its last line is incomplete")
