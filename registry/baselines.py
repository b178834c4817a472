"""An asset's healthy baseline: its level, and its samples in the catalog's healthy class."""

import statistics
from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, update

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.editing import without_samples
from slgpn.errors import Conflict
from slgpn.records.assets import Asset, Baseline
from slgpn.records.submission import Submission
from slgpn.registry import alarms
from slgpn.registry.alarms import Watch
from slgpn.registry.assets import NO_BASELINE, Assets, asset_row, log_event, settle
from slgpn.registry.enrolment import Embedded
from slgpn.registry.history import READINGS, kept_recording
from slgpn.registry.tables import assets, readings

BASELINE_SAMPLES = 20
BASELINE_READINGS = 10_000


class AssetCare(Assets):
    """The operations on assets, with those that also change a catalog."""

    def baseline(
        self,
        name: str,
        *,
        start: datetime | None = None,
        end: datetime | None = None,
        label: str | None = None,
        note: str | None = None,
    ) -> Baseline:
        """Declare a period healthy: by default, all since the last reset.

        Readings with fault evidence or a fault class are left out, whatever the period.
        """
        with self.store.database.read() as connection:
            asset = asset_row(connection, name)
            period = _period(connection, asset, start, end)
            sound = [row for row in period if _is_sound(row)]
            items = _spread(connection, [row.id for row in sound if row.kept])
        if not sound:
            raise Conflict(
                f"{name!r} has {len(period)} readings in that period, and none is both usable and "
                "free of faults. Choose another period.",
                field="start",
            )
        embedded = Embedded(self.store.get(asset.catalog).catalog, items) if items else None
        levels = [row.diagnosis["rms"] for row in sound]
        with self.store.edit(asset.catalog, self.author) as draft:
            asset, added = asset_row(draft.connection, name, lock=True), []
            if embedded is not None:
                embedded.store(draft, labelled=True)
                added = list(embedded.added.values())
            if embedded is not None and added:
                target = label or _healthy_label(draft.catalog)
                new = draft.catalog.with_samples(target, added, embedded.rate, healthy=True)
                draft.commit(new, "baseline", f"Enrolled {len(added)} samples of {name!r}", note)
            settle(
                draft.connection,
                asset,
                alarms.rebased(Watch.of(asset.watch)),
                baseline_rms=statistics.median(levels),
                baseline_max_rms=float(np.quantile(levels, 0.95, method="lower")),
                baseline_samples=[*(asset.baseline_samples or []), *(s.id for s in added)],
            )
            log_event(draft.connection, asset.id, "baseline", self.author, note)
            draft.keep()
        warnings = draft.catalog.warnings
        if not items:
            warnings.append(
                "No recording of that period is kept any more, so only its level was set."
            )
        skipped = len(period) - len(sound)
        return Baseline(
            self.get(name), draft.catalog.revision, len(sound), len(added), skipped, warnings
        )

    def reset(self, name: str, *, note: str | None = None) -> Asset:
        """After a replacement: end the alarm and forget this asset's baseline."""
        with self.store.edit(self.get(name).catalog, self.author) as draft:
            asset = asset_row(draft.connection, name, lock=True)
            healthy = {
                key for entry in draft.catalog.classes if entry.healthy for key in entry.by_id
            }
            if own := healthy.intersection(asset.baseline_samples or ()):
                summary = f"Removed the {len(own)} baseline samples of {name!r}"
                draft.commit(without_samples(draft.catalog, own), "reset", summary, note)
            forgotten = {"latched": False, "latest": None, "baseline_samples": None, **NO_BASELINE}
            settle(draft.connection, asset, Watch(), **forgotten)
            restarted = {"reset_id": assets.c.settled_id, "reset_at": assets.c.settled_at}
            draft.connection.execute(
                update(assets).where(assets.c.id == asset.id).values(restarted)
            )
            log_event(draft.connection, asset.id, "reset", self.author, note)
            draft.keep()
        return self.get(name)


def _period(
    connection: Connection, asset: Row[Any], start: datetime | None, end: datetime | None
) -> list[Row[Any]]:
    query = READINGS.where(readings.c.asset_id == asset.id, readings.c.id > asset.reset_id)
    for earliest in (start, asset.reset_at):
        if earliest is not None:
            query = query.where(readings.c.timestamp >= earliest)
    if end is not None:
        query = query.where(readings.c.timestamp <= end)
    return list(
        connection.execute(query.order_by(readings.c.timestamp.desc()).limit(BASELINE_READINGS))
    )


def _is_sound(row: Row[Any]) -> bool:
    judged = row.diagnosis["status"] not in ("bad_signal", "insufficient_motion")
    return judged and not {"class", "evidence"}.intersection(row.signs["causes"])


def _spread(connection: Connection, ids: list[int]) -> list[Submission]:
    """Recordings from all over the period, so that its speeds and loads are all there."""
    chosen = np.linspace(0, len(ids) - 1, min(len(ids), BASELINE_SAMPLES)).round().astype(int)
    return [kept_recording(connection, ids[position]) for position in chosen]


def _healthy_label(catalog: Catalog) -> str:
    return next((entry.label for entry in catalog.classes if entry.healthy), "normal")
