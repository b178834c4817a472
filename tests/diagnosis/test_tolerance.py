"""What must stay unknown beside a machine whose spectrum has little to tell it by."""

from functools import cache

import numpy as np
import pytest

from slgpn.signals.recording import Recording
from tests.support.machine import RATE, recordings
from tests.support.speeds import enrolled, statuses

LONG = RATE // 2


def humming(seed, rpm, points=LONG):
    """White noise under three shaft harmonics and three of a gear."""
    rng = np.random.default_rng([seed, rpm])
    turns = np.arange(points)[:, None] / RATE * rpm / 60
    waves = np.sin(2 * np.pi * (turns * [1, 2, 3, 29, 58, 87] + rng.random(6)))
    return Recording(rng.normal(0.5 * waves.sum(axis=1)), RATE, rpm=rpm)


def noise(seed, power, rpm, points):
    white = np.fft.rfft(np.random.default_rng(seed).normal(size=LONG))
    coloured = np.fft.irfft(white * np.arange(1, len(white) + 1) ** (-power / 2))
    return Recording(coloured[:points], RATE, rpm=rpm)


@cache
def smooth(points):
    return enrolled({"normal": [humming(seed, 1500, points) for seed in range(5)]})


@pytest.mark.parametrize("rpm", [1500, 1400])
@pytest.mark.parametrize("asked", [1024, LONG])
@pytest.mark.parametrize("kept", [1024, LONG])
def test_noise_and_a_tone_do_not_pass_for_a_smooth_machine(kept, asked, rpm):
    hum = np.sin(2 * np.pi * 50 * np.arange(asked) / RATE)
    strangers = [noise(seed, power, rpm, asked) for seed in range(5) for power in (0, 1)]
    strangers.append(Recording(np.random.default_rng(0).normal(hum, 0.1), RATE, rpm=rpm))
    assert "normal" not in statuses(smooth(kept), strangers)
    assert statuses(smooth(kept), [humming(9, rpm, asked)]) == {"normal"}


def test_a_class_that_is_plain_noise_still_knows_itself():
    catalog = enrolled({"normal": [noise(seed, 0, None, LONG) for seed in range(5)]})
    for points in (1024, LONG):
        assert statuses(catalog, [noise(s, 0, None, points) for s in range(5, 10)]) == {"normal"}
        assert statuses(catalog, [noise(5, 1, None, points)]) == {"unlike_any_class"}


def test_two_close_classes_take_no_room_from_a_third():
    catalog = enrolled({kind: recordings(kind) for kind in ("normal", "outer", "inner")})
    [query] = recordings("inner", 1, first=50)
    crowded = catalog.enroll("twin", recordings("outer", first=10))
    assert crowded.diagnose(query).novelty < 1.3 * catalog.diagnose(query).novelty


def test_a_healthy_class_is_held_closer_than_a_fault():
    [query] = recordings("normal", 1, first=50)
    healthy, worn = (enrolled({label: recordings("normal")}) for label in ("normal", "worn"))
    assert worn.diagnose(query).novelty < 0.8 * healthy.diagnose(query).novelty < 1


def test_resonances_that_stand_out_more_at_a_higher_speed_are_the_same_machine():
    def take(rpm, seed):
        rng = np.random.default_rng([seed, rpm])
        hz = np.fft.rfftfreq(LONG, 1 / RATE)
        peaks = sum(1 / (1 + ((hz - centre) / 150) ** 2) for centre in (900, 2300, 3600, 4700))
        rolling = np.fft.irfft(np.fft.rfft(rng.normal(size=LONG)) * peaks * rpm / 600)
        return Recording(rng.normal(rolling), RATE, rpm=rpm)

    catalog = enrolled({"normal": [take(900, seed) for seed in range(5)]})
    assert statuses(catalog, [take(1700, seed) for seed in range(3)]) == {"normal"}
