"""How a text table is laid out, judged from its first lines: separator, header, columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slgpn.errors import UnreadableFile
from slgpn.signals.files import names
from slgpn.signals.files.columns import Dialect, clock_seconds, is_blank, open_text

PREVIEW_CHARS = 2**18
PREVIEW_LINES = 400
MAX_COLUMNS = 256
# The most significant digits among many floats, each written in full.
FLOAT32_DIGITS, FLOAT64_DIGITS = (8, 9), 17
NUMBER, CLOCK, TEXT, EMPTY = "n", "c", "t", " "
# Any character that a number never holds will do to keep a line in one piece.
ONE_COLUMN = ";"
# A missing value, a spreadsheet's error, or a number with something typed beside it.
_DAMAGED = re.compile(
    r"|#N/A|#[A-Z/0]+[!?]|(?i:n/?a|null|none)|([a-z]+\.? )?[^\w#%]?\d+[.,]\d+ ?\D{0,5}"
)
_DECIMAL = re.compile(r"[+-]?\d+([.,]\d+)?(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_COMMA_NUMBER = re.compile(r"[+\-\N{MINUS SIGN}]?[\d.]*,\d+(e[+-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    preamble: list[str]
    """The lines above the first row of samples."""
    kinds: str
    """NUMBER, CLOCK, TEXT or EMPTY for each column."""
    names: list[str]
    """Empty where a column has none, as are `units`."""
    units: list[str]
    rows: list[list[str]]
    """The first rows of samples."""


def detect(data: bytes) -> Layout:
    head = open_text(data).read(PREVIEW_CHARS)
    lines = head.split("\n", PREVIEW_LINES)
    if len(lines) > PREVIEW_LINES or (len(head) == PREVIEW_CHARS and len(lines) > 1):
        lines.pop()
    filled = [line for line in lines if re.search(r"\d", line)]
    sample = filled[len(filled) // 2 :][-24:]  # Far enough down to be below any header.
    dialect = _dialect(sample, lines)
    shapes = Counter(_kinds(dialect.split(line), dialect) for line in sample)
    kinds = next((shape for shape, _ in shapes.most_common() if NUMBER in shape), None)
    if kinds is None:
        raise UnreadableFile(
            "No rows of numbers were found. A text file needs one sample a line, written like "
            "-1234.5 or -1234,5, with columns parted by tabs, semicolons, commas or spaces."
        )
    if len(kinds) > MAX_COLUMNS:
        raise UnreadableFile(
            f"The file has several rows of over {MAX_COLUMNS} values. Give each channel a column."
        )
    start = _first_row(lines, kinds, dialect)
    titles, units = _header(lines[:start], kinds, dialect)
    if not titles and _is_numbering(head, start, dialect):
        start += 1
    body = [row for row in map(dialect.split, lines[start:]) if any(row)]
    _check_thousands(body)
    # A column may end early, or hold a remark now and then.
    kinds = max(kinds, _kinds(body[0], dialect), key=len) if titles else kinds
    width = max(len(kinds), len(titles))
    return Layout(
        dialect,
        lines[:start],
        kinds.ljust(width),
        titles + [""] * (width - len(titles)),
        units + [""] * (width - len(units)),
        [row + [""] * (width - len(row)) for row in body],
    )


def _kinds(cells: Sequence[str], dialect: Dialect) -> str:
    def kind(cell: str) -> str:
        if dialect.number(cell) is not None:
            return NUMBER
        return EMPTY if not cell else TEXT if clock_seconds(cell) is None else CLOCK

    return "".join(map(kind, cells[: MAX_COLUMNS + 1])).rstrip()


def _dialect(sample: Sequence[str], lines: Sequence[str]) -> Dialect:
    def dialect(separator: str | None) -> Dialect:
        cells = [cell for line in sample for cell in Dialect(separator).split(line)]
        return Dialect(separator, any(map(_COMMA_NUMBER.fullmatch, cells)))

    def numeric_share(candidate: Dialect) -> float:
        kinds = "".join(_kinds(candidate.split(line), candidate) for line in sample)
        return (kinds.count(NUMBER) + kinds.count(CLOCK)) / max(len(kinds.replace(EMPTY, "")), 1)

    for separator in "\t;|":
        if sum(separator in line.strip() for line in sample) > len(sample) / 2:
            return dialect(separator)
    parted = sum(" " in line.strip() or "," in line for line in sample)
    if parted <= len(sample) / 2 or _one_column(sample, lines):
        return dialect(ONE_COLUMN)
    return max(dialect(","), dialect(None), key=numeric_share)


def _one_column(sample: Sequence[str], lines: Sequence[str]) -> bool:
    """Whether lines like `12,5` are one number each, and not two whole ones."""
    pairs = [line.strip() for line in sample if "," in line]
    if not pairs or not all(_COMMA_NUMBER.fullmatch(pair) and "." not in pair for pair in pairs):
        return False
    titles = [line for line in lines if re.match(r"\W*[^\W\d]", line)]
    return bool(titles and "," not in titles[-1]) or any(
        re.match(r"\s*(-0,|-?\d+,0\d|-?\d+,\d+[eE])", line) for line in lines
    )


def _first_row(lines: Sequence[str], kinds: str, dialect: Dialect) -> int:
    """Damaged rows at the top count as samples, so that they are reported and not dropped."""
    start = next(i for i, line in enumerate(lines) if _kinds(dialect.split(line), dialect) == kinds)
    for index in reversed(range(start)):
        row = dialect.split(lines[index])
        if is_blank(lines[index], row):
            continue
        is_numbering = index == 0 and row[1:] and row == ["", *map(str, range(len(row) - 1))]
        if is_numbering or not _could_be_samples(row, kinds, dialect):  # pandas numbers columns.
            break
        start = index
    return start


def _is_numbering(head: str, start: int, dialect: Dialect) -> bool:
    """Whether line `start` is pandas' titles `0,1,...`, and not samples of those values."""
    first, *below = head.split("\n")[start:]
    cells = dialect.split(first)
    titles = [cell for cell in cells if cell]
    if titles != [*map(str, range(len(titles)))]:
        return False
    rows = [row for row in map(dialect.split, below[:-1]) if len(row) == len(cells)]
    return any(
        _marks_whole_numbers(
            [cell.replace(",", ".") for cell in column if _DECIMAL.fullmatch(cell)]
        )
        for column in zip(*rows, strict=True)
    )


def _marks_whole_numbers(cells: Sequence[str]) -> bool:
    """Whether the writer of `cells` would have given a sample of 0 as `0.0`, unlike `%g`."""
    mantissas = [cell.lstrip("+-").lower().partition("e")[0] for cell in cells]
    if not cells or any(cell.lstrip("+-").isdecimal() for cell in cells):
        return False
    if any("." in mantissa and mantissa.endswith("0") for mantissa in mantissas):
        return True
    # Python writes the fewest digits that pin a float down. A fixed precision has more, or fewer.
    digits = max(len(mantissa.replace(".", "").lstrip("0")) for mantissa in mantissas)
    if digits == FLOAT64_DIGITS:
        return all(repr(float(cell)) == cell for cell in cells)
    with np.errstate(over="ignore"):
        return digits in FLOAT32_DIGITS and all(
            float(str(np.float32(cell))) == float(cell) for cell in cells
        )


def _could_be_samples(row: list[str], kinds: str, dialect: Dialect) -> bool:
    if all(map(_DAMAGED.fullmatch, row)):
        return True
    own = _kinds(row, dialect)
    is_note = own[:1] == TEXT != kinds[0] and not _DAMAGED.fullmatch(row[0])
    return not is_note and any(
        found == wanted and found in (NUMBER, CLOCK)
        for found, wanted in zip(own, kinds, strict=False)
    )


def _check_thousands(rows: Sequence[list[str]]) -> None:
    """Beside 987, the cells 1,234 and 1.234 are more likely thousands than decimals."""
    for column in zip(*rows, strict=False):
        marked = [cell for cell in column if "," in cell or "." in cell]
        grouped = marked and all(map(_GROUPED.fullmatch, marked))
        if grouped and any(re.fullmatch(r"-?[1-9]\d\d", cell) for cell in column):
            raise UnreadableFile(
                "The marks in its numbers could be for thousands or for decimals. Export it with "
                "no thousands separator."
            )


def _header(preamble: Sequence[str], kinds: str, dialect: Dialect) -> tuple[list[str], list[str]]:
    """The names and the units of the columns, from the lines just above them."""
    rows = []
    for line in [line.lstrip("#% ") for line in preamble if re.search(r"\w", line)][-2:]:
        if dialect.separator is None and '"' not in line:  # Keep `Time (s)` in one piece.
            cells = re.findall(r"[(\[]\S+|\S+(?: [(\[][^)\]]*[)\]])?", line)
        else:
            cells = dialect.split(line)
        while cells and not cells[-1]:
            cells.pop()
        is_note = any(
            kind == NUMBER and dialect.number(cell) is not None
            for cell, kind in zip(cells, kinds.ljust(len(cells), NUMBER), strict=False)
        ) or (len(cells) == 1 and re.search(r"[:=]\s*[^\s(\[]", line))
        is_note = is_note or (bool(cells) and cells[0].endswith(":"))
        too_wide = dialect.separator is None and len(cells) > len(kinds)
        fits = len(kinds) <= len(cells) <= MAX_COLUMNS and not too_wide
        rows.append((cells, fits and not is_note))
    if len(rows) == 2 and rows[0][1] and all(map(_is_unit_cell, rows[1][0])):
        return rows[0][0], rows[1][0][: len(rows[0][0])]
    return (rows[-1][0], []) if rows and rows[-1][1] else ([], [])


def _is_unit_cell(cell: str) -> bool:
    return cell in ("", "-") or cell[0] + cell[-1] in ("()", "[]") or names.is_unit(cell)
