from dataclasses import replace
from functools import cache

import pytest

from slgpn.diagnosis.catalog import Catalog
from slgpn.errors import InvalidInput
from slgpn.evaluation import metrics, protocols
from slgpn.evaluation.baseline import Baseline
from slgpn.evaluation.manifest import Entry, read_manifest
from slgpn.evaluation.metrics import Outcome
from slgpn.signals.simulator import Steady, simulate
from tests.support.machine import DEFECTS, MACHINE, RATE
from tests.support.speeds import model

SMALL = protocols.Setup(segment_s=0.25, shots=4, queries=2)


@cache
def entries():
    return [
        Entry(1, "", kind, replace(simulate(MACHINE, defect, Steady(rpm), seed=rpm), bearing=None))
        for kind, defect in DEFECTS.items()
        for rpm in (1400, 1600)
    ]


def empty():
    return Catalog(model(), sample_rate=RATE)


@pytest.mark.parametrize("subject", [empty, lambda: Baseline(RATE)])
def test_every_class_is_asked_about_at_every_speed(subject):
    outcomes = protocols.same_speed(entries(), subject(), SMALL)
    assert metrics.answered_right(outcomes) == metrics.Share(16, 16)
    assert all(outcome.condition == outcome.enrolled_at for outcome in outcomes)


@pytest.mark.parametrize("protocol", [protocols.other_speed, protocols.refined])
def test_other_speeds_are_never_the_enrolled_one(protocol):
    pairs = {(each.enrolled_at, each.condition) for each in protocol(entries(), empty(), SMALL)}
    assert pairs == {("1400 rpm", "1600 rpm"), ("1600 rpm", "1400 rpm")}


def test_a_class_that_is_left_out_cannot_be_the_nearest():
    outcomes = protocols.unknown_class(entries(), empty(), SMALL)
    assert metrics.nearest_right(outcomes) == metrics.Share(0, 16)


def test_three_in_ten_labels_are_made_wrong():
    _, filings = protocols.wrong_labels(entries(), empty(), protocols.Setup(0.1, 10, 1))
    assert (metrics.wrong_marked(filings).total, metrics.right_marked(filings).total) == (24, 56)


def test_too_little_data_says_what_is_needed():
    with pytest.raises(InvalidInput, match=r"6 segments of 0\.5 s"):
        protocols.same_speed(entries(), empty())


def test_the_calibration_error_of_a_case_worked_out_on_paper():
    cases = [("a", 0.95), ("b", 0.95), ("a", 0.3), ("b", 0.3)]
    outcomes = [Outcome("a", "", "", nearest, True, confidence) for nearest, confidence in cases]
    assert metrics.calibration_error(outcomes) == pytest.approx((0.45 + 0.2) / 2)


def test_the_hardest_real_rig_meets_the_targets(real_data):
    rows = read_manifest(real_data / "hit" / "manifest.csv")
    rows = [replace(row, recording=replace(row.recording, bearing=None)) for row in rows]
    catalog = Catalog(model(), sample_rate=protocols.working_rate(rows))
    elsewhere = protocols.other_speed(rows, catalog)
    assert metrics.answered_right(protocols.same_speed(rows, catalog)).percent >= 99
    assert metrics.caught(protocols.unknown_class(rows, catalog)).percent >= 95
    assert metrics.nearest_right(elsewhere).percent >= 92.5
    assert metrics.answered(elsewhere).percent >= 70
    assert metrics.misled(elsewhere).percent <= 2


@pytest.mark.parametrize(
    "setup", [protocols.Setup(ask_windows=True), protocols.Setup(enrol_windows=True)]
)
def test_the_hardest_real_rig_is_known_across_lengths(real_data, setup):
    rows = read_manifest(real_data / "hit" / "manifest.csv")
    data = protocols.split(rows, replace(setup, motion=False))
    catalog = Catalog(model(), sample_rate=protocols.working_rate(rows))
    assert metrics.answered_right(protocols.same_speed(data, catalog)).percent >= 97
    assert metrics.caught(protocols.unknown_class(data, catalog)).percent >= 80


def test_a_tachos_error_lets_no_unknown_fault_through_on_the_hardest_real_rig(real_data):
    rows = read_manifest(real_data / "hit" / "manifest.csv")
    data = protocols.split(rows, protocols.STANDARD)
    for label, cell in data.queries["900rpm"].items():
        data.queries["900rpm"][label] = [replace(each, rpm=each.rpm * 1.005) for each in cell]
    data = protocols.Split({"900rpm": data.support["900rpm"]}, data.queries)
    catalog = Catalog(model(), sample_rate=protocols.working_rate(rows))
    assert metrics.caught(protocols.unknown_class(data, catalog)).percent >= 95
