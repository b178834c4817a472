"""From rows to a catalog, at any revision."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, and_, or_, select, union

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import FaultClass, Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.model import Model
from slgpn.errors import NotFound
from slgpn.registry.model_store import ModelStore, StoredModel
from slgpn.registry.tables import MAX_INTEGER, classes, embeddings, memberships, revisions, samples

UNLABELLED = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredSample(Sample):
    row: int


@dataclass(frozen=True)
class Stored:
    """A catalog with its place in the registry."""

    row: int
    token: str
    """Tells this revision from one with the same number, as after a restore."""
    description: str
    catalog: Catalog


def row_of(part: Sample | Model) -> int:
    """The row behind a sample or a model that came from the registry."""
    assert isinstance(part, StoredSample | StoredModel)
    return part.row


def load(
    connection: Connection,
    models: ModelStore,
    head: Row[Any],
    *,
    number: int | None = None,
    known: Stored | None = None,
) -> Stored:
    """Revision `number` of the catalog in the row `head`, by default its latest.

    Given an earlier revision as `known`, only the classes that changed since are read.
    """
    number = head.revision if number is None else number
    revision = _revision(connection, head.id, number)
    if revision is None:
        raise NotFound(f"{head.name!r} has revisions 1 to {head.revision}.", field="revision")
    if known and known.token == revision.token:
        return known
    model = models.load(connection, revision.model_id)
    base = _usable_base(connection, known, head.id, model)
    changed = _changed_codes(connection, head.id, base.revision) if base else None
    members = _members(connection, head.id, number, model, changed)

    bundled = {entry.label: entry.samples for entry in model.bundle.classes}
    before = {entry.code: entry for entry in base.classes} if base else {}
    entries = []
    query = select(classes).where(_holds(classes, head.id, number)).order_by(classes.c.code)
    for row in connection.execute(query):
        old = before.get(row.code) if changed is not None and row.code not in changed else None
        if old and (old.label, old.healthy, old.origin) == (row.label, row.healthy, row.origin):
            entries.append(old)
            continue
        own = old.samples if old else tuple(sorted(members[row.code], key=lambda s: s.id))
        inherited = bundled.get(row.origin, ())
        entries.append(FaultClass(row.label, row.code, row.healthy, own, inherited, row.origin))
    pool_is_new = base is None or changed is None or UNLABELLED in changed
    state: dict[str, Any] = {
        "name": head.name,
        "sample_rate": revision.sample_rate,
        "revision": number,
        "classes": tuple(entries),
        "last_code": head.last_code,
        **({"unlabelled": tuple(members[UNLABELLED])} if pool_is_new else {}),
    }
    catalog = base.changed(**state) if base else Catalog(model, **state)
    return Stored(head.id, revision.token, head.description, catalog)


def _revision(connection: Connection, catalog_id: int, number: int) -> Row[Any] | None:
    if not 0 < number <= MAX_INTEGER:
        return None
    which = and_(revisions.c.catalog_id == catalog_id, revisions.c.number == number)
    return connection.execute(select(revisions).where(which)).first()


def _usable_base(
    connection: Connection, known: Stored | None, catalog_id: int, model: StoredModel
) -> Catalog | None:
    if known is None or known.catalog.model is not model:
        return None
    revision = _revision(connection, catalog_id, known.catalog.revision)
    return known.catalog if revision and revision.token == known.token else None


def _holds(table: Table, catalog_id: int, number: int) -> ColumnElement[bool]:
    still = or_(table.c.until.is_(None), table.c.until > number)
    return and_(table.c.catalog_id == catalog_id, table.c.since <= number, still)


def _changed_codes(connection: Connection, catalog_id: int, after: int) -> set[int]:
    codes = select(memberships.c.class_code).where(memberships.c.catalog_id == catalog_id)
    either = union(
        codes.where(memberships.c.since > after), codes.where(memberships.c.until > after)
    )
    return set(connection.scalars(either))


def _members(
    connection: Connection, catalog_id: int, number: int, model: StoredModel, codes: set[int] | None
) -> dict[int, list[Sample]]:
    query = (
        select(
            memberships.c.class_code,
            memberships.c.confirmed,
            samples.c.id,
            samples.c.fingerprint,
            embeddings.c.data,
        )
        .join_from(memberships, samples)
        .join(embeddings)
        .where(_holds(memberships, catalog_id, number), embeddings.c.model_id == model.row)
        .order_by(samples.c.id)
    )
    if codes is not None:
        query = query.where(memberships.c.class_code.in_(codes))
    members: dict[int, list[Sample]] = defaultdict(list)
    for code, confirmed, row, fingerprint, data in connection.execute(query):
        sample = StoredSample(fingerprint, Embeddings.from_bytes(data), confirmed, row=row)
        members[code].append(sample)
    return members
