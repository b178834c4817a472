"""An asset's healthy baseline: its level, and its samples in the catalog's healthy class."""

import statistics
from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, select, update

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import FaultClass, Sample, label_key
from slgpn.diagnosis.editing import without_samples
from slgpn.errors import Conflict
from slgpn.records.assets import Asset, Baseline
from slgpn.records.submission import Submission
from slgpn.registry import alarms
from slgpn.registry.alarms import Watch
from slgpn.registry.assets import NO_BASELINE, Assets, asset_row, log_event, settle, state_of
from slgpn.registry.enrolment import Embedded
from slgpn.registry.history import READINGS, kept_recording
from slgpn.registry.store import Draft
from slgpn.registry.tables import assets, classes, readings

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

        Readings with fault evidence or a fault class are left out, whatever the period. Once there
        is a baseline, so are loud and unknown ones, unless `start` is given.
        """
        catalog = self.store.get(self.get(name).catalog).catalog
        with self.store.database.read() as connection:
            asset = asset_row(connection, name)
            if start is None and end is None and _shows_trouble(asset):
                raise Conflict(
                    f"{name!r} is in {state_of(asset)}. Give the `start` and `end` of a period in "
                    "which it was healthy.",
                    field="start",
                )
            period = _period(connection, asset, start, end)
            odd_too = start is not None or asset.baseline_rms is None
            sound = [row for row in period if _is_sound(row, catalog, odd_too)]
            items = _spread(connection, [row.id for row in sound if row.kept])
        if not sound:
            raise Conflict(
                f"{name!r} has {len(period)} readings in that period, and none is both usable and "
                "free of faults. Choose another period.",
                field="start",
            )
        embedded = Embedded(catalog, items) if items else None
        levels = [row.diagnosis["rms"] for row in sound]
        with self.store.edit(asset.catalog, self.author) as draft:
            asset, added = asset_row(draft.connection, name, lock=True), []
            if embedded is not None:
                embedded.store(draft, labelled=True)
                added = list(embedded.added.values())
            if embedded is not None and added:
                new = _with_healthy(draft, label, added, embedded.rate)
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


def _shows_trouble(asset: Row[Any]) -> bool:
    """A new sensor is expected to be unknown. Anything else must not be declared healthy unseen."""
    return bool(asset.latched or set(asset.watch["causes"]) - {"unknown"})


def _is_sound(row: Row[Any], catalog: Catalog, odd_too: bool) -> bool:
    status, causes = row.diagnosis["status"], set(row.signs["causes"])
    enrolled_as = catalog.class_of(row.fingerprint)
    if causes & {"class", "evidence"} or (enrolled_as and not enrolled_as.healthy):
        return False
    odd = status == "unknown" or bool(causes)
    return status not in ("bad_signal", "insufficient_motion") and (odd_too or not odd)


def _spread(connection: Connection, ids: list[int]) -> list[Submission]:
    """Recordings from all over the period, so that its speeds and loads are all there."""
    chosen = np.linspace(0, len(ids) - 1, min(len(ids), BASELINE_SAMPLES)).round().astype(int)
    return [kept_recording(connection, ids[position]) for position in chosen]


def _with_healthy(draft: Draft, label: str | None, added: list[Sample], rate: float) -> Catalog:
    """A healthy class that a reset emptied comes back under its old code."""
    catalog = draft.catalog
    label = label or next((entry.label for entry in catalog.classes if entry.healthy), "normal")
    if catalog.find(label) is None:
        in_use = {entry.code for entry in catalog.classes}
        past = select(classes).where(classes.c.catalog_id == draft.row, classes.c.healthy)
        for row in draft.connection.execute(past.order_by(classes.c.id.desc())).all():
            if label_key(row.label) == label_key(label) and row.code not in in_use:
                members = tuple(sorted(added, key=lambda sample: sample.id))
                return catalog.with_class(
                    FaultClass(row.label, row.code, True, members), sample_rate=rate
                )
    return catalog.with_samples(label, added, rate, healthy=True)
