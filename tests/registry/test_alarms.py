import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgpn.registry.alarms import Signs, Watch, acknowledged, advance
from slgpn.settings import Settings

SETTINGS = Settings()
SIGNS = {
    "F": Signs("faulty", ("class",)),
    "E": Signs("faulty", ("evidence",)),
    "U": Signs("unknown", ("unknown",)),
    "H": Signs("healthy"),
    "q": Signs("quiet"),
    "-": Signs("unjudged"),
    "z": Signs("idle"),
    "x": Signs("bad_signal"),
}


def watch_after(story, step=3600):
    watch = Watch()
    for number, letter in enumerate(story):
        watch = advance(watch, SIGNS[letter], number * step, SETTINGS)
    return watch


@pytest.mark.parametrize(
    ("story", "state"),
    [
        ("xx-", "no_data"),
        ("HFH", "normal"),
        ("FHFHF", "normal"),
        ("FF", "warning"),
        ("FFH", "warning"),
        ("FFHH", "normal"),
        ("FEF", "alarm"),
        ("FUFUF", "alarm"),
        ("Fx-Fx-F", "alarm"),
        ("UU", "normal"),
        ("UUUUUUUU", "warning"),
        ("FFFUUU", "alarm"),
        ("FFqqqq", "warning"),
        ("EEqq", "normal"),
    ],
)
def test_the_state_after_a_story(story, state):
    assert watch_after(story).state == state


def test_idling_does_not_mend_a_broken_sensor():
    assert watch_after("xxxz").broken
    assert not watch_after("xxx-").broken


def test_one_gust_is_one_reading():
    assert watch_after("F" * 20, step=5).state == "normal"


def test_acknowledging_ends_an_alarm_only_once_the_fault_is_gone():
    assert acknowledged(watch_after("FFF")).state == "alarm"
    assert acknowledged(watch_after("FFFH")).state == "normal"


@given(st.text("FEUHq-x", max_size=30))
def test_readings_that_cannot_be_judged_change_no_state(story):
    assert watch_after(story).state == watch_after(story.replace("-", "").replace("x", "")).state
