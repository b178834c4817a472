"""From a changed catalog to rows: only the difference is written."""

from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import Connection, bindparam, insert, select, update

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import Sample
from slgpn.diagnosis.model import Model
from slgpn.records.names import MAX_TEXT_LENGTH
from slgpn.records.submission import Submission
from slgpn.registry.loading import UNLABELLED, StoredSample, row_of
from slgpn.registry.packing import pack, unpack
from slgpn.registry.tables import classes, embeddings, memberships, now, samples
from slgpn.text import printable


def save_difference(connection: Connection, catalog_id: int, old: Catalog, new: Catalog) -> None:
    was, is_now = _class_rows(old), _class_rows(new)
    if ended := [code for code, *_ in was - is_now]:
        connection.execute(
            update(classes)
            .where(classes.c.catalog_id == catalog_id, classes.c.until.is_(None))
            .where(classes.c.code.in_(ended))
            .values(until=new.revision)
        )
    began = {"catalog_id": catalog_id, "since": new.revision}
    if fresh := is_now - was:
        names = ("code", "label", "healthy", "origin")
        connection.execute(
            insert(classes), [dict(zip(names, row, strict=True)) | began for row in fresh]
        )

    had, has = _membership_rows(old, new), _membership_rows(new, old)
    if left := [{"leaving": row} for row, *_ in had - has]:
        connection.execute(
            update(memberships)
            .where(memberships.c.sample_id == bindparam("leaving"), memberships.c.until.is_(None))
            .values(until=new.revision),
            left,
        )
    if joined := sorted(has - had):
        columns = ("sample_id", "class_code", "confirmed")
        rows = [dict(zip(columns, row, strict=True)) | began for row in joined]
        connection.execute(insert(memberships), rows)


def _class_rows(catalog: Catalog) -> set[tuple[int, str, bool, str | None]]:
    return {(entry.code, entry.label, entry.healthy, entry.origin) for entry in catalog.classes}


def _membership_rows(catalog: Catalog, other: Catalog) -> set[tuple[int, int, bool]]:
    """Those of the classes that `catalog` does not share with `other`."""
    shared = set(other.classes)
    groups = [(entry.code, entry.samples) for entry in catalog.classes if entry not in shared]
    if catalog.unlabelled is not other.unlabelled:
        groups.append((UNLABELLED, catalog.unlabelled))
    return {(row_of(s), code, s.confirmed) for code, members in groups for s in members}


def add_samples(
    connection: Connection,
    catalog_id: int,
    model: Model,
    items: Sequence[tuple[Sample, Submission]],
    author: str,
) -> list[Sample]:
    """Store recordings whole, with their provenance and their embeddings under `model`."""
    if not items:
        return []
    rows = [
        {
            "catalog_id": catalog_id,
            "fingerprint": sample.id,
            "sample_rate": item.recording.sample_rate,
            "points": len(item.recording.samples),
            "rpm": item.recording.rpm,
            "source": item.source and printable(item.source[:MAX_TEXT_LENGTH], "?"),
            "asset": item.asset,
            "recorded_at": item.timestamp,
            "author": author,
            "created_at": now(),
            "recording": pack(item.recording),
        }
        for sample, item in items
    ]
    added = insert(samples).returning(samples.c.id, sort_by_parameter_order=True)
    stored: list[Sample] = [
        StoredSample(sample.id, sample.embeddings, sample.confirmed, row=row)
        for (sample, _), row in zip(items, connection.scalars(added, rows).all(), strict=True)
    ]
    add_embeddings(connection, model, stored)
    return stored


def add_embeddings(connection: Connection, model: Model, stored: Iterable[Sample]) -> None:
    model_id = row_of(model)
    rows = [
        {"sample_id": row_of(sample), "model_id": model_id, "data": sample.embeddings.to_bytes()}
        for sample in stored
    ]
    if rows:
        connection.execute(insert(embeddings), rows)


def recordings_of(
    connection: Connection, members: Iterable[Sample]
) -> Iterator[tuple[Sample, Submission]]:
    """The stored recordings, one at a time, so that memory stays that of the largest."""
    one = select(samples).where(samples.c.id == bindparam("row"))
    for sample in members:
        row = connection.execute(one, {"row": row_of(sample)}).one()
        if row.recording is not None:
            recording = unpack(row.recording)
            yield sample, Submission(recording, row.source, row.asset, row.recorded_at)
