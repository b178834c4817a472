"""Which catalog a recording goes to, and what its asset adds to it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from slgpn.diagnosis.answer import Diagnosis
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.pipeline import unclassified
from slgpn.errors import Conflict, SlgpnError
from slgpn.records.assets import Sensor
from slgpn.records.submission import Submission
from slgpn.signals.files.names import unit_key
from slgpn.signals.finding import Finding
from slgpn.signals.recording import Recording, unwrapped

DEFAULT_CATALOG = "default"


class Query(NamedTuple):
    item: Submission
    catalog: Catalog
    sensor: Sensor | None = None
    spectrum: bool = False


def catalog_name(requested: str | None, sensor: Sensor | None) -> str:
    if sensor is None:
        return DEFAULT_CATALOG if requested is None else requested
    if requested not in (None, sensor.catalog):
        raise Conflict(
            f"{sensor.name!r} belongs to the catalog {sensor.catalog!r}. Leave `catalog` out, or "
            "change the asset.",
            field="catalog",
        )
    return sensor.catalog


def as_seen_by(sensor: Sensor | None, recording: Recording) -> Recording:
    """Add the asset's unit and bearing, and turn the motion that was sent into the bearing's."""
    if sensor is None:
        return recording
    if sensor.unit and recording.unit and unit_key(sensor.unit) != unit_key(recording.unit):
        raise Conflict(
            f"{sensor.name!r} is registered in {sensor.unit!r}, and levels in another unit would "
            "upset its alarms. Convert the samples, or change the asset.",
            field="unit",
        )
    recording = replace(
        recording, unit=recording.unit or sensor.unit, bearing=recording.bearing or sensor.bearing
    )
    ratio = sensor.speed_ratio
    if ratio == 1 or not recording.has_motion:
        return recording
    if recording.rpm is not None:
        return replace(recording, rpm=recording.rpm * ratio)
    if recording.angle is not None:
        return replace(recording, angle=unwrapped(recording.angle) * ratio)
    assert recording.tach is not None
    assert recording.pulses_per_rev is not None
    # Pulses at the bearing's own whole count a turn: the same motion, at about the same density.
    turns = np.arange(len(recording.tach)) * (ratio / recording.pulses_per_rev)
    per_turn = max(round(recording.pulses_per_rev / ratio), 1)
    count = min(int(turns[-1] * per_turn) + 1, len(recording.samples))
    tach = np.interp(np.arange(count) / per_turn, turns, recording.tach)
    return replace(recording, tach=tach, pulses_per_rev=per_turn)


def diagnose(queries: Sequence[Query]) -> list[Diagnosis]:
    """Recordings that share a catalog go through it together."""
    groups: dict[tuple[Catalog, bool], list[int]] = defaultdict(list)
    for position, query in enumerate(queries):
        groups[query.catalog, query.spectrum].append(position)
    answers: dict[int, Diagnosis] = {}
    for (catalog, spectrum), positions in groups.items():
        recordings = [queries[position].item.recording for position in positions]
        found = catalog.diagnose_batch(recordings, spectrum=spectrum)
        answers.update(zip(positions, found, strict=True))
    return [
        answers[position] if query.sensor is None else _unless_too_slow(query, answers[position])
        for position, query in enumerate(queries)
    ]


def result_for(catalog: Catalog, outcome: Diagnosis | SlgpnError) -> Diagnosis:
    """In a batch, what would refuse a lone recording becomes that recording's result."""
    if isinstance(outcome, Diagnosis):
        return outcome
    return unclassified(catalog, "bad_signal", Finding(outcome.code, str(outcome)))


def _unless_too_slow(query: Query, answer: Diagnosis) -> Diagnosis:
    recording, limit = query.item.recording, query.sensor and query.sensor.min_rpm
    if not limit or (rpm := _mean_rpm(recording)) is None or rpm >= limit:
        return answer
    # A standing machine may well give a flat signal, which is no fault of the sensor.
    reason = Finding(
        "below_min_rpm", f"The bearing turns at {rpm:.3g} rpm. Record at {limit:g} rpm or more."
    )
    levels = answer.rms, answer.peak, answer.crest_factor, answer.kurtosis
    return unclassified(query.catalog, "insufficient_motion", reason, levels, answer.quality)


def _mean_rpm(recording: Recording) -> float | None:
    if recording.tach is not None and recording.pulses_per_rev:
        turns = (len(recording.tach) - 1) / recording.pulses_per_rev
        return 60 * turns / float(recording.tach[-1] - recording.tach[0])
    if recording.angle is not None and recording.angle_rate:
        turns = float(np.ptp(unwrapped(recording.angle))) / 360
        # A swinging bearing is judged by its travel, which the analysis does.
        return 60 * turns * recording.angle_rate / (len(recording.angle) - 1) if turns > 1 else None
    return recording.rpm
