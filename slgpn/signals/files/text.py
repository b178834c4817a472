"""CSV, TSV and TXT exports: a table of channels, perhaps below a block of notes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from slgpn.errors import TooLarge, UnreadableFile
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

MAX_BYTES_A_ROW = 256
MAX_OTHER_LINES = 10_000
_NOTE = re.compile(r'[#%\s"]*([^\W\d][^:=\t;,"]{0,60})[:=\t;,"][:=\t;,"\s]*(.{1,100}?)[\t;,"\s]*')
_BARE_NOTE = re.compile(r"[#%\s]*([^\W\d]\D{0,60}) (\d.{0,40})")
_QUANTITY = re.compile(r"(\d+(?:[.,]\d+)?(?:[eE][+-]?\d{1,3})?)[\s,;]*(\D*)")
_MOTION = re.compile(r"angle|pitch|pos|deg|tach|pulse|encoder", re.IGNORECASE)


@dataclass(frozen=True)
class _Notes:
    """What the lines above the table state."""

    rate: timing.Rate | None = None
    unit: str | None = None
    count: int = 0
    spectrum: bool = False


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
    notes = _notes([line for line in layout.preamble if layout.dialect.split(line) != layout.names])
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
        rate, own_axes = notes.rate, [axis for axis in axes if axis != column]
        if "rate" in meanings:
            stating = meanings.index("rate")
            rate = _rate("rate", layout.rows[0][stating], unit_of(stating))
        axis = [axis for axis in own_axes if axis < column][-1:] or own_axes[:1]
        values, *times = body.read([column, *axis], max_points)
        if len(values) < notes.count and (layout.kinds.count(NUMBER) - len(axes) <= 1):
            raise truncated(f"it holds {len(values):,} of the {notes.count:,} samples it states")
        if axis:
            rate = timing.reconcile(rate, timing.from_times(times[0], unit_of(axis[0])))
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


def _notes(preamble: Sequence[str]) -> _Notes:
    stated: dict[str | None, tuple[str, str | None]] = {}
    spectrum = False
    for line in preamble:
        if note := _NOTE.fullmatch(line[:200]) or _BARE_NOTE.fullmatch(line[:200]):
            key, unit = names.split_unit(note[1])
            stated.setdefault(names.meaning(note[1]), (note[2], unit))
            in_hertz = re.search(r"\bk?hz\b|frequency", note[2], re.IGNORECASE)
            spectrum |= key in ("xaxisunit", "xunit", "xunits") and bool(in_hertz)
    rates = (_rate(meaning, *stated[meaning]) for meaning in ("rate", "step") if meaning in stated)
    count = stated.get("count", ("", None))[0]
    return _Notes(
        None if spectrum else next(filter(None, rates), None),
        names.stated_unit(stated["unit"][0]) if "unit" in stated else None,
        int(count) if count.isdecimal() else 0,
        spectrum,
    )


def _rate(meaning: str, text: str, unit: str | None) -> timing.Rate | None:
    """The rate in a note such as `25.6 kHz`, or in a step such as `39.0625 us`."""
    quantity = _QUANTITY.fullmatch(text)
    if quantity is None:
        return None
    number, unit = quantity[1], names.unit_key(quantity[2] or unit or "")
    if meaning == "step":
        scale = names.SECONDS.get(unit or "s")
        return timing.from_printed_step(number, scale) if scale else None
    scale = names.HERTZ.get(unit or "hz")
    if scale == 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
        # 25,600 is surely 25600 Hz and not 25.6, but a rate is never guessed.
        return timing.Rate(float(re.sub(r"\D", "", number)) / 1000, 2 * timing.MAX_DOUBT, False)
    hz = float(number.replace(",", ".")) * (scale or 0)
    return timing.Rate(round(hz, 9)) if hz else None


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
