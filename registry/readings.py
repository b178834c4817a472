"""Storing an asset's diagnoses, and moving its alarm state with each."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from slgpn.diagnosis.answer import Diagnosis
from slgpn.errors import Conflict, NotFound, SlgpnError
from slgpn.records.assets import STATE_CODES, Reading, State
from slgpn.records.submission import Submission
from slgpn.registry import alarms, timeline
from slgpn.registry.assets import asset_row, log_event, state_of
from slgpn.registry.database import announce
from slgpn.registry.history import diagnosis_of
from slgpn.registry.operation import Operations
from slgpn.registry.packing import pack
from slgpn.registry.tables import MICROSECOND, assets, kept, now, readings


def as_reading(
    diagnosis: Diagnosis, item: Submission, state: State, *, id: int | None = None
) -> Reading:
    assert item.asset is not None
    return Reading(
        **vars(diagnosis),
        id=id,
        asset=item.asset,
        timestamp=item.timestamp or now(),
        stored=id is not None,
        state=state,
        state_code=STATE_CODES[state],
    )


def in_order(item: Submission) -> tuple[str, datetime]:
    """By asset, so that no two batches wait for each other's locks, then by time."""
    return item.asset or "", item.timestamp or now()


class Readings(Operations):
    def store_all(
        self, items: Sequence[tuple[Submission, Diagnosis]]
    ) -> list[Reading | SlgpnError]:
        """One transaction for all. A reading that is refused spoils only its own result."""
        results: dict[int, Reading | SlgpnError] = {}
        order = sorted(range(len(items)), key=lambda position: in_order(items[position][0]))
        moved: set[int] = set()
        with self.store.database.write() as connection:
            for position in order:
                try:
                    results[position] = self._store(connection, *items[position], moved)
                except (Conflict, NotFound) as error:
                    results[position] = error
            if moved:
                announce(connection, "states")
        return [results[position] for position in range(len(items))]

    def _store(
        self, connection: Connection, item: Submission, diagnosis: Diagnosis, moved: set[int]
    ) -> Reading:
        asset = asset_row(connection, item.asset or "", lock=True)
        at = item.timestamp or _free_moment(asset)
        item, fingerprint = item._replace(timestamp=at), item.recording.fingerprint
        same_time = select(readings).where(
            readings.c.asset_id == asset.id, readings.c.timestamp == at
        )
        if twin := connection.execute(same_time).first():
            if twin.fingerprint != fingerprint:
                raise Conflict(
                    f"{asset.name!r} has other samples at {at.isoformat()}. Give each recording "
                    "the time at which it began.",
                    field="timestamp",
                )
            return as_reading(diagnosis_of(twin), item, state_of(asset), id=twin.id)

        limit = alarms.alarm_level(asset.baseline_rms, asset.baseline_max_rms, self.settings)
        signs = alarms.signs_of(diagnosis, limit)
        evidence = diagnosis.evidence and replace(diagnosis.evidence, spectrum=None)
        placed = timeline.place(connection, asset, signs, at, self.settings)
        changes: dict[str, Any] = {
            "heard_at": now(),
            "watch": placed.current,
            "last_reading_at": placed.last_at,
        }
        if raised := placed.raised:
            changes |= {"latched": True, "alarm_causes": raised.causes}
            if not asset.latched:
                log_event(connection, asset.id, "alarm", None, ", ".join(raised.causes))
        usable = diagnosis.status in ("classified", "unknown", "no_classes")
        if usable and placed.last_at == at:
            latest = {"rms": diagnosis.rms, "fault_class": diagnosis.fault_class}
            changes["latest"] = latest | {"location": evidence and evidence.location}
        state = "alarm" if raised or asset.latched else placed.current.state
        if state != state_of(asset):
            moved.add(asset.id)
        connection.execute(update(assets).where(assets.c.id == asset.id), changes)
        row = {
            "asset_id": asset.id,
            "timestamp": at,
            "received_at": changes["heard_at"],
            "fingerprint": fingerprint,
            "rpm": item.recording.rpm,
            "state": state,
            "signs": signs,
            "watch": placed.own,
            "diagnosis": replace(diagnosis, evidence=evidence),
        }
        reading_id = connection.execute(insert(readings).returning(readings.c.id), row).scalar_one()
        if usable and (signs.kind not in ("healthy", "quiet") or asset.baseline_rms is None):
            self._keep(connection, asset, reading_id, item, diagnosis)
        return as_reading(diagnosis, item, state, id=reading_id)

    def _keep(
        self,
        connection: Connection,
        asset: Row[Any],
        reading_id: int,
        item: Submission,
        diagnosis: Diagnosis,
    ) -> None:
        """The newest recording always stays; older ones while the asset is within its bounds."""
        data = pack(item.recording)
        row = {"status": diagnosis.status, "size": len(data), "recording": data}
        connection.execute(insert(kept), row | {"asset_id": asset.id, "reading_id": reading_id})
        own = select(kept.c.reading_id, kept.c.size).where(kept.c.asset_id == asset.id)
        sizes = {
            row.reading_id: row.size for row in connection.execute(own.order_by(kept.c.reading_id))
        }
        most, most_bytes = self.settings.kept_recordings, self.settings.kept_bytes
        while len(sizes) > most or (len(sizes) > 1 and sum(sizes.values()) > most_bytes):
            ids = list(sizes)
            leaving = ids[0] if asset.baseline_rms is not None else _most_crowded(ids)
            del sizes[leaving]
            connection.execute(delete(kept).where(kept.c.reading_id == leaving))


def _most_crowded(ids: list[int]) -> int:
    """Until there is a baseline, the older half is thinned, so that any period can be chosen."""
    older = range(1, len(ids) // 2)
    return ids[min(older, key=lambda i: ids[i + 1] - ids[i - 1], default=0)]


def _free_moment(asset: Row[Any]) -> datetime:
    """Now, for a reading without a timestamp. A coarse clock must not repeat the last one's."""
    moment = now()
    return moment if asset.heard_at is None else max(moment, asset.heard_at + MICROSECOND)
