"""The catalogs in memory, kept in step with the database, and the transaction that changes one."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from slgpn.diagnosis.bundle import shipped_bundle
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.session import Device
from slgpn.errors import NotFound
from slgpn.records.names import check_name, check_text
from slgpn.registry.database import Database
from slgpn.registry.loading import Stored, load, row_of
from slgpn.registry.model_store import ModelStore, add_model, find_bundle
from slgpn.registry.saving import save_difference
from slgpn.registry.tables import catalogs, now, revisions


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
            stored = load(connection, self.models, head, known=self.cached.get(name))
        self._publish(stored)
        return stored

    def get(self, name: str) -> Stored:
        if (stored := self.find(name)) is None:
            raise missing_catalog(name)
        return stored

    def refresh(self) -> list[Stored]:
        """Bring every catalog in memory up to date."""
        before = self.cached
        with self.database.read() as connection:
            heads = connection.execute(select(catalogs).where(~catalogs.c.removed)).all()
            fresh = {
                h.name: load(connection, self.models, h, known=before.get(h.name)) for h in heads
            }
        for stored in fresh.values():
            _ = stored.catalog.classifier
        with self._publishing:
            if self.cached is not before:
                # What a writer did meanwhile may be newer than this snapshot.
                for name, stored in self.cached.items():
                    if before.get(name) is not stored and not _supersedes(fresh.get(name), stored):
                        fresh[name] = stored
                fresh = {n: s for n, s in fresh.items() if n in self.cached or n not in before}
            self.cached = fresh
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
                base = load(connection, self.models, head, known=self.cached.get(name))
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

    def _publish(self, stored: Stored) -> None:
        _ = stored.catalog.classifier
        with self._publishing:
            if not _supersedes(self.cached.get(stored.catalog.name), stored):
                self.cached = self.cached | {stored.catalog.name: stored}


def _supersedes(one: Stored | None, other: Stored) -> bool:
    return (
        one is not None and one.row == other.row and one.catalog.revision >= other.catalog.revision
    )
