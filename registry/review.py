"""The kept recordings that a catalog still does not know, grouped by likeness."""

from collections import Counter, defaultdict
from typing import Any

from sqlalchemy import Connection, Row, select

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import Sample
from slgpn.errors import BadSignal, NotFound
from slgpn.evaluation.grouping import group_by_likeness
from slgpn.records.views import UnknownGroup, UnknownPage, UnknownRecording
from slgpn.registry.history import READINGS, kept_recording, reading_of
from slgpn.registry.loading import Stored
from slgpn.registry.store import Store
from slgpn.registry.tables import assets, kept, readings
from slgpn.signals.evidence.result import PARTS

PAGE_BYTES = 64 * 2**20


def unknowns_of(store: Store, name: str, *, offset: int = 0, limit: int = 100) -> UnknownPage:
    """Each recording is embedded again: the model or the classes may have changed since."""
    stored = store.get(name)
    catalog = stored.catalog
    with store.database.read() as connection:
        waiting = _waiting(connection, stored)
    found: list[tuple[Sample, UnknownRecording]] = []
    end, size = offset, 0
    for row in waiting[offset : offset + limit]:
        size += row.size
        if size > PAGE_BYTES and end > offset:
            break
        end += 1
        if entry := _if_still_unknown(store, catalog, row.id):
            found.append(entry)
    groups = [
        group
        for positions in group_by_likeness(catalog, [sample for sample, _ in found])
        for group in _by_part([found[position][1] for position in positions])
    ]
    groups.sort(key=lambda group: -len(group.recordings))
    resolved, following = end - offset - len(found), end if end < len(waiting) else None
    return UnknownPage(name, catalog.revision, groups, len(waiting), resolved, following)


def _by_part(alike: list[UnknownRecording]) -> list[UnknownGroup]:
    """Whatever they sound like, faults located on different parts are not one. A recording that
    shows no part goes with the commonest."""
    located = Counter(item.location for item in alike if item.location in PARTS)
    commonest = max(located, key=located.__getitem__, default=None)
    parts: dict[str | None, list[UnknownRecording]] = defaultdict(list)
    for item in alike:
        parts[item.location if item.location in located else commonest].append(item)
    return [UnknownGroup(members) for members in parts.values()]


def _waiting(connection: Connection, stored: Stored) -> list[Row[Any]]:
    """Every asset's newest, then every asset's second newest: a noisy one hides no other."""
    query = (
        select(readings.c.id, readings.c.asset_id, readings.c.fingerprint, kept.c.size)
        .join_from(kept, readings)
        .join(assets, assets.c.id == kept.c.asset_id)
        .where(assets.c.catalog_id == stored.row, kept.c.status == "unknown")
        .order_by(readings.c.timestamp.desc(), readings.c.id.desc())
    )
    seen = {sample.id for entry in stored.catalog.classes for sample in entry.samples}
    counts, ranked = Counter[int](), []
    for row in connection.execute(query):
        if row.fingerprint not in seen:
            seen.add(row.fingerprint)
            counts[row.asset_id] += 1
            ranked.append((counts[row.asset_id], row))
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])]


def _if_still_unknown(
    store: Store, catalog: Catalog, reading_id: int
) -> tuple[Sample, UnknownRecording] | None:
    try:
        with store.database.read() as connection:
            item = kept_recording(connection, reading_id)
            then = reading_of(connection.execute(READINGS.where(readings.c.id == reading_id)).one())
        [sample] = catalog.embed(item.recording)[1]
    except (BadSignal, NotFound):  # Unfit for the catalog as it is now, or let go a moment ago.
        return None
    nearest = novelty = reason = None
    if catalog.classifier is not None:
        verdicts = catalog.classifier.classify(sample.embeddings[:1])
        if (why := verdicts.reasons[0]) is None:
            return None
        nearest, novelty, reason = (
            catalog.labels[verdicts.nearest[0]],
            verdicts.novelty[0],
            why.code,
        )
    location = then.evidence.location if then.evidence else None
    return sample, UnknownRecording(
        reading_id, then.asset, then.timestamp, nearest, novelty, reason, then.rms, location
    )
