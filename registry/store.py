"""The catalogs in memory, kept in step with the database, and the transaction that changes one."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update
from sqlalchemy.exc import DBAPIError

from slgpn.diagnosis.bundle import shipped_bundle
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.session import Device
from slgpn.errors import CatalogFailure, NotFound, SlgpnError
from slgpn.records.names import check_name, check_text
from slgpn.registry.database import Database
from slgpn.registry.loading import Stored, load, row_of
from slgpn.registry.model_store import ModelStore, add_model, find_bundle
from slgpn.registry.saving import save_difference
from slgpn.registry.tables import catalogs, now, revisions

MAX_CAUSE_CHARS = 500

log = logging.getLogger(__name__)


def missing_catalog(name: str) -> NotFound:
    return NotFound(
        f"There is no catalog {name[:100]!r}. GET /catalogs and `slgpn catalogs list` name them.",
        field="catalog",
    )


def head_of(connection: Connection, name: str) -> Row[Any] | None:
    """The catalog's row, also if it was removed."""
    named = catalogs.c.name == check_name(name, "catalog")
    return connection.execute(select(catalogs).where(named)).first()


class Draft:
    """One catalog, locked against other writers. Nothing is stored without `commit` or `keep`."""

    def __init__(self, connection: Connection, base: Stored, author: str, *, created: bool) -> None:
        self.connection, self.row, self.catalog = connection, base.row, base.catalog
        self.description, self.author, self.created = base.description, author, created
        self.stored: Stored | None = None
        self.removed = self.kept = False

    def keep(self) -> None:
        """Store what was written to the connection, even if the catalog did not change."""
        self.kept = True

    def commit(
        self,
        catalog: Catalog,
        action: str,
        summary: str,
        note: str | None,
        *,
        removed: bool = False,
    ) -> Catalog:
        """Store `catalog` as the next revision, however many steps led to it."""
        last_code = max(catalog.last_code, self.catalog.last_code)
        number = self.catalog.revision + 1
        if (catalog.revision, catalog.last_code) != (number, last_code):
            catalog = catalog.changed(revision=number, last_code=last_code)
        _ = catalog.classifier  # What cannot be fitted must not be stored.
        token = secrets.token_hex(8)
        self.connection.execute(
            insert(revisions),
            {
                "catalog_id": self.row,
                "number": number,
                "token": token,
                "model_id": row_of(catalog.model),
                "sample_rate": catalog.sample_rate,
                "action": action,
                "summary": summary,
                "author": self.author,
                "note": check_text(note, "note"),
                "created_at": now(),
            },
        )
        save_difference(self.connection, self.row, self.catalog, catalog)
        head = {"name": catalog.name, "revision": number, "last_code": last_code}
        self.connection.execute(
            update(catalogs).where(catalogs.c.id == self.row),
            head | {"description": self.description, "removed": removed},
        )
        self.catalog, self.stored = catalog, Stored(self.row, token, self.description, catalog)
        self.removed = removed
        return catalog


class Store:
    def __init__(self, database: Database, device: Device) -> None:
        self.database = database
        self.models = ModelStore(device)
        self.cached: dict[str, Stored] = {}
        """The latest known revision of each catalog, fitted. Replaced whole, never edited."""
        self.failures: dict[str, str] = {}
        """By name, why the last refresh left a catalog out."""
        self._publishing = threading.Lock()

    def base_model(self) -> Model:
        """The model that comes with this release, on which new catalogs start."""
        with self.database.read() as connection:
            row = find_bundle(connection, shipped_bundle())
        if row is None:
            with self.database.write("catalogs") as connection:
                row = add_model(connection, shipped_bundle(), "slgpn")
        with self.database.read() as connection:
            return self.models.load(connection, row)

    def find(self, name: str) -> Stored | None:
        """The catalog as the database has it now."""
        with self.database.read() as connection:
            head = head_of(connection, name)
            if head is None or head.removed:
                return None
            stored = self._load(connection, head, self.cached.get(name))
        with _blamed_on(name):
            self._publish(stored)
        return stored

    def get(self, name: str) -> Stored:
        if (stored := self.find(name)) is None:
            raise missing_catalog(name)
        return stored

    def refresh(self) -> list[Stored]:
        """Bring every catalog in memory up to date.

        One that does not load is left out: its last revision may hold a label since corrected.
        """
        before = self.cached
        loaded: list[Stored] = []
        fresh: dict[str, Stored] = {}
        failures: dict[str, str] = {}
        with self.database.read() as connection:
            for head in connection.execute(select(catalogs).where(~catalogs.c.removed)).all():
                try:
                    loaded.append(self._load(connection, head, before.get(head.name)))
                except CatalogFailure as error:
                    failures[head.name] = str(error)
        for stored in loaded:
            try:
                with _blamed_on(name := stored.catalog.name):
                    _ = stored.catalog.classifier
                fresh[name] = stored
            except CatalogFailure as error:
                failures[name] = str(error)
        for name, message in failures.items():
            if self.failures.get(name) != message:
                log.error("%s", message)
        with self._publishing:
            if self.cached is not before:
                # What a writer did meanwhile may be newer than this snapshot.
                for name, stored in self.cached.items():
                    if before.get(name) is not stored and not _supersedes(fresh.get(name), stored):
                        fresh[name] = stored
                fresh = {n: s for n, s in fresh.items() if n in self.cached or n not in before}
            self.cached, self.failures = fresh, failures
        return sorted(fresh.values(), key=lambda stored: stored.catalog.name)

    @contextmanager
    def edit(
        self, name: str, author: str, *, create_on: Model | None = None, removed_too: bool = False
    ) -> Iterator[Draft]:
        """Lock a catalog. With `create_on`, one that is not there starts empty on that model.

        A removed catalog comes back with its history, so its codes are still never reused.
        """
        with self.database.write("catalogs") as connection:
            head = head_of(connection, name)
            absent = head is None or head.removed
            if head is not None and (not absent or create_on or removed_too):
                base = self._load(connection, head, self.cached.get(name))
            elif create_on:
                blank = {"description": "", "revision": 0, "last_code": 0, "removed": False}
                added = insert(catalogs).values(name=name, **blank).returning(catalogs.c.id)
                base = Stored(
                    connection.execute(added).scalar_one(), "", "", Catalog(create_on, name)
                )
            else:
                raise missing_catalog(name)
            draft = Draft(connection, base, author, created=absent)
            if absent and create_on:
                revision = base.catalog.revision
                draft.catalog = base.catalog.changed(model=create_on, revision=revision)
            yield draft
            if draft.stored is None:
                if not draft.kept:
                    connection.rollback()
                return
        if draft.removed or draft.catalog.name != name:
            with self._publishing:
                self.cached = {n: s for n, s in self.cached.items() if n != name}
        if not draft.removed:
            self._publish(draft.stored)

    def require_a_catalog(self) -> None:
        """Raises if there are catalogs and none loads, as on a device that does not work."""
        if self.failures and not self.cached:
            raise CatalogFailure(self.failures[min(self.failures)])

    def _load(self, connection: Connection, head: Row[Any], known: Stored | None) -> Stored:
        with _blamed_on(head.name):
            return load(connection, self.models, head, known=known)

    def _publish(self, stored: Stored) -> None:
        _ = stored.catalog.classifier
        with self._publishing:
            if not _supersedes(self.cached.get(stored.catalog.name), stored):
                self.cached = self.cached | {stored.catalog.name: stored}


@contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    """Whatever goes wrong, other than in the database itself, is this one catalog's failure."""
    try:
        yield
    except DBAPIError:
        raise
    except Exception as error:
        cause = str(error)[:MAX_CAUSE_CHARS]
        if not isinstance(error, SlgpnError):
            cause = f"{type(error).__name__}: {cause.rstrip('.')}."
        raise CatalogFailure(
            f"The catalog {name!r} does not load. {cause} If its data is damaged, restore a backup."
        ) from error


def _supersedes(one: Stored | None, other: Stored) -> bool:
    return (
        one is not None and one.row == other.row and one.catalog.revision >= other.catalog.revision
    )
