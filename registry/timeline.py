"""Placing a reading among an asset's others, whenever it arrives."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, func, select, update

from slgpn.registry.alarms import Signs, Watch, advance
from slgpn.registry.tables import now, readings
from slgpn.settings import Settings

REPLAY_READINGS = 100
"""A late reading is too far back to move the present state if more than these follow it."""
WRONG_CLOCK = timedelta(days=1)


@dataclass(frozen=True)
class Placement:
    own: Watch
    """Just after this reading."""
    current: Watch
    """After all of them."""
    raised: Watch | None
    """Where an alarm began that was not there before."""
    last_at: datetime
    """The time of the asset's latest reading, which may be this one."""


def place(
    connection: Connection, asset: Row[Any], signs: Signs, at: datetime, settings: Settings
) -> Placement:
    last_at, current = asset.last_reading_at, Watch.of(asset.watch)
    # A reading from a clock that ran far ahead must not stay the latest for years.
    if last_at is not None and last_at > (horizon := max(at, now()) + WRONG_CLOCK):
        believable = readings.c.asset_id == asset.id, readings.c.timestamp <= horizon
        last_at = connection.scalar(select(func.max(readings.c.timestamp)).where(*believable))
        current = _watch_before(connection, asset, horizon)
    is_latest = last_at is None or at > last_at
    last_at = at if is_latest else last_at
    if asset.settled_at is not None and at < asset.settled_at:
        return Placement(current, current, None, last_at)
    before = current if is_latest else _watch_before(connection, asset, at)
    watch = own = advance(before, signs, at.timestamp(), settings)
    raised = own if _raises(before, own) else None
    if is_latest:
        return Placement(own, own, raised, last_at)

    following = _unsettled(asset).where(readings.c.timestamp > at, readings.c.timestamp <= last_at)
    rows = connection.execute(
        following.order_by(readings.c.timestamp).limit(REPLAY_READINGS + 1)
    ).all()
    changed = []
    for row in rows[:REPLAY_READINGS]:
        shown = Signs(row.signs["kind"], tuple(row.signs["causes"]))
        before, watch = watch, advance(watch, shown, row.timestamp.timestamp(), settings)
        if watch == Watch.of(row.watch):
            break
        raised = watch if _raises(before, watch) else raised
        changed.append({"row": row.id, "watch": watch})
    if changed:
        connection.execute(update(readings).where(readings.c.id == bindparam("row")), changed)
    return Placement(own, watch if len(changed) == len(rows) else current, raised, last_at)


def _raises(before: Watch, after: Watch) -> bool:
    return after.state == "alarm" and before.state != "alarm"


def _unsettled(asset: Row[Any]) -> Select[Any]:
    """The readings since the last acknowledgement, baseline or reset."""
    query: Select[Any] = select(
        readings.c.id, readings.c.timestamp, readings.c.signs, readings.c.watch
    )
    query = query.where(readings.c.asset_id == asset.id, readings.c.id > asset.settled_id)
    return (
        query if asset.settled_at is None else query.where(readings.c.timestamp >= asset.settled_at)
    )


def _watch_before(connection: Connection, asset: Row[Any], at: datetime) -> Watch:
    earlier = _unsettled(asset).where(readings.c.timestamp < at)
    found = connection.execute(earlier.order_by(readings.c.timestamp.desc()).limit(1)).first()
    return Watch.of(found.watch if found else asset.settled_watch)
