"""Storing an asset's diagnoses, and moving its alarm state with each."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, delete, insert, select, update

from slgpn.diagnosis.answer import Diagnosis
from slgpn.errors import Conflict, NotFound, SlgpnError
from slgpn.records.assets import STATE_CODES, Reading, State
from slgpn.records.submission import Submission
from slgpn.registry import alarms
from slgpn.registry.alarms import Signs, Watch
from slgpn.registry.assets import asset_row, log_event, state_of
from slgpn.registry.history import diagnosis_of
from slgpn.registry.operation import Operations
from slgpn.registry.packing import pack
from slgpn.registry.tables import MICROSECOND, assets, kept, now, readings

REPLAY_ROWS = 100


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


class Readings(Operations):
    def store_all(
        self, items: Sequence[tuple[Submission, Diagnosis]]
    ) -> list[Reading | SlgpnError]:
        """One transaction for all. A reading that is refused spoils only its own result."""
        results: dict[int, Reading | SlgpnError] = {}
        # Assets are locked in one order, so that two batches cannot wait for each other.
        order = sorted(range(len(items)), key=lambda position: items[position][0].asset or "")
        with self.store.database.write() as connection:
            for position in order:
                try:
                    results[position] = self._store(connection, *items[position])
                except (Conflict, NotFound) as error:
                    results[position] = error
        return [results[position] for position in range(len(items))]

    def _store(self, connection: Connection, item: Submission, diagnosis: Diagnosis) -> Reading:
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
        counts = asset.settled_at is None or at >= asset.settled_at
        is_latest = asset.last_reading_at is None or at > asset.last_reading_at
        before = Watch.of(asset.watch) if is_latest else _watch_before(connection, asset, at)
        own = alarms.advance(before, signs, at.timestamp(), self.settings) if counts else before
        changes: dict[str, Any] = {"heard_at": now()}
        watch, raised = Watch.of(asset.watch), None
        if counts:
            raised = own if own.state == "alarm" != before.state else None
            watch, raised_later = (
                (own, None) if is_latest else self._replay(connection, asset, at, own)
            )
            raised = raised or raised_later
            changes["watch"] = watch
        if raised:
            changes |= {"latched": True, "alarm_causes": raised.causes}
            if not asset.latched:
                log_event(connection, asset.id, "alarm", None, ", ".join(raised.causes))
        if is_latest:
            changes["last_reading_at"] = at
            if signs.kind != "bad_signal" and diagnosis.status != "insufficient_motion":
                location = evidence and evidence.location
                latest = {"rms": diagnosis.rms, "fault_class": diagnosis.fault_class}
                changes["latest"] = latest | {"location": location}
        state = "alarm" if raised or asset.latched else watch.state
        connection.execute(update(assets).where(assets.c.id == asset.id), changes)
        row = {
            "asset_id": asset.id,
            "timestamp": at,
            "received_at": changes["heard_at"],
            "fingerprint": fingerprint,
            "rpm": item.recording.rpm,
            "state": state,
            "signs": signs,
            "watch": own,
            "diagnosis": replace(diagnosis, evidence=evidence),
        }
        reading_id = connection.execute(insert(readings).returning(readings.c.id), row).scalar_one()
        usable = diagnosis.status in ("classified", "unknown", "no_classes")
        if usable and (signs.kind not in ("healthy", "quiet") or asset.baseline_rms is None):
            self._keep(connection, asset.id, reading_id, item, diagnosis)
        return as_reading(diagnosis, item, state, id=reading_id)

    def _replay(
        self, connection: Connection, asset: Row[Any], after: datetime, watch: Watch
    ) -> tuple[Watch, Watch | None]:
        """Run the readings that follow a late one again. Returns the final watch, and the one at
        which an alarm that was not there before began."""
        raised = None
        later = select(readings.c.id, readings.c.timestamp, readings.c.signs, readings.c.watch)
        later = later.where(_unsettled(asset)).order_by(readings.c.timestamp).limit(REPLAY_ROWS)
        while rows := connection.execute(later.where(readings.c.timestamp > after)).all():
            for row in rows:
                signs = Signs(row.signs["kind"], tuple(row.signs["causes"]))
                following = alarms.advance(watch, signs, row.timestamp.timestamp(), self.settings)
                if following == Watch.of(row.watch):
                    return Watch.of(asset.watch), raised
                if following.state == "alarm" != watch.state:
                    raised = following
                watch, after = following, row.timestamp
                connection.execute(
                    update(readings).where(readings.c.id == row.id), {"watch": watch}
                )
        return watch, raised

    def _keep(
        self,
        connection: Connection,
        asset_id: int,
        reading_id: int,
        item: Submission,
        diagnosis: Diagnosis,
    ) -> None:
        """The newest recording always stays; older ones while the asset is within its bounds."""
        data = pack(item.recording)
        row = {"status": diagnosis.status, "size": len(data), "recording": data}
        connection.execute(insert(kept), row | {"asset_id": asset_id, "reading_id": reading_id})
        own = kept.c.asset_id == asset_id
        sizes = select(kept.c.reading_id, kept.c.size).where(own).order_by(kept.c.reading_id.desc())
        total = 0
        for count, (oldest, size) in enumerate(connection.execute(sizes).all()):
            total += size
            if count and (
                total > self.settings.kept_bytes or count >= self.settings.kept_recordings
            ):
                connection.execute(delete(kept).where(own, kept.c.reading_id <= oldest))
                return


def _unsettled(asset: Row[Any]) -> ColumnElement[bool]:
    since = and_(readings.c.asset_id == asset.id, readings.c.id > asset.settled_id)
    return (
        since if asset.settled_at is None else and_(since, readings.c.timestamp >= asset.settled_at)
    )


def _watch_before(connection: Connection, asset: Row[Any], at: datetime) -> Watch:
    earlier = select(readings.c.watch).where(_unsettled(asset), readings.c.timestamp < at)
    found = connection.scalar(earlier.order_by(readings.c.timestamp.desc()).limit(1))
    return Watch.of(found or asset.settled_watch)


def _free_moment(asset: Row[Any]) -> datetime:
    """Now, for a reading without a timestamp. A coarse clock must not repeat the last one's."""
    moment = now()
    return moment if asset.heard_at is None else max(moment, asset.heard_at + MICROSECOND)
