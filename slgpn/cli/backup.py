"""`slgpn backup` and `slgpn restore`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slgpn.cli.options import with_settings
from slgpn.cli.output import JsonFlag, print_json, print_line, progress

if TYPE_CHECKING:
    from slgpn.settings import Settings


@with_settings
def backup(
    settings: "Settings",
    file: Path,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the whole registry to one file, also while it serves."""
    from slgpn.registry import backup as copies
    from slgpn.registry.database import Database

    with closing(Database.from_settings(settings)) as database, progress("Copying") as report:
        counts = copies.backup(database, file, report, force=force)
    _show(f"Wrote {file}", counts, as_json)


@with_settings
def restore(
    settings: "Settings",
    file: Path,
    force: Annotated[
        bool, typer.Option("--force", help="Replace what the registry holds.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Fill an empty registry, on SQLite or PostgreSQL, from a backup."""
    from slgpn.registry import backup as copies
    from slgpn.registry.database import Database

    with closing(Database.from_settings(settings)) as database, progress("Copying") as report:
        counts = copies.restore(file, database, report, force=force)
    _show(f"Restored {database}", counts, as_json)


def _show(done: str, counts: dict[str, int], as_json: bool) -> None:
    if as_json:
        return print_json(counts)
    shown = ("models", "catalogs", "samples", "assets", "readings", "keys")
    print_line(f"{done}: {', '.join(f'{counts[table]} {table}' for table in shown)}.")
