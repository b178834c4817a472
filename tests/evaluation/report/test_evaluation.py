from dataclasses import replace

import numpy as np
import pytest

from slgpn.diagnosis.bundle import BundleClass
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.errors import InvalidInput, TooLarge
from slgpn.evaluation.manifest import read_manifest
from slgpn.evaluation.report.evaluation import MAX_CLASSES, evaluate
from slgpn.evaluation.report.page import render
from slgpn.signals.recording import Recording
from slgpn.signals.resampling import resample
from slgpn.signals.simulator.presets import PRESETS
from tests.support.machine import RATE, moving, recording, recordings
from tests.support.manifests import entries


@pytest.fixture(scope="module")
def model():
    return Model.load()


@pytest.fixture
def evaluated(model):
    """Also shows that each of these manifests can be made into a page."""

    def run(*rows, model=model):
        found = evaluate(entries(*rows), model)
        assert found.verdict.text.split(".")[0] in render(found, "manifest.csv")
        return found

    return run


def ran(found):
    return {result.name: result for result in found.protocols}


def skipped(found):
    return {skip.name: skip.reason for skip in found.skipped}


def short(kind, count=8, label=None):
    return [(label or kind, recording(kind, seed, 0.1)) for seed in range(count)]


def test_one_recording_a_class_runs_what_a_split_in_time_allows(evaluated):
    found = evaluated(*[(kind, recording(kind, duration=5)) for kind in ("normal", "outer")])
    assert ran(found)["same_condition"].model["accuracy"].count == 10
    assert {"unknown", "wrong_labels", "short_queries", "short_enrolment"} <= set(ran(found))
    assert {"other_condition", "other_bearing", "location", "paper"} <= set(skipped(found))
    assert found.verdict.grade == "open"


def test_rows_of_one_window_are_used_whole(evaluated):
    found = evaluated(*[(label, r.cut(0, 1024)) for label, r in short("normal") + short("outer")])
    assert found.segment_s == 1024 / RATE
    assert ran(found)["same_condition"].model["accuracy"].total == 8
    assert "1024 points" in skipped(found)["short_queries"]


def test_one_class_gets_no_yes(evaluated):
    found = evaluated(*short("normal", 40))
    assert found.verdict.grade == "open"
    assert ran(found)["same_condition"].model["false_alarms"].total == 35
    assert "two classes" in skipped(found)["unknown"]


def test_a_single_window_still_gets_a_report(evaluated):
    found = evaluated(("worn", recording("outer").cut(0, 1024)))
    assert found.protocols == []
    assert found.verdict.grade == "open"


def test_without_a_healthy_class_no_alarms_are_counted(evaluated):
    found = evaluated(*short("inner"), *short("outer"))
    assert not {"false_alarms", "misses"} & set(ran(found)["same_condition"].model)
    assert any("No class is healthy" in warning for warning in found.warnings)


def test_the_healthy_column_reaches_the_catalog(evaluated):
    sound = [(*row, None, None, True) for row in short("normal", label="as new")]
    alarms = ran(evaluated(*sound, *short("outer")))["same_condition"].model["false_alarms"]
    assert (alarms.count, alarms.total) == (0, 4)


def test_a_class_too_small_to_test_is_named(evaluated):
    found = evaluated(*short("normal", 20), *short("outer", 2), *short("inner", 1))
    assert set(ran(found)["same_condition"].confusion) == {"normal", "outer"}
    assert any("to be tested: 'inner'" in warning for warning in found.warnings)


def test_mixed_rates_are_evaluated_at_the_lowest(evaluated):
    slower = Recording(resample(recording("outer").samples[None], RATE, 11_000)[0], 11_000)
    found = evaluated(*short("normal"), *short("outer"), ("outer", slower))
    assert found.sample_rate == 11_000
    assert any("rates differ" in warning for warning in found.warnings)


def test_bad_and_repeated_rows_are_left_out_by_row(evaluated):
    found = evaluated(
        ("normal", Recording(np.zeros(5000), 1000)),
        *short("normal", 3),
        *short("normal", 1),
        *short("outer", 4),
        *short("outer", 1, label="inner"),
    )
    assert {each.row: each.finding.code for each in found.left_out} == {
        2: "flat_line",
        6: "repeated",
        7: "two_labels",
        11: "two_labels",
    }
    assert found.sample_rate == RATE


def test_no_usable_row_is_an_error_that_names_the_cause(model):
    with pytest.raises(InvalidInput, match="Row 2: The recording has 100 points"):
        evaluate(entries(("normal", recording("normal").cut(0, 100))), model)


def test_a_label_for_each_row_is_refused(model):
    rows = [(str(number), recording("normal")) for number in range(MAX_CLASSES + 1)]
    with pytest.raises(TooLarge, match="101 labels"):
        evaluate(entries(*rows), model)


def test_a_wrong_label_is_named_by_its_row(evaluated):
    found = evaluated(*short("normal"), ("normal", recording("outer", 50, 0.1)), *short("outer"))
    assert [(each.row, each.label) for each in found.likely_wrong_labels] == [(10, "normal")]
    assert "'outer'" in found.likely_wrong_labels[0].finding.message


def test_classes_that_each_have_their_own_condition_are_warned_of(evaluated):
    found = evaluated(*[(*row, row[0]) for row in short("normal") + short("outer")])
    assert "same_condition" in skipped(found)
    assert "all_conditions" in ran(found)
    assert any("share a condition" in warning for warning in found.warnings)


def test_bearings_that_differ_fail_the_split_by_bearing_alone(evaluated):
    kinds = [("normal", "normal"), ("outer", "worn"), ("inner", "worn")]
    found = ran(evaluated(*[(*r, None, k) for k, label in kinds for r in short(k, label=label)]))
    assert found["same_condition"].model["accuracy"].percent > 90
    assert found["other_bearing"].model["accuracy"].total == 16
    assert found["other_bearing"].model["accuracy"].percent < 50


def test_a_model_of_these_recordings_is_scored_by_its_classes_and_warned_of(evaluated, model):
    rows = [(kind, each) for kind in ("normal", "outer") for each in recordings(kind, 3)]
    embed = Catalog(model).embed
    classes = tuple(
        BundleClass(kind.upper(), kind == "normal", tuple(embed(recordings(kind, 5, 10))[1]))
        for kind in ("normal", "outer")
    )
    card = replace(model.bundle.card, trained_on=[rows[1][1].fingerprint])
    found = evaluated(*rows, model=Model(replace(model.bundle, card=card, classes=classes)))
    assert found.trained_on_rows == [3]
    assert "trained on 1 of these 6" in found.warnings[0]
    assert set(ran(found)["model_classes"].confusion) == {"NORMAL", "OUTER"}
    assert ran(found)["model_classes"].model["accuracy"].percent > 90


def test_faults_are_located_where_motion_and_geometry_are_given(evaluated):
    found = evaluated(*[(kind, moving(kind, duration=2)) for kind in ("normal", "outer", "inner")])
    figures = ran(found)["location"].model
    assert (figures["located"].count, figures["false_alarms"].count) == (2, 0)


def test_pitch_recordings_are_diagnosed_whole(evaluated):
    rig = replace(PRESETS["pitch"], snr_db=5)
    found = evaluated(*[(k, rig.record(k, 2, seed=n)) for k in ("normal", "outer") for n in (0, 1)])
    assert found.segment_s == 60
    assert ran(found)["same_condition"].model["nearest_right"].count == 2
    assert "slow bearing" in skipped(found)["short_queries"]


def test_the_shipped_model_knows_its_training_recordings(real_data, model):
    rows = read_manifest(real_data / "cwru" / "manifest.csv")[:1]
    assert evaluate(rows, model, segment_s=2).trained_on_rows == [2]


def test_a_wrong_row_that_is_alone_at_its_speed_is_named(evaluated):
    rig = replace(PRESETS["generator"], snr_db=8, duration=1)
    rows = [(k, rig.record(k, rpm, seed=rpm)) for k in ("outer", "inner") for rpm in (1300, 1500)]
    found = evaluated(*rows, ("inner", rig.record("outer", 1700, seed=0)))
    assert [each.row for each in found.likely_wrong_labels] == [6]


def test_classes_that_sound_alike_are_not_blamed_on_their_labels(evaluated):
    twins = [("worn", recording("normal", seed, 0.1)) for seed in range(100, 108)]
    found = evaluated(*short("normal", 60), *twins)
    assert found.verdict.grade == "poor"
    assert any("Many rows are doubted in 'worn'" in warning for warning in found.warnings)


def test_a_row_whose_envelope_shows_a_fault_is_never_said_to_be_healthy(evaluated):
    sound = [("normal", recording("outer", seed)) for seed in range(10)]
    row = moving("outer", 20, 1)
    doubted = [
        [
            each.row
            for each in evaluated(*sound, *short("inner", 4), ("inner", r)).likely_wrong_labels
        ]
        for r in (replace(row, bearing=None), row)
    ]
    assert doubted == [[16], []]
