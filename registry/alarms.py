"""From an asset's readings, in order of time, to its state. No database is involved."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from slgpn.diagnosis.answer import SPEED_OUT_OF_RANGE, Diagnosis
from slgpn.records.assets import STATE_CODES, Cause, State
from slgpn.settings import Settings

CLEARING_READINGS = 2
BROKEN_READINGS = 3
# A machine's level varies with load, so the limit also clears the baseline's loudest reading.
MARGIN_OVER_LOUDEST = 1.5


@dataclass(frozen=True)
class Signs:
    """What one reading says about the bearing."""

    kind: Literal["faulty", "unknown", "healthy", "quiet", "unjudged", "idle", "bad_signal"]
    """`quiet` is a reading that shows nothing, on a catalog with no classes. `unjudged` is at a
    speed that was not enrolled, and `idle` says nothing even of the sensor."""
    causes: tuple[Cause, ...] = ()


@dataclass(frozen=True)
class Watch:
    """All that the rules remember. Runs stop at their thresholds, so a replay soon converges."""

    state: State = "no_data"
    causes: tuple[Cause, ...] = ()
    faulty: int = 0
    odd: int = 0
    """Faulty or unknown readings in a row."""
    clear: int = 0
    bad: int = 0
    run_causes: tuple[Cause, ...] = ()
    counted_at: float | None = None
    """In seconds since 1970."""

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Self:
        lists: dict[str, Any] = {name: tuple(stored[name]) for name in ("causes", "run_causes")}
        return cls(**stored | lists)

    @property
    def broken(self) -> bool:
        return self.bad >= BROKEN_READINGS


def alarm_level(typical: float | None, loudest: float | None, settings: Settings) -> float | None:
    if typical is None or loudest is None:
        return None
    return max(settings.level_factor * typical, MARGIN_OVER_LOUDEST * loudest)


def signs_of(diagnosis: Diagnosis, alarm_rms: float | None) -> Signs:
    if diagnosis.status == "bad_signal":
        return Signs("bad_signal")
    if diagnosis.status == "insufficient_motion":
        return Signs("idle")
    # At a speed that the baseline never saw, its level says as little as its classes.
    other_speed = diagnosis.reason is not None and diagnosis.reason.code == SPEED_OUT_OF_RANGE
    present: dict[Cause, bool] = {
        "class": diagnosis.status == "classified" and diagnosis.condition == "fault",
        "evidence": diagnosis.evidence is not None and diagnosis.evidence.shows_fault,
        "level": not other_speed and alarm_rms is not None and (diagnosis.rms or 0) > alarm_rms,
    }
    if causes := tuple(cause for cause, shown in present.items() if shown):
        return Signs("faulty", causes)
    if diagnosis.status == "unknown":
        return Signs("unjudged") if other_speed else Signs("unknown", ("unknown",))
    return Signs("healthy" if diagnosis.status == "classified" else "quiet")


def advance(watch: Watch, signs: Signs, at: float, settings: Settings) -> Watch:
    """The watch after one more reading, taken at `at` seconds."""
    if signs.kind == "bad_signal":
        return replace(watch, bad=min(watch.bad + 1, BROKEN_READINGS))
    if signs.kind == "idle":
        return watch
    watch = replace(watch, bad=0, clear=0 if signs.kind == "faulty" else watch.clear)
    too_soon = (
        watch.counted_at is not None
        and abs(at - watch.counted_at) < settings.reading_interval_seconds
    )
    if signs.kind == "unjudged" or too_soon:
        return watch
    watch = replace(
        watch, counted_at=at, state="normal" if watch.state == "no_data" else watch.state
    )
    if signs.kind in ("faulty", "unknown"):
        return _worsen(watch, signs, settings)
    watch = replace(watch, faulty=0, odd=0, run_causes=())
    if signs.kind == "quiet" and "class" in watch.causes:
        return watch  # Emptying the catalog must not clear what one of its classes raised.
    clear = min(watch.clear + 1, CLEARING_READINGS)
    if clear < CLEARING_READINGS:
        return replace(watch, clear=clear)
    return replace(watch, clear=clear, state="normal", causes=())


def _worsen(watch: Watch, signs: Signs, settings: Settings) -> Watch:
    # An unknown reading does not break a faulty run: a growing fault drifts out of its class.
    faulty = min(watch.faulty + (signs.kind == "faulty"), settings.alarm_readings)
    odd = min(watch.odd + 1, settings.unknown_readings)
    run_causes = tuple(sorted({*watch.run_causes, *signs.causes}))
    watch = replace(watch, faulty=faulty, odd=odd, clear=0, run_causes=run_causes)
    state: State = "normal"
    if faulty >= settings.alarm_readings:
        state = "alarm"
    elif faulty >= settings.warning_readings or odd >= settings.unknown_readings:
        state = "warning"
    if state == "normal":
        return watch
    worst = max(state, watch.state, key=STATE_CODES.__getitem__)
    return replace(watch, state=worst, causes=tuple(sorted({*watch.causes, *run_causes})))


def acknowledged(watch: Watch) -> Watch:
    """An alarm whose last reading was clear ends. One whose fault is still there stays."""
    return replace(watch, state="normal", causes=()) if watch.clear else watch


def rebased(watch: Watch) -> Watch:
    """After a new baseline, what was merely unknown before it no longer warns."""
    if set(watch.causes) | set(watch.run_causes) <= {"unknown"}:
        return Watch(state="normal", bad=watch.bad)
    return watch
