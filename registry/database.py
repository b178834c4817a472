"""Connections and transactions, alike on SQLite and PostgreSQL."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import orjson
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url, select, update

from slgpn.errors import SetupError, SlgpnError, StorageFull, Unavailable
from slgpn.registry import tables
from slgpn.settings import Settings, read_secret

Topic: TypeAlias = Literal["catalogs", "assets", "states", "keys"]

FILE_NAME = "registry.db"
LOCK_TIMEOUT_S = 30
NETWORK_TIMEOUT_S = 3
POSTGRES_DISK_FULL = "53100"


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgres_engine(url)
        self.full = False
        """Whether the last write failed for lack of space."""
        # Waiting in the database would hold a connection each, and SQLite polls with long sleeps.
        self._writer = threading.Lock()

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(URL.create("sqlite", database=str(path)))

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        if settings.database_url is None:
            try:
                settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not (path := settings.data_dir / FILE_NAME).exists():
                    path.touch(mode=0o600)
            except OSError as error:
                raise SetupError(
                    f"Cannot use {settings.data_dir}: {error.strerror}. Set SLGPN_DATA_DIR to a "
                    "folder that you can write to."
                ) from error
            return cls.at(path)
        advice = "SLGPN_DATABASE_URL must be sqlite:///FILE or postgresql://USER@HOST/DATABASE."
        try:
            url = make_url(settings.database_url.get_secret_value())
        except (exc.ArgumentError, ValueError):
            raise SetupError(advice) from None
        if url.get_backend_name() in ("postgresql", "postgres"):
            url = url.set(drivername="postgresql+psycopg")
            if settings.database_password_file:
                url = url.set(password=read_secret(settings.database_password_file))
        elif url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
            raise SetupError(advice)
        return cls(url)

    def __str__(self) -> str:
        """Where it is, with no password."""
        return self.url.set(query={}).render_as_string(hide_password=True)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A snapshot: writes that land meanwhile are not seen."""
        with self._translated(), self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, topic: Topic | None = None) -> Iterator[Connection]:
        """A transaction that is on disk when it ends. Writers of one `topic` take turns."""
        turn = self._writer if topic or self.is_sqlite else nullcontext()
        with turn, self._translated(), self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            if topic:
                announce(connection, topic)
            yield connection
        self.full = False

    def tokens(self) -> dict[str, str]:
        """By topic, a token that differs after every write."""
        with self.read() as connection:
            return {row.name: row.token for row in connection.execute(select(tables.topics))}

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (exc.IntegrityError, exc.ProgrammingError, exc.DataError):
            raise
        except (exc.DBAPIError, exc.TimeoutError) as error:
            raise self._explain(getattr(error, "orig", error)) from error

    def _explain(self, cause: BaseException) -> SlgpnError:
        no_space = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", POSTGRES_DISK_FULL)
        if getattr(cause, "sqlite_errorname", getattr(cause, "sqlstate", None)) in no_space:
            self.full = True
            return StorageFull(
                "The database's disk is full, and nothing was changed. Free some space, then send "
                "the request again."
            )
        detail = f" ({cause})" if isinstance(cause, sqlite3.Error) else ""
        return Unavailable(
            f"The database cannot be used{detail}. Try again shortly; `slgpn doctor` tells more."
        )


def announce(connection: Connection, topic: Topic) -> None:
    change = update(tables.topics).where(tables.topics.c.name == topic)
    connection.execute(change.values(token=secrets.token_hex(8)))


def _engine(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        json_serializer=lambda value: orjson.dumps(value).decode(),
        json_deserializer=orjson.loads,
        hide_parameters=True,  # They hold recordings, which must not reach a log.
        max_overflow=15,
        pool_timeout=LOCK_TIMEOUT_S,
        **options,
    )


def _sqlite_engine(url: URL) -> Engine:
    # With no isolation level, the driver leaves BEGIN to `read` and `write`.
    engine = _engine(url, connect_args={"timeout": LOCK_TIMEOUT_S, "isolation_level": None})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgres_engine(url: URL) -> Engine:
    timeouts = {"connect_timeout": NETWORK_TIMEOUT_S, "tcp_user_timeout": NETWORK_TIMEOUT_S * 3000}
    try:
        return _engine(url, pool_pre_ping=True, connect_args=timeouts)
    except ImportError as error:
        raise SetupError(
            'PostgreSQL needs its driver. In the slgpn checkout, run `pip install ".[postgres]"`.'
        ) from error
