"""Small tables with named columns, as spreadsheets save and open them."""

import csv
import difflib
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from slgpn.errors import InvalidInput
from slgpn.signals.files.names import quote

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 50
FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

# Where a spreadsheet may begin a cell: it splits at semicolons too in much of the world.
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA = r"""(?=[\s"]*['=+\-@])"""
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = re.compile(r"[+-]?[\d.,\s]*([.,])\d+(?:e[+-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """One row's cells by column name. An empty or absent cell is None."""

    line: int
    cells: Mapping[str, str]
    decimal_mark: str | None
    """The table's, where its numbers show it."""

    def text(self, column: str) -> str | None:
        return self.cells.get(column)

    def number(self, column: str) -> float | None:
        if (cell := self.text(column)) is None:
            return None
        mark = _decimal_mark(cell) or self.decimal_mark
        if mark is None and _THOUSANDS_OR_DECIMAL.fullmatch(cell):
            raise self._fault(column, "which could be thousands or decimals. Write it like 12000")
        whole, _, fraction = cell.partition(mark or ".")
        if re.fullmatch(r"[+-]?[1-9]\d{0,2}([.,'\s]\d{3})+", whole):
            whole = re.sub(r"[.,'\s]", "", whole)
        try:
            value = float(f"{whole}.{fraction}" if fraction else whole)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self._fault(column, "which is not a number. Correct it or leave it empty")
        return value

    def integer(self, column: str) -> int | None:
        value = self.number(column)
        if value is not None and not value.is_integer():
            raise self._fault(column, "but must be a whole number")
        return None if value is None else int(value)

    def flag(self, column: str) -> bool | None:
        cell = self.text(column)
        if cell is not None and cell.casefold() not in FLAGS:
            raise self._fault(column, "but must be true or false")
        return None if cell is None else FLAGS[cell.casefold()]

    def _fault(self, column: str, cause: str) -> InvalidInput:
        return InvalidInput(f"{column} is {quote(self.cells[column])}, {cause}.", field=column)


def read_rows(
    data: bytes, *, required: Sequence[str], optional: Sequence[str] = (), text: Sequence[str] = ()
) -> list[Row]:
    """The rows below the first line that names every `required` column.

    Names match whatever their case and spacing. Other columns are ignored, unless one looks
    like a misspelling. The `text` columns have no say in which decimal mark the table uses.
    Errors from `Row` leave it to the caller to name `Row.line`.
    """
    try:
        separator, header, body = _find_header(data.decode("utf-8-sig"), required)
        columns = _columns(header, [*required, *optional])
        table = [(line, _named(line, cells, columns, len(header))) for line, cells in body]
    except UnicodeDecodeError as error:
        raise InvalidInput("The table is not UTF-8 text. Save it as CSV UTF-8.") from error
    except csv.Error as error:
        raise InvalidInput(f"The table is not valid CSV: {error}.") from error
    numbers = [cell for _, cells in table for name, cell in cells.items() if name not in text]
    marks = set(map(_decimal_mark, numbers)) - {None}
    if not marks and separator == ",":
        marks = {"."}
    mark = marks.pop() if len(marks) == 1 else None
    return [Row(line, cells, mark) for line, cells in table if cells]


def csv_line(cells: Iterable[object]) -> str:
    """One line of CSV in which no text can become a formula. `read_rows` undoes the marking."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, cells))
    return line.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return re.sub(_CELL_START + _FORMULA, r"\1'", value)
    is_ambiguous = isinstance(value, float) and _THOUSANDS_OR_DECIMAL.fullmatch(str(value))
    return f"{value}0" if is_ambiguous else value


def _key(name: str) -> str:
    return re.sub(r"[(\[]hz[)\]]|[\W_]", "", name.casefold())


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield line, cells
        line = reader.line_num + 1


def _find_header(
    text: str, required: Sequence[str]
) -> tuple[str, list[str], Iterator[tuple[int, list[str]]]]:
    missing = list(required)
    for separator in SEPARATORS:
        records = _records(text, separator)
        for line, cells in records:
            keys = set(map(_key, cells))
            absent = [name for name in required if _key(name) not in keys]
            if not absent:
                return separator, cells, records
            missing = min(missing, absent, key=len)
            if line > MAX_TITLE_ROWS:
                break
    raise InvalidInput(
        f"The table has no column named {' or '.join(missing)}. It needs a header row with at "
        f"least: {', '.join(required)}."
    )


def _columns(header: Sequence[str], names: Sequence[str]) -> dict[int, str]:
    known, keys = {_key(name): name for name in names}, list(map(_key, header))
    for cell, key in zip(header, keys, strict=True):
        if key in known and keys.count(key) > 1:
            raise InvalidInput(f"The column {known[key]} appears twice. Keep one.")
        for meant in known.keys() - keys if key not in known else ():
            if sorted(key) == sorted(meant) or difflib.get_close_matches(key, [meant], 1, 0.85):
                raise InvalidInput(
                    f"The column {quote(cell)} is not known. Rename it to {known[meant]} if that "
                    "is meant, or else to something unlike it."
                )
    return {index: known[key] for index, key in enumerate(keys) if key in known}


def _named(line: int, cells: list[str], columns: Mapping[int, str], width: int) -> dict[str, str]:
    if any(cell.strip() for cell in cells[width:]):
        raise InvalidInput(
            f"The table's row {line} has more cells than its header. Put quotes around a cell "
            "that holds the separator, such as a number with a decimal comma."
        )
    return {
        columns[index]: re.sub(f"{_CELL_START}'{_FORMULA}", r"\1", cell.strip())
        for index, cell in enumerate(cells)
        if index in columns and cell.strip()
    }


def _decimal_mark(cell: str) -> str | None:
    """The mark that can only be a decimal one in `cell`."""
    match = _FRACTION.fullmatch(cell)
    if not match or _THOUSANDS_OR_DECIMAL.fullmatch(cell) or cell.count(match[1]) > 1:
        return None
    return match[1]
