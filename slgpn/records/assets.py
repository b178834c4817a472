"""Monitored sensors, their readings and their alarm state, as users see them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

from slgpn.diagnosis.answer import Diagnosis
from slgpn.signals.bearing import Bearing

State: TypeAlias = Literal["no_data", "normal", "warning", "alarm"]
SensorState: TypeAlias = Literal["no_data", "ok", "broken", "silent"]
Cause: TypeAlias = Literal["class", "evidence", "level", "unknown"]

STATE_CODES: dict[State, int] = {"no_data": 0, "normal": 1, "warning": 2, "alarm": 3}
SENSOR_STATE_CODES: dict[SensorState, int] = {"no_data": 0, "ok": 1, "broken": 2, "silent": 3}


@dataclass(frozen=True)
class Sensor:
    """What is registered once, so that each reading needs only its samples."""

    name: str
    catalog: str
    sample_rate: float | None = None
    unit: str | None = None
    bearing: Bearing | None = None
    speed_ratio: float = 1.0
    """The bearing's speed over that of the shaft whose motion is sent."""
    min_rpm: float | None = None
    """Below this bearing speed, a reading is `insufficient_motion`."""


@dataclass(frozen=True, kw_only=True)
class Asset(Sensor):
    state: State
    state_code: int
    causes: list[Cause]
    """What is behind a warning or an alarm."""
    detectors: list[Cause]
    """Which of class, evidence and level can raise an alarm for this asset now."""
    acknowledged: bool
    """Whether the latest alarm has been acknowledged."""
    sensor_state: SensorState
    sensor_state_code: int
    baseline_rms: float | None
    alarm_rms: float | None
    last_reading_at: datetime | None
    rms: float | None
    fault_class: str | None
    location: str | None


@dataclass(frozen=True)
class Reading(Diagnosis):
    """The diagnosis of an asset's recording."""

    id: int | None
    asset: str
    timestamp: datetime
    stored: bool
    """False while the database is down: send it again later."""
    state: State
    """The asset's state once this reading had arrived."""
    state_code: int


@dataclass(frozen=True)
class StoredReading(Reading):
    rpm: float | None
    kept: bool
    """Whether its recording is still there, to be looked at or enrolled."""


@dataclass(frozen=True)
class HistoryPage:
    diagnoses: list[StoredReading]
    """Newest first."""
    next: datetime | None
    """Pass this as `before` for the following page."""


@dataclass(frozen=True)
class AssetEvent:
    action: Literal["alarm", "acknowledge", "baseline", "reset"]
    author: str | None
    note: str | None
    created_at: datetime


@dataclass(frozen=True)
class Baseline:
    asset: Asset
    revision: int
    readings: int
    """How many set the level."""
    enrolled: int
    skipped: int
    """Readings of the period that showed a fault or could not be judged."""
    warnings: list[str]
