import random
from dataclasses import replace

import numpy as np
import pytest

from slgpn.errors import Conflict, NotFound
from slgpn.records.assets import Sensor
from slgpn.records.submission import Submission
from slgpn.registry.routing import as_seen_by
from slgpn.signals.recording import Recording
from tests.support.machine import MACHINE, RATE, hour, moving, recording, recordings

FLAT = Recording(np.zeros(6000), RATE)


def send(registry, sample, at, asset="wtg-1"):
    return registry.diagnose_batch([Submission(sample, None, asset, hour(at))])[0]


def play(registry, kind, hours, asset="wtg-1", **options):
    return [send(registry, recording(kind, 100 + at, **options), at, asset).state for at in hours]


def commission(registry, labels=("normal", "outer"), **sensor):
    registry.catalogs.put("site")
    for label in labels:
        registry.enroll(label, recordings(label), catalog="site")
    registry.assets.put([Sensor(name, "site", **sensor) for name in ("wtg-1", "wtg-2")])
    return registry


def test_an_alarm_holds_until_it_is_acknowledged(registry, open_registry, database_url):
    commission(registry)
    assert play(registry, "outer", range(3)) == ["normal", "warning", "alarm"]
    assert play(registry, "normal", range(3, 6)) == ["alarm"] * 3
    registry.labels.remove_class("site", "outer")
    urgent, calm = open_registry(database_url=database_url).assets.all()
    assert (urgent.state_code, urgent.causes, urgent.acknowledged) == (3, ["class"], False)
    assert calm.state == "no_data"
    assert registry.assets.acknowledge("wtg-1", note="Greased").state == "normal"
    events = [(event.action, event.author, event.note) for event in registry.assets.events("wtg-1")]
    assert events == [("acknowledge", "tester", "Greased"), ("alarm", None, "class")]


def test_a_retry_counts_once_and_other_samples_at_that_time_are_refused(registry):
    commission(registry)
    first, *retries = (send(registry, recording("outer", 100), 0) for _ in range(3))
    assert retries == [first, first]
    assert send(registry, recording("outer", 101), 0).reason.code == "conflict"
    assert len(registry.history.page("wtg-1").diagnoses) == 1


@pytest.mark.parametrize("seed", range(3))
def test_late_readings_land_in_order(registry, seed):
    commission(registry)
    story = list(enumerate(["normal", "outer", "normal", "normal", "outer", "outer", "outer"]))
    random.Random(seed).shuffle(story)
    for at, kind in story:
        play(registry, kind, [at])
    page = registry.history.page("wtg-1", limit=4)
    rest = registry.history.page("wtg-1", before=page.next)
    assert [r.timestamp for r in page.diagnoses + rest.diagnoses] == [
        hour(n) for n in range(6, -1, -1)
    ]
    assert rest.next is None
    assert registry.assets.acknowledge("wtg-1").state == "alarm"


def test_a_late_healthy_reading_breaks_the_run_that_it_falls_into(registry):
    commission(registry)
    assert play(registry, "outer", [0, 2]) == ["normal", "warning"]
    assert play(registry, "normal", [1]) == ["normal"]


def test_a_reading_dated_far_ahead_does_not_silence_an_asset(open_registry):
    registry = commission(open_registry())
    send(registry, recording("normal", 99), 24 * 365 * 500)
    assert play(registry, "outer", range(3)) == ["normal", "warning", "alarm"]
    asset = registry.assets.acknowledge("wtg-1")
    assert (asset.state, asset.fault_class, asset.last_reading_at) == ("alarm", "outer", hour(2))


def test_evidence_alarms_on_an_empty_catalog(open_registry):
    registry = commission(open_registry(), labels=(), bearing=MACHINE.bearing)
    for at in range(3):
        answer = send(registry, replace(moving("outer", at, duration=2), bearing=None), at)
    assert (answer.status, answer.condition, answer.state) == ("no_classes", "fault", "alarm")
    asset = registry.assets.get("wtg-1")
    assert asset.causes == asset.detectors == ["evidence"]
    with pytest.raises(Conflict, match="free of faults"):
        registry.assets.baseline("wtg-1", start=hour(0))


def test_a_baseline_makes_a_high_level_alarm_and_a_reset_forgets_only_its_own(registry):
    commission(registry, labels=())
    play(registry, "normal", range(5))
    play(registry, "normal", range(5, 10), "wtg-2")
    assert [registry.assets.baseline(name).enrolled for name in ("wtg-1", "wtg-2")] == [5, 5]
    assert play(registry, "normal", range(10, 13), gain=5) == ["normal", "warning", "alarm"]
    assert registry.assets.get("wtg-1").causes == ["level"]

    with pytest.raises(Conflict, match="is in alarm"):
        registry.assets.baseline("wtg-1")
    assert registry.assets.baseline("wtg-1", end=hour(99)).skipped == 3

    asset = registry.assets.reset("wtg-1", note="New bearing")
    assert (asset.state, asset.baseline_rms) == ("no_data", None)
    assert {sample.asset for sample in registry.labels.samples("site").samples} == {"wtg-2"}
    assert registry.assets.get("wtg-2").detectors == ["level"]
    play(registry, "normal", range(20, 23))
    assert registry.assets.baseline("wtg-1").readings == 3


def test_unknown_recordings_are_kept_within_a_bound_and_can_be_enrolled(open_registry):
    registry = commission(open_registry(kept_recordings=3))
    assert play(registry, "inner", range(5))[-1] == "warning"
    readings = registry.history.page("wtg-1").diagnoses
    assert [reading.kept for reading in readings] == [True, True, False, False, True]
    with pytest.raises(NotFound):
        registry.enroll("inner", diagnosis_ids=[readings[2].id])
    assert (
        registry.enroll("inner", diagnosis_ids=[r.id for r in readings if r.kept]).catalog == "site"
    )
    assert send(registry, recording("inner", 200), 9).fault_class == "inner"


def test_a_broken_sensor_and_a_silent_one_are_shown_as_that(open_registry):
    registry = commission(open_registry())
    play(registry, "outer", range(2))
    for at in range(2, 5):
        send(registry, FLAT, at)
    asset = registry.assets.get("wtg-1")
    assert (asset.state, asset.sensor_state) == ("warning", "broken")
    assert open_registry(silent_after_seconds=1e-6).assets.get("wtg-1").sensor_state == "silent"


def test_a_machine_that_idles_is_not_judged(open_registry):
    registry = commission(open_registry(), speed_ratio=0.01, min_rpm=20)
    answer = send(registry, replace(recording("outer"), rpm=1500), 0)
    assert (answer.status, answer.reason.code, answer.state) == (
        "insufficient_motion",
        "below_min_rpm",
        "no_data",
    )


def test_the_speed_ratio_applies_to_a_tacho():
    sent = Recording(np.ones(24_000), RATE, tach=np.arange(0, 2, 1 / 25), pulses_per_rev=1)
    seen = as_seen_by(Sensor("wtg-1", "site", speed_ratio=0.23), sent)
    assert 1 / np.diff(seen.tach) / seen.pulses_per_rev == pytest.approx(25 * 0.23)


def test_retention_deletes_readings_and_keeps_the_alarm(registry, open_registry, database_url):
    play(commission(registry), "outer", range(3))
    assert registry.history.expire() == 0
    assert open_registry(database_url=database_url, retention_days=1e-9).history.expire() == 3
    assert registry.assets.get("wtg-1").state == "alarm"


def test_a_catalog_in_use_and_an_asset_in_alarm_cannot_be_removed(registry):
    play(commission(registry), "outer", range(3))
    with pytest.raises(Conflict, match="2 assets"):
        registry.catalogs.remove("site")
    with pytest.raises(Conflict, match="alarm"):
        registry.assets.remove("wtg-1")


def test_the_healthy_class_keeps_its_code_through_a_reset(open_registry):
    registry = commission(open_registry(), labels=())
    for first in (0, 10):
        registry.assets.reset("wtg-1")
        play(registry, "normal", range(first, first + 3))
        registry.assets.baseline("wtg-1")
    assert [entry.class_code for entry in registry.catalogs.get("site").classes] == [1]
