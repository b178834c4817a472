"""Registering sensors, reading their state, and what an engineer does about an alarm."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from slgpn.errors import Conflict, InvalidInput, NotFound
from slgpn.records.assets import (
    SENSOR_STATE_CODES,
    STATE_CODES,
    Asset,
    AssetEvent,
    Cause,
    Sensor,
    SensorState,
    State,
)
from slgpn.records.names import check_name, check_text
from slgpn.registry import alarms
from slgpn.registry.alarms import Watch
from slgpn.registry.database import announce
from slgpn.registry.operation import Operations
from slgpn.registry.store import head_of, missing_catalog
from slgpn.registry.tables import asset_events, assets, catalogs, classes, now, readings
from slgpn.settings import Settings
from slgpn.signals.bearing import Bearing
from slgpn.signals.files.names import unit_key
from slgpn.signals.recording import MAX_RPM, check_rate

MAX_SPEED_RATIO = 10_000.0
WITH_CATALOG = select(assets, catalogs.c.name.label("catalog")).join_from(assets, catalogs)
UNWATCHED = {"watch": Watch(), "settled_watch": Watch(), "latched": False}
NO_BASELINE = {"baseline_rms": None, "baseline_max_rms": None}


def missing_asset(name: str) -> NotFound:
    return NotFound(
        f"There is no asset {name[:100]!r}. Register it with PUT /assets/{{name}} or "
        "`slgpn assets put`.",
        field="asset",
    )


def asset_row(connection: Connection, name: str, *, lock: bool = False) -> Row[Any]:
    named = assets.c.name == check_name(name, "asset")
    if lock:
        connection.execute(select(assets.c.id).where(named).with_for_update())
    if (row := connection.execute(WITH_CATALOG.where(named)).first()) is None:
        raise missing_asset(name)
    return row


def state_of(row: Any) -> State:
    return "alarm" if row.latched else row.watch["state"]


def settle(connection: Connection, row: Row[Any], watch: Watch, **values: Any) -> None:
    """Make `watch` the asset's state for good: no reading that arrives late replays past it."""
    last_id = connection.scalar(
        select(func.max(readings.c.id)).where(readings.c.asset_id == row.id)
    )
    # A reading dated far ahead must not shut out the true ones that follow.
    at = row.last_reading_at and min(row.last_reading_at, now())
    settled = {"watch": watch, "settled_watch": watch, "settled_id": last_id or 0, "settled_at": at}
    connection.execute(update(assets).where(assets.c.id == row.id).values(settled | values))
    announce(connection, "states")


def log_event(
    connection: Connection, asset_id: int, action: str, author: str | None, note: str | None
) -> None:
    event = {"action": action, "author": author, "note": check_text(note, "note")}
    connection.execute(insert(asset_events).values(asset_id=asset_id, created_at=now(), **event))


class Assets(Operations):
    def all(self) -> list[Asset]:
        """The most urgent first."""
        with self.store.database.read() as connection:
            rows = connection.execute(WITH_CATALOG)
            found = self._describe(connection, rows.all())
        return sorted(found, key=_urgency)

    def states(self) -> dict[str, State]:
        with self.store.database.read() as connection:
            rows = connection.execute(select(assets.c.name, assets.c.latched, assets.c.watch))
            return {row.name: state_of(row) for row in rows}

    def get(self, name: str) -> Asset:
        with self.store.database.read() as connection:
            return self._describe(connection, [asset_row(connection, name)])[0]

    def put(self, sensors: Sequence[Sensor]) -> list[Asset]:
        """Register or change sensors, all or none. History and alarms stay."""
        if len({sensor.name for sensor in sensors}) < len(sensors):
            raise InvalidInput("Two of the assets have the same name.", field="name")
        # The catalogs' lock keeps one from being removed while an asset joins it.
        with self.store.database.write("catalogs") as connection:
            announce(connection, "assets")
            for sensor in sensors:
                _put(connection, sensor)
            return self._describe(connection, [asset_row(connection, s.name) for s in sensors])

    def remove(self, name: str) -> None:
        """Its history goes with it. Samples that were enrolled from it stay."""
        with self.store.database.write("assets") as connection:
            row = asset_row(connection, name, lock=True)
            if row.latched:
                raise Conflict(f"{name!r} is in alarm. Acknowledge that first.", field="asset")
            connection.execute(delete(assets).where(assets.c.id == row.id))

    def acknowledge(self, name: str, *, note: str | None = None) -> Asset:
        """Release the alarm. While the readings still show the fault, the state stays `alarm`."""
        with self.store.database.write() as connection:
            row = asset_row(connection, name, lock=True)
            watch = alarms.acknowledged(Watch.of(row.watch))
            settle(connection, row, watch, latched=False)
            log_event(connection, row.id, "acknowledge", self.author, note)
        return self.get(name)

    def events(self, name: str, *, limit: int = 100) -> list[AssetEvent]:
        """Newest first."""
        with self.store.database.read() as connection:
            own = select(asset_events).where(
                asset_events.c.asset_id == asset_row(connection, name).id
            )
            rows = connection.execute(own.order_by(asset_events.c.id.desc()).limit(limit))
            return [AssetEvent(row.action, row.author, row.note, row.created_at) for row in rows]

    def _describe(self, connection: Connection, rows: Sequence[Row[Any]]) -> list[Asset]:
        faults = select(classes.c.catalog_id).where(classes.c.until.is_(None), ~classes.c.healthy)
        with_faults = set(connection.scalars(faults.distinct()))
        return [_describe(row, row.catalog_id in with_faults, self.settings) for row in rows]


def _put(connection: Connection, sensor: Sensor) -> None:
    check_name(sensor.name, "asset")
    check_text(sensor.unit, "unit")
    if sensor.sample_rate is not None:
        check_rate(sensor.sample_rate, "sample_rate")
    if not 1 / MAX_SPEED_RATIO <= sensor.speed_ratio <= MAX_SPEED_RATIO:
        limits = f"{1 / MAX_SPEED_RATIO:g} to {MAX_SPEED_RATIO:g}"
        raise InvalidInput(f"speed_ratio must be from {limits}.", field="speed_ratio")
    if not 0 <= (sensor.min_rpm or 0) <= MAX_RPM:
        raise InvalidInput(f"min_rpm must be from 0 to {MAX_RPM:.0f}.", field="min_rpm")
    head = head_of(connection, sensor.catalog)
    if head is None or head.removed:
        raise missing_catalog(sensor.catalog)
    values = {field.name: getattr(sensor, field.name) for field in fields(Sensor)}
    del values["catalog"]
    values["catalog_id"] = head.id
    old = connection.execute(select(assets).where(assets.c.name == sensor.name)).first()
    if old is None:
        connection.execute(
            insert(assets).values(values | UNWATCHED | {"settled_id": 0, "reset_id": 0})
        )
        return
    if old.catalog_id != head.id:
        values["baseline_samples"] = None  # They stay in the old catalog, as ordinary samples.
    if old.unit and sensor.unit and unit_key(old.unit) != unit_key(sensor.unit):
        values |= NO_BASELINE  # A level in the old unit would raise or hide alarms in the new one.
    connection.execute(update(assets).where(assets.c.id == old.id).values(values))


def _describe(row: Row[Any], has_fault_classes: bool, settings: Settings) -> Asset:
    watch, state, latest = Watch.of(row.watch), state_of(row), row.latest or {}
    sensor_state: SensorState = "broken" if watch.broken else "ok"
    if row.heard_at is None:
        sensor_state = "no_data"
    elif now() - row.heard_at > timedelta(seconds=settings.silent_after_seconds):
        sensor_state = "silent"
    detectors: dict[Cause, object] = {
        "class": has_fault_classes,
        "evidence": latest.get("location") if latest else row.bearing,
        "level": row.baseline_rms,
    }
    return Asset(
        name=row.name,
        catalog=row.catalog,
        sample_rate=row.sample_rate,
        unit=row.unit,
        bearing=row.bearing and Bearing(**row.bearing),
        speed_ratio=row.speed_ratio,
        min_rpm=row.min_rpm,
        state=state,
        state_code=STATE_CODES[state],
        causes=sorted({*watch.causes, *(row.alarm_causes if row.latched else ())}),
        detectors=[cause for cause, ready in detectors.items() if ready],
        acknowledged=not row.latched,
        sensor_state=sensor_state,
        sensor_state_code=SENSOR_STATE_CODES[sensor_state],
        baseline_rms=row.baseline_rms,
        alarm_rms=alarms.alarm_level(row.baseline_rms, row.baseline_max_rms, settings),
        last_reading_at=row.last_reading_at,
        rms=latest.get("rms"),
        fault_class=latest.get("fault_class"),
        location=latest.get("location"),
    )


def _urgency(asset: Asset) -> tuple[int, bool, bool, str]:
    troubled = asset.sensor_state in ("broken", "silent")
    return -max(asset.state_code, 1), asset.acknowledged, not troubled, asset.name
