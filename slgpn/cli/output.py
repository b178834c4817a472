"""Results on standard output, as a table or as JSON, and progress on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, TextIO, TypeAlias

import typer

from slgpn.text import printable

JsonFlag: TypeAlias = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def print_json(value: object) -> None:
    import orjson

    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_UTC_Z
    sys.stdout.buffer.write(orjson.dumps(value, option=options) + b"\n")


def print_line(text: str, *, file: TextIO | None = None) -> None:
    """Users' text cannot move the cursor or forge a line."""
    print(_cell(text), file=file)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None
) -> None:
    """Cells are plain text, whatever markup or control characters they hold."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = [Column(header, overflow="fold") for header in headers]
    table = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*map(_cell, row))
    width = None if sys.stdout.isatty() else 240
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S%z}"
    text = f"{value:.5g}" if isinstance(value, float) else str(value)
    return printable(text)


@contextmanager
def progress(description: str, *, quiet: bool = False) -> Iterator[Callable[[int, int, str], None]]:
    """Yields `report(done, total, detail)`. Off a terminal, it prints a line at each tenth."""
    if quiet:
        yield lambda done, total, detail: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task, shown = bar.add_task(description, total=None), -1

        def report(done: int, total: int, detail: str) -> None:
            nonlocal shown
            text = f"{description} {_cell(detail)}"
            bar.update(task, completed=done, total=total, description=escape(text))
            if not console.is_terminal and (tenth := 10 * done // max(total, 1)) != shown:
                shown = tenth
                print(f"{text} [{done}/{total}]", file=sys.stderr, flush=True)

        yield report
