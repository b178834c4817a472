"""Reading an asset's diagnoses back, the recordings kept behind them, and their retention."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, delete, select

from slgpn.diagnosis.answer import Diagnosis
from slgpn.errors import NotFound, TooLarge
from slgpn.records.assets import STATE_CODES, HistoryPage, StoredReading
from slgpn.records.submission import Submission
from slgpn.registry.assets import asset_row
from slgpn.registry.operation import Operations
from slgpn.registry.packing import unpack
from slgpn.registry.tables import MAX_ID, assets, kept, now, readings

PAGE_ROWS = 1000
READINGS = (
    select(readings, assets.c.name.label("asset"), kept.c.size.is_not(None).label("kept"))
    .join_from(readings, assets)
    .outerjoin(kept, kept.c.reading_id == readings.c.id)
)


@cache
def _adapter() -> TypeAdapter[Diagnosis]:
    return TypeAdapter(Diagnosis)


def diagnosis_of(row: Row[Any]) -> Diagnosis:
    return _adapter().validate_python(row.diagnosis)


def reading_of(row: Row[Any]) -> StoredReading:
    """From a row of READINGS."""
    return StoredReading(
        **vars(diagnosis_of(row)),
        id=row.id,
        asset=row.asset,
        timestamp=row.timestamp,
        stored=True,
        state=row.state,
        state_code=STATE_CODES[row.state],
        rpm=row.rpm,
        kept=bool(row.kept),
    )


def kept_recording(connection: Connection, reading_id: int) -> Submission:
    query = (
        select(kept.c.recording, readings.c.timestamp, assets.c.name)
        .join_from(kept, readings)
        .join(assets, assets.c.id == readings.c.asset_id)
        .where(kept.c.reading_id == max(min(reading_id, MAX_ID), 0))
    )
    if (row := connection.execute(query).first()) is None:
        raise NotFound(
            f"No recording is kept for diagnosis {reading_id}. An asset's history marks those "
            "that are with `kept`.",
            field="diagnosis_ids",
        )
    return Submission(unpack(row.recording), f"diagnosis {reading_id}", row.name, row.timestamp)


class History(Operations):
    def page(
        self,
        asset: str,
        *,
        since: datetime | None = None,
        before: datetime | None = None,
        limit: int = 100,
    ) -> HistoryPage:
        query = READINGS.order_by(readings.c.timestamp.desc()).limit(limit + 1)
        if since is not None:
            query = query.where(readings.c.timestamp >= since)
        if before is not None:
            query = query.where(readings.c.timestamp < before)
        with self.store.database.read() as connection:
            own = readings.c.asset_id == asset_row(connection, asset).id
            rows = connection.execute(query.where(own)).all()
        found = [reading_of(row) for row in rows[:limit]]
        return HistoryPage(found, found[-1].timestamp if len(rows) > limit else None)

    def recordings(self, diagnosis_ids: Sequence[int]) -> list[Submission]:
        """The kept recordings behind these diagnoses."""
        found, points = [], 0
        with self.store.database.read() as connection:
            for reading_id in diagnosis_ids:
                found.append(kept_recording(connection, reading_id))
                points += len(found[-1].recording.samples)
                if points > self.settings.max_request_points:
                    raise TooLarge(
                        f"These recordings exceed {self.settings.max_request_points} points. Enrol "
                        "fewer at a time.",
                        field="diagnosis_ids",
                    )
        return found

    def expire(self) -> int:
        """Delete readings that arrived before the retention period. Alarm states stay."""
        if self.settings.retention_days is None:
            return 0
        cutoff = now() - timedelta(days=self.settings.retention_days)
        old = select(readings.c.id).where(readings.c.received_at < cutoff).limit(PAGE_ROWS)
        total = 0
        while True:
            with self.store.database.write() as connection:
                count = connection.execute(delete(readings).where(readings.c.id.in_(old))).rowcount
            total += count
            if count < PAGE_ROWS:
                return total
