from functools import cache

import numpy as np
import pytest

from slgpn.evaluation.manifest import read_manifest
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Steady, simulate
from tests.support.machine import MACHINE, moving, recording, recordings
from tests.support.speeds import at, enrolled, statuses


@cache
def clean():
    return enrolled({kind: recordings(kind) for kind in ("normal", "outer", "inner")})


def first_window(take):
    return Recording(take.samples[:1024], take.sample_rate)


def doubts(catalog):
    return {sample: why.fits for sample, why in catalog.suspects.items()}


def test_a_wrong_label_is_marked_with_the_class_that_it_fits():
    stray = recording("outer", 20)
    assert doubts(clean().enroll("inner", stray)) == {stray.fingerprint: "outer"}
    assert doubts(clean()) == {}


def test_a_suspect_does_not_move_its_prototype():
    query = recording("inner", 50)
    spoilt = clean().enroll("inner", recordings("outer", 2, first=20))
    assert spoilt.diagnose(query).novelty == clean().diagnose(query).novelty


def test_the_mark_is_revised_as_samples_arrive():
    stray = recording("ball", 20)
    catalog = clean().enroll("inner", stray)
    assert doubts(catalog) == {}
    assert doubts(catalog.enroll("ball", recordings("ball"))) == {stray.fingerprint: "ball"}


def test_a_confirmed_sample_is_never_suspect():
    assert doubts(clean().enroll("inner", recording("outer", 20), confirmed=True)) == {}


def test_a_class_of_suspects_keeps_a_prototype_but_takes_no_queries():
    catalog = clean().enroll("twin", recording("outer", 20))
    assert list(doubts(catalog).values()) == ["outer"]
    answer = catalog.diagnose(recording("outer", 50))
    assert (answer.fault_class, "twin" in answer.probabilities) == ("outer", True)


def test_the_only_sample_at_its_speed_is_kept_as_a_mode():
    catalog = enrolled({kind: at(kind, 1500, 8) for kind in ("normal", "outer", "inner")})
    catalog = catalog.enroll("outer", at("outer", 700, 1))
    assert doubts(catalog) == {}
    assert statuses(catalog, at("outer", 700, 3, first=10)) == {"outer"}


def test_a_large_class_and_its_strays_do_not_outvote_a_small_one():
    strays = recordings("outer", 5, first=20)
    catalog = enrolled(
        {"normal": recordings("normal", 200) + strays, "outer": recordings("outer", 3)}
    )
    assert doubts(catalog) == {stray.fingerprint: "outer" for stray in strays}
    assert statuses(catalog, recordings("outer", first=50)) == {"outer"}


def test_a_wrong_label_is_found_where_no_two_samples_share_a_speed():
    speeds = iter(np.linspace(1300, 1700, 19)[np.random.default_rng(0).permutation(19)])
    classes = {
        kind: [at(kind, next(speeds), 1)[0] for _ in range(6)]
        for kind in ("normal", "outer", "inner")
    }
    [stray] = at("outer", next(speeds), 1)
    assert doubts(enrolled(classes).enroll("inner", stray)) == {stray.fingerprint: "outer"}


def test_fault_evidence_filed_as_healthy_is_suspect_with_no_other_class():
    faulty = moving("outer", duration=2.0)
    catalog = enrolled({"normal": [faulty, *(moving("normal", seed, 2.0) for seed in range(3))]})
    assert [why.reason.code for why in catalog.suspects.values()] == ["fault_evidence"]
    assert catalog.diagnose(moving("outer", 9, 2.0)).status == "unknown"


def test_an_early_fault_with_evidence_is_never_said_to_be_healthy():
    growing = [
        simulate(MACHINE, Defect("outer", snr_db, 1), Steady(1500), duration=2, seed=9)
        for snr_db in (-6, -3, 0, 8, 8.5, 9)
    ]
    catalog = enrolled(
        {"normal": [moving("normal", seed, 2.0) for seed in range(8)], "outer": growing}
    )
    assert doubts(catalog) == {}


def test_a_class_of_one_window_is_not_outvoted_by_a_large_class_with_a_stray():
    only, stray = (
        first_window(simulate(MACHINE, Defect("outer", -6, 1), duration=0.5, seed=seed))
        for seed in (1, 2)
    )
    healthy = [first_window(each) for each in recordings("normal", 10)]
    assert only.fingerprint not in enrolled({"normal": [*healthy, stray], "outer": [only]}).suspects


def test_two_strays_that_are_nearly_the_same_do_not_vouch_for_each_other():
    take = recording("outer", 20, duration=0.6)
    strays = [take.cut(0, 6000), take.cut(1200, 7200)]
    assert doubts(clean().enroll("inner", strays)) == {s.fingerprint: "outer" for s in strays}


@pytest.mark.parametrize("seed", range(3))
def test_three_wrong_labels_in_ten_are_found_at_scattered_speeds(seed):
    rng, kinds = np.random.default_rng(seed), ["normal", "outer", "inner", "ball"]
    takes = {kind: [at(kind, rpm, 1)[0] for rpm in rng.uniform(1440, 1560, 10)] for kind in kinds}
    strays = {kind: takes[kinds[n - 1]][:3] for n, kind in enumerate(kinds)}
    catalog = enrolled({kind: takes[kind][3:] + strays[kind] for kind in kinds})
    wrong = {stray.fingerprint for group in strays.values() for stray in group}
    assert set(catalog.suspects) <= wrong
    assert len(catalog.suspects) >= 0.9 * len(wrong)


def test_a_knocking_sample_filed_as_healthy_is_suspect_without_the_bearing():
    stray = recording("outer", 20)
    catalog = enrolled({"normal": [stray, *recordings("normal")]})
    assert {k: why.reason.code for k, why in catalog.suspects.items()} == {
        stray.fingerprint: "fault_evidence"
    }
    assert catalog.diagnose(recording("outer", 50)).condition == "anomalous"
    assert doubts(catalog.enroll("normal", stray, confirmed=True)) == {}


@pytest.mark.parametrize("quiet", [0, 20])
def test_a_healthy_machine_that_always_knocks_is_not_doubted(quiet):
    catalog = enrolled({"normal": recordings("outer", 6) + recordings("normal", quiet)})
    assert (doubts(catalog), catalog.warnings) == ({}, [])


def test_a_healthy_class_of_suspects_calls_nothing_healthy_until_they_are_confirmed():
    faulty = [moving("outer", seed, 2.0) for seed in range(3)]
    catalog, query = enrolled({"normal": faulty}), recording("outer", 9, 2.0)
    answer = catalog.diagnose(query)
    assert (answer.status, answer.condition) == ("unknown", "anomalous")
    assert "all of its samples are suspect" in answer.reason.message
    assert any("answers nothing" in warning for warning in catalog.warnings)
    assert catalog.enroll("normal", faulty, confirmed=True).diagnose(query).condition == "healthy"


@pytest.mark.parametrize(
    ("rig", "label", "condition", "seconds", "answer"),
    [("hit", "normal", "1200rpm", 4, "healthy"), ("cwru", "inner_007", "1hp", 0.5, "anomalous")],
)
def test_faint_evidence_silences_a_healthy_class_only_if_it_knocks(
    real_data, rig, label, condition, seconds, answer
):
    rows = read_manifest(real_data / rig / "manifest.csv")
    [take] = [row.recording for row in rows if (row.label, row.condition) == (label, condition)]
    end, half = round(seconds * take.sample_rate), round(take.sample_rate / 2)
    catalog = enrolled({"normal": [take.cut(0, end)]})
    assert len(catalog.suspects) == 1
    query = Recording(take.samples[end : end + half], take.sample_rate, rpm=take.rpm)
    assert catalog.diagnose(query).condition == answer
