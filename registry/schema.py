"""Bringing a database to this release's schema."""

import time
from pathlib import Path

from sqlalchemy import Connection, exc, func, inspect, select, text

from slgpn.errors import SetupError
from slgpn.registry.database import LOCK_TIMEOUT_S, Database
from slgpn.registry.tables import SCHEMA_REVISION

MIGRATIONS = Path(__file__).with_name("migrations")
VERSION_TABLE = "alembic_version"
MIGRATION_LOCK = 0x736C67706E


def revision_of(connection: Connection) -> str | None:
    """The schema's revision, or None for an empty database. Refuses one that we cannot use."""
    names = inspect(connection).get_table_names()
    if not names:
        return None
    found = None
    if VERSION_TABLE in names:
        found = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if found is None:
        raise SetupError("This database holds tables that are not slgpn's. Use an empty one.")
    if found not in {path.name.split("_")[0] for path in MIGRATIONS.glob("versions/0*.py")}:
        raise SetupError(
            f"This database has schema {found}, from a newer slgpn; this release knows up to "
            f"{SCHEMA_REVISION}. It was left untouched. Upgrade slgpn."
        )
    return str(found)


def migrate(database: Database) -> None:
    """Upgrade in one transaction. Of several processes that start together, one does the work."""
    with database.read() as connection:
        current = revision_of(connection)
    if database.is_sqlite:
        _use_write_ahead_log(database)
    if current == SCHEMA_REVISION:
        return
    from alembic import command
    from alembic.config import Config

    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")


def _use_write_ahead_log(database: Database) -> None:
    # SQLite does not wait for the lock that this switch needs.
    deadline = time.monotonic() + LOCK_TIMEOUT_S
    while True:
        try:
            with database.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except exc.OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise SetupError(f"Cannot write to {database}: {error.orig}.") from error
            time.sleep(0.02)
