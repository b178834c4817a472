from dataclasses import replace

import pytest

from slgpn import Catalog
from slgpn.evaluation.metrics import Outcome, Share
from slgpn.evaluation.report import figures
from slgpn.evaluation.report.results import Result, Skip
from slgpn.evaluation.report.verdict import verdict
from tests.support.machine import recording


def said(label, answer, count=1, *, turn="a", confidence=0.95):
    return [Outcome(label, turn, turn, answer or label, answer is not None, confidence)] * count


MIXED = [
    *said("normal", "normal", 6),
    *said("normal", "outer", turn="b"),
    *said("normal", None, turn="b"),
    *said("outer", "outer", 3, turn="b"),
    *said("outer", "normal"),
]
RIGHT = said("normal", "normal", 20) + said("outer", "outer", 20)


def result(name, outcomes, plain=None):
    scored = (figures.of_enrolled(each, {"normal"}, 0) for each in (outcomes, plain or outcomes))
    return Result(name, "", "", *scored, figures.confusion(outcomes))


def judged(*results, skipped=(), trained_on=False):
    return verdict(results, skipped, classes=2, trained_on=trained_on)


def test_figures_match_those_worked_out_on_paper():
    found = figures.of_enrolled(MIXED, {"normal"}, 0)
    counts = {name: (each.count, each.total) for name, each in found.items()}
    assert counts["accuracy"] == (9, 12)
    assert counts["misled"] == (2, 12)
    assert counts["unanswered"] == (1, 12)
    assert counts["false_alarms"] == (2, 8)
    assert counts["misses"] == (1, 4)
    assert found["macro_f1"].percent == pytest.approx(100 * (12 / 15 + 6 / 8) / 2)
    assert found["accuracy"].turns == pytest.approx((60, 600 / 7))
    low, high = found["macro_f1"].interval
    assert low < found["macro_f1"].percent < high


def test_the_interval_is_wilsons():
    assert figures.figure(Share(10, 10)).interval == pytest.approx((72.25, 100), abs=0.01)
    assert figures.figure(Share(5, 10)).interval == pytest.approx((23.66, 76.34), abs=0.01)


def test_an_alarm_follows_the_served_condition_and_not_the_class():
    served = replace(Catalog().diagnose(recording("normal")), condition="anomalous")
    outcome = replace(said("normal", "normal")[0], diagnosis=served)
    assert figures.of_enrolled([outcome], {"normal"}, 0)["false_alarms"].count == 1


def test_confusion_counts_the_unanswered_apart():
    assert figures.confusion(MIXED) == {
        "normal": {"normal": 6, "outer": 1, "": 1},
        "outer": {"outer": 3, "normal": 1},
    }


def test_reliability_bins_by_confidence():
    outcomes = said("a", "a", 3, confidence=1.0) + said("a", "b", 2, confidence=0.55)
    bins = [
        (round(b.confidence), b.right.count, b.right.total) for b in figures.reliability(outcomes)
    ]
    assert bins == [(55, 0, 2), (100, 3, 3)]


def test_a_yes_names_what_was_not_tested():
    found = judged(result("same_condition", RIGHT), skipped=[Skip("other_bearing", "", "")])
    assert found.grade == "good"
    assert "cannot show how it does on bearings" in found.text


def test_a_few_right_answers_are_no_yes():
    found = judged(result("same_condition", RIGHT[15:25]))
    assert found.grade == "open"
    assert "10 of 10" in found.text


def test_wrong_answers_are_a_no():
    assert judged(result("same_condition", MIXED * 5)).grade == "poor"


def test_a_rare_class_that_is_never_found_is_no_yes():
    outcomes = said("normal", "normal", 200) + said("outer", None, 2)
    found = judged(result("same_condition", outcomes))
    assert found.grade == "poor"
    assert "weakest class is 'outer', with 0 of 2" in found.answers[0].text


def test_failing_on_other_bearings_limits_the_verdict():
    found = judged(result("same_condition", RIGHT), result("other_bearing", MIXED * 5, RIGHT))
    assert found.grade == "limited"
    assert "Do not rely on it on bearings" in found.text
    assert "baseline got more right" in found.answers[1].text


def test_training_recordings_are_no_yes():
    assert judged(result("same_condition", RIGHT), trained_on=True).grade == "open"
