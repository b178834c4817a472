from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgpn.diagnosis.impacts import stray_blocks, sustained_kurtosis
from slgpn.signals.recording import Recording
from tests.support.machine import RATE, recording
from tests.support.speeds import enrolled, statuses


def knocking(seed, points=2 * RATE, every=4000, height=15.0):
    """The healthy machine, with brief knocks that hardly change its spectrum."""
    signal = recording("normal", seed, 2.0).samples[:points].copy()
    signal[every // 2 :: every] += height * signal.std()
    return Recording(signal, RATE)


def quiet(seeds, points=2 * RATE):
    return [knocking(seed, points, height=0.0) for seed in seeds]


@pytest.mark.parametrize(("points", "every", "height"), [(2 * RATE, 4000, 10.0), (1024, 500, 7.0)])
def test_knocks_do_not_pass_for_a_healthy_class(points, every, height):
    catalog = enrolled({"normal": quiet(range(5))})
    answer = catalog.diagnose(knocking(9, points, every, height))
    assert (answer.status, answer.condition) == ("unknown", "anomalous")
    assert statuses(catalog, quiet(range(5, 10), points)) == {"normal"}


def test_a_fault_class_is_not_held_to_its_kurtosis():
    assert statuses(enrolled({"worn": quiet(range(5))}), [knocking(9, height=10.0)]) == {"worn"}


def test_a_machine_that_knocks_when_healthy_can_be_enrolled_so():
    catalog = enrolled({"normal": [*quiet(range(5)), knocking(5)]})
    assert statuses(catalog, [knocking(9), *quiet([9])]) == {"normal"}


def test_knocks_tell_a_stray_window_from_its_healthy_classmates():
    stray, only = (knocking(seed, 1024, 200, 8.0) for seed in (10, 11))
    catalog = enrolled({"normal": [*quiet(range(10), 1024), stray], "outer": [only]})
    assert list(catalog.suspects) == [stray.fingerprint]


def test_a_resampled_recording_is_held_to_the_same_limit():
    def doubled(one):
        return Recording(np.fft.irfft(np.fft.rfft(one.samples), 4 * RATE), 2 * RATE)

    catalog = enrolled({"normal": quiet(range(5))})
    assert statuses(catalog, [doubled(quiet([9])[0])]) == {"normal"}
    assert statuses(catalog, [doubled(knocking(9, height=10.0))]) == {"unlike_any_class"}


@pytest.mark.parametrize(("rpm", "condition"), [(1500, "healthy"), (None, "anomalous")])
def test_one_knock_is_excused_only_where_the_speed_shows_it_to_be_no_defect(rpm, condition):
    catalog = enrolled({"normal": [replace(take, rpm=rpm) for take in quiet(range(5))]})
    answer = catalog.diagnose(replace(knocking(9, every=2 * RATE), rpm=rpm))
    assert answer.kurtosis > 4
    assert answer.condition == condition


@given(st.integers(0, 1000), st.integers(4096, 20_000))
def test_two_knocks_of_any_height_are_left_out_and_one_in_the_last_points_is_not(seed, length):
    rng = np.random.default_rng(seed)
    signal = rng.standard_normal(length, np.float32)
    signal[rng.choice(length // 256 - 1, 2, replace=False) * 256] += rng.uniform(40, 100)
    assert sustained_kurtosis(signal, 2) == pytest.approx(3, abs=0.4)
    signal[-1] += 30
    assert sustained_kurtosis(signal, 2) > 20


@given(st.integers(1024, 10**7), st.floats(0.5, 4000))
def test_fewer_knocks_are_excused_than_a_cage_would_make(points, rpm):
    assert stray_blocks(points, RATE, rpm) < 0.35 * rpm / 60 * points / RATE
