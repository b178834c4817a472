"""The numbers in the body of a text table, read a block at a time."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from slgpn.errors import UnreadableFile
from slgpn.signals.arrays import Doubles
from slgpn.signals.files.channels import check_points

BLOCK_CHARS = 2**18
SECONDS_A_DAY = 86_400
MAX_EMPTY_ROWS = 5
MAX_SUMMARY_ROWS = 8
_COMMENTS, _ENDINGS = ("# ", "% "), ("```", "\x1a")
_MINUTE = re.compile(r"\s*(?:[\d./-]{8,10}[T ] ?)?(\d\d?):(\d\d):")
# Swapped, not replaced: beside decimal commas, a point marks thousands and must not parse.
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Dialect:
    separator: str | None
    """None for runs of spaces."""
    decimal_comma: bool = False

    def split(self, line: str) -> list[str]:
        if self.separator is None:
            return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]
        if '"' not in line:
            return [cell.strip() for cell in line.split(self.separator)]
        cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        return [cell.strip() for cell in cells]

    def number(self, cell: str) -> float | None:
        cell = cell if cell.isascii() else unicodedata.normalize("NFKC", cell)
        cell = cell.translate(_SWAP_MARKS) if self.decimal_comma else cell
        try:
            return float(cell.replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            return None


def clock_seconds(cell: str) -> float | None:
    """The seconds since midnight in a cell such as `2025-03-01T12:00:00.125Z`."""
    split = cell.find(":") + 4
    minute = _minute(cell[:split]) if split < 40 else None
    if minute is None:
        return None
    seconds = cell[split:].partition("+")[0].partition("-")[0].rstrip("Z ")
    try:
        return minute + float(seconds.replace(",", "."))
    except ValueError:
        return None


@lru_cache(maxsize=16)
def _minute(text: str) -> int | None:
    match = _MINUTE.fullmatch(text)
    return None if match is None else int(match[1]) * 3600 + int(match[2]) * 60


def is_blank(line: str, cells: Sequence[str]) -> bool:
    """A lone `""` is not blank: it is how a table of one column marks a missing value."""
    return not any(cells) and line != '""'


def open_text(data: bytes) -> io.TextIOWrapper:
    """Bytes that are not UTF-8 can be only in names and comments, so they are no obstacle."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace")


@dataclass(frozen=True)
class Body:
    """The rows of `data` that follow its first `skip` lines."""

    data: bytes
    dialect: Dialect
    skip: int
    width: int
    clocks: frozenset[int] = frozenset()
    """The columns that hold a time of day."""
    line_offset: int = 0
    """The lines of the file that come before `data`."""

    def read(self, columns: Sequence[int], max_points: int) -> list[Doubles]:
        """The `columns`, down to the last value of the first of them, which may end early.

        A further column is a time axis, which shows whether the samples are continuous.
        """
        pauses = _Pauses()
        blocks, count, ended = [np.empty((0, len(columns)))], 0, None
        for first_line, lines in self._blocks():
            block = None if ended else self._parse_quickly(lines, columns)
            if block is None:
                block, ended = self._parse_by_cell(lines, columns, first_line, ended)
            check_points(count := count + len(block), max_points)
            if len(columns) == 1:
                pauses.follow(lines, first_line, all_samples=len(block) == len(lines))
            blocks.append(block)
        pauses.check_end()
        values = [np.concatenate([block[:, i] for block in blocks]) for i in range(len(columns))]
        return [
            np.unwrap(value, period=SECONDS_A_DAY) if column in self.clocks else value
            for column, value in zip(columns, values, strict=True)
        ]

    def _blocks(self) -> Iterator[tuple[int, list[str]]]:
        text, line = open_text(self.data), self.line_offset + self.skip + 1
        for _ in range(self.skip):
            text.readline()
        while block := text.read(BLOCK_CHARS):
            rest = text.readline(BLOCK_CHARS)
            if len(rest) == BLOCK_CHARS:
                raise UnreadableFile(f"A line below line {line:,} is too long to be a table's row.")
            lines = (block + rest).removesuffix("\n").split("\n")
            yield line, lines
            line += len(lines)

    def _parse_quickly(self, lines: list[str], columns: Sequence[int]) -> Doubles | None:
        """NumPy's parser, for a block in which every row is whole. Else None."""
        separator, text = self.dialect.separator, "\n".join(lines)
        if not text.strip() or (self.dialect.decimal_comma and separator == ","):
            return None
        if self.dialect.decimal_comma:
            lines = text.translate(_SWAP_MARKS).split("\n")
        try:
            block = np.loadtxt(
                lines,
                delimiter=separator,
                usecols=columns,
                comments=None,
                quotechar='"',
                ndmin=2,
                converters=dict.fromkeys(self.clocks.intersection(columns), _clock_or_nan),
            )
        except ValueError:
            return None
        # A row with a cell too many or too few would put another column's value in this one.
        gaps = text.count(separator) if separator else len(text.split()) - len(block)
        expected = lines[0].count(separator) if separator else self.width - 1
        regular = gaps == expected * len(block) and len(block) == len(lines) - lines.count("")
        return block if regular and np.isfinite(block).all() else None

    def _parse_by_cell(
        self, lines: list[str], columns: Sequence[int], first_line: int, ended: int | None
    ) -> tuple[Doubles, int | None]:
        """Also returns the line from which the first column has been empty, if it has."""
        rows = []
        for line, text in enumerate(lines, start=first_line):
            cells = self.dialect.split(text)
            if is_blank(text, cells) or text.startswith(_COMMENTS + _ENDINGS):
                continue
            uneven = self.dialect.separator is None and len(cells) < self.width
            if any(cells[self.width :]) or uneven:
                raise UnreadableFile(
                    f"Line {line:,} does not have the same columns as the rest. Mend or remove it."
                )
            cells += [""] * (self.width - len(cells))
            if not cells[columns[0]]:
                ended = ended or line
            elif ended:
                raise _not_a_number(ended, columns[0], "")
            else:
                rows.append([self._value(cells[column], column, line) for column in columns])
        return np.array(rows, dtype=np.float64).reshape(-1, len(columns)), ended

    def _value(self, cell: str, column: int, line: int) -> float:
        value = clock_seconds(cell) if column in self.clocks else self.dialect.number(cell)
        if value is None or not math.isfinite(value):
            raise _not_a_number(line, column, cell)
        return value


@dataclass
class _Pauses:
    """The empty rows and comments among samples that have no time axis."""

    current: float = 0
    """The rows since the last sample, or inf after a comment."""
    longest: float = 0
    rows: int = 0
    rows_above_longest: int = 0
    line_below_longest: int = 0

    def follow(self, lines: Sequence[str], first_line: int, *, all_samples: bool) -> None:
        """Refuse to join samples across a long pause."""
        if all_samples and not self.current:
            self.rows += len(lines)
            return
        for line, text in enumerate(lines, start=first_line):
            if text.startswith(_COMMENTS):
                self.current = math.inf
            elif not text.strip(' \t,;|"') or text.startswith(_ENDINGS):
                self.current += 1
            elif (pause := self.current) > MAX_EMPTY_ROWS:
                cause = "a comment" if pause == math.inf else f"{pause:,.0f} empty rows"
                raise UnreadableFile(
                    f"The samples start again at line {line:,}, after {cause}: a gap or another "
                    "recording. Export one continuous stretch, with nothing among its samples."
                )
            else:
                if pause > self.longest:
                    self.longest, self.line_below_longest = pause, line
                    self.rows_above_longest = self.rows
                self.current = 0
                self.rows += 1

    def check_end(self) -> None:
        """Refuse a few last values that stand further apart than any samples above them."""
        if self.rows - self.rows_above_longest <= MAX_SUMMARY_ROWS < self.rows_above_longest:
            raise UnreadableFile(
                f"Line {self.line_below_longest:,} stands apart at the end, like a mean or a "
                "total. Remove the summary or, if it is a sample, the empty rows above it."
            )


def _clock_or_nan(cell: str) -> float:
    seconds = clock_seconds(cell)
    return math.nan if seconds is None else seconds


def _not_a_number(line: int, column: int, cell: str) -> UnreadableFile:
    where = f"Line {line:,}, column {column + 1}"
    if not cell:
        return UnreadableFile(f"{where} is empty. Export a stretch with no gap in it.")
    return UnreadableFile(
        f"{where} is not a finite number. Write numbers like -1234.5 or -1234,5, all one way, "
        "with no samples missing and no text among them."
    )
