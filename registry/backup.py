"""Backup and restore. A backup is a SQLite file with the registry's own schema, whatever
database it came from, so the migrations that open an old registry also open an old backup.
"""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeAlias

from sqlalchemy import (
    Connection,
    LargeBinary,
    RowMapping,
    delete,
    func,
    insert,
    select,
    text,
    update,
)

from slgpn.errors import Conflict, InvalidInput, Unavailable
from slgpn.registry import tables
from slgpn.registry.database import Database, announce
from slgpn.registry.schema import migrate, revision_of
from slgpn.storage import staged

Report: TypeAlias = Callable[[int, int, str], None]

TABLES = [table for table in tables.metadata.sorted_tables if table is not tables.topics]
CHUNK_ROWS, CHUNK_BYTES = 1000, 32 * 2**20


def backup(
    database: Database, path: Path, report: Report, *, force: bool = False
) -> dict[str, int]:
    """Write one consistent snapshot, also while the service runs. Returns the rows by table."""
    if path.exists() and (not force or _is_the_registry(database, path)):
        raise Conflict(
            f"{path} exists. Choose another name, or replace an old backup with --force."
        )
    with database.read() as connection:
        if revision_of(connection) is None:
            raise InvalidInput(f"{database} is empty. Check SLGPN_DATA_DIR or SLGPN_DATABASE_URL.")
    migrate(database)
    with staged(path) as draft:
        draft.touch(mode=0o600)
        with closing(Database.at(draft)) as target:
            migrate(target)
            with target.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
            with database.read() as source, target.write() as destination:
                counts = _copy(source, destination, report)
    return counts


def restore(
    path: Path, database: Database, report: Report, *, force: bool = False
) -> dict[str, int]:
    """Replace the registry's content in one transaction. The backup itself is only read."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, "backup"))
        with closing(Database.at(copy)) as origin:
            _check(origin, path)
            migrate(origin)
            migrate(database)
            with origin.read() as source, database.write("catalogs") as destination:
                announce(destination, "assets")
                announce(destination, "keys")
                old_keys = destination.execute(select(tables.keys)).mappings().all()
                _empty(destination, database, force)
                counts = _copy(source, destination, report)
                _keep_locked(destination, old_keys, restored=counts["keys"])
                if not database.is_sqlite:
                    _advance_sequences(destination)
    return counts


def _is_the_registry(database: Database, path: Path) -> bool:
    return database.is_sqlite and path.samefile(database.url.database or "")


def _check(origin: Database, path: Path) -> None:
    try:
        with origin.read() as connection:
            whole = connection.scalar(text("PRAGMA quick_check")) == "ok" and revision_of(
                connection
            )
    except Unavailable:
        whole = False
    if not whole:
        raise InvalidInput(f"{path} is not a whole slgpn backup. Nothing was changed.")


def _empty(connection: Connection, database: Database, force: bool) -> None:
    held = (tables.catalogs, tables.models, tables.keys)
    counts = {
        table.name: connection.scalar(select(func.count()).select_from(table)) for table in held
    }
    if any(counts.values()) and not force:
        content = ", ".join(f"{count} {name}" for name, count in counts.items())
        raise Conflict(f"{database} holds {content}. Back it up, then replace it with --force.")
    for table in reversed(TABLES):
        connection.execute(delete(table))


def _keep_locked(connection: Connection, old_keys: Sequence[RowMapping], *, restored: int) -> None:
    """Going back in time neither revives a revoked key nor leaves the registry without any."""
    keys = tables.keys
    for key in old_keys:
        if not restored:
            connection.execute(insert(keys), dict(key))
        elif key["revoked_at"]:
            same = update(keys).where(keys.c.digest == key["digest"])
            connection.execute(same.values(revoked_at=key["revoked_at"]))


def _copy(source: Connection, destination: Connection, report: Report) -> dict[str, int]:
    counts = {
        table.name: source.execute(select(func.count()).select_from(table)).scalar_one()
        for table in TABLES
    }
    done = 0
    for table in TABLES:
        blobs = [column.name for column in table.c if isinstance(column.type, LargeBinary)]
        rows = source.execute(select(table).execution_options(yield_per=8 if blobs else CHUNK_ROWS))
        chunk, size = [], 0
        for number, row in enumerate(rows.mappings(), start=1):
            chunk.append(dict(row))
            size += sum(len(row[name] or b"") for name in blobs)
            if len(chunk) == CHUNK_ROWS or size > CHUNK_BYTES or number == counts[table.name]:
                destination.execute(insert(table), chunk)
                done += len(chunk)
                report(done, sum(counts.values()), table.name)
                chunk, size = [], 0
    return counts


def _advance_sequences(connection: Connection) -> None:
    for table in TABLES:
        if "id" in table.c:
            sequence = func.pg_get_serial_sequence(table.name, "id")
            following = func.coalesce(func.max(table.c.id), 0) + 1
            connection.execute(select(func.setval(sequence, following, False)))
