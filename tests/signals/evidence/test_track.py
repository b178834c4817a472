import tracemalloc

import numpy as np
import pytest

from slgpn.signals.evidence.track import PULSE_BLOCK, follow
from slgpn.signals.recording import Recording

SAMPLES = np.zeros(10_000, np.float32)
PULSES = np.arange(0.02, 10, 0.05)


def ten_seconds(**motion):
    return Recording(SAMPLES, 1000, **motion)


def codes(track):
    return [finding.code for finding in track.findings]


def test_a_steady_tacho_covers_the_whole_recording():
    recording = ten_seconds(tach=PULSES, pulses_per_rev=2)
    track = follow(recording)
    assert (track.rpm, track.travel) == pytest.approx((600, 100))
    assert (track.moving(recording), track.findings) == (None, ())


@pytest.mark.parametrize(
    "tach",
    [np.delete(PULSES, [20, 90, 91]), np.sort(np.append(PULSES, PULSES[10::25] + 0.002))],
    ids=["missing", "bouncing"],
)
def test_a_faulty_tacho_is_repaired(tach):
    track = follow(ten_seconds(tach=tach, pulses_per_rev=2))
    assert track.travel == pytest.approx(100)
    assert codes(track) == ["tach_repaired"]


def test_a_long_gap_in_the_tacho_is_a_stop():
    recording = ten_seconds(tach=PULSES[(PULSES < 4) | (PULSES > 6)], pulses_per_rev=2)
    moving = follow(recording).moving(recording)
    assert moving.ravel() == pytest.approx([0, 3720, 6270, 10_000], abs=60)


@pytest.mark.parametrize("tach", [PULSES[:50], PULSES + 1.7e9, PULSES * 1000])
def test_a_tacho_on_another_clock_is_named(tach):
    assert codes(follow(ten_seconds(tach=tach, pulses_per_rev=2))) == ["motion_mismatch"]


def test_standstill_and_reversals_are_left_out():
    angle = np.interp(np.arange(1000) / 100, [0, 3, 5, 8, 10], [0, 36, 36, 0, 24])
    recording = ten_seconds(angle=angle, angle_rate=100)
    track = follow(recording)
    assert [stretch.forward for stretch in track.stretches] == [True, False, True]
    assert (track.rpm, track.reach) == pytest.approx((2, 0.1), rel=0.01)
    expected = [0, 2750, 5250, 7750, 8250, 10_000]
    assert track.moving(recording).ravel() == pytest.approx(expected, abs=30)


def test_only_what_the_angle_covers_is_used():
    recording = ten_seconds(angle=np.arange(400) * 0.12, angle_rate=100)
    track = follow(recording)
    assert track.moving(recording).ravel() == pytest.approx([0, 4000], abs=20)
    assert codes(track) == ["motion_mismatch"]


def test_encoder_noise_at_standstill_is_no_movement():
    angle = np.random.default_rng(0).normal(45, 5, 1000)
    assert follow(ten_seconds(angle=angle, angle_rate=100)).stretches == ()


def test_a_cumulative_angle_may_advance_by_more_than_a_turn_a_sample():
    track = follow(ten_seconds(angle=np.arange(200) * 450.0, angle_rate=20))
    assert (track.rpm, track.findings) == (pytest.approx(1500), ())


def test_a_wrapped_angle_with_ambiguous_steps_is_named():
    track = follow(ten_seconds(angle=np.arange(200) * 170.0 % 360, angle_rate=20))
    assert codes(track) == ["angle_too_coarse"]


def test_an_encoder_with_millions_of_pulses_is_mended_exactly_in_bounded_memory():
    pulses = np.linspace(0, 10, 2_000_001)
    tach = np.delete(pulses, np.arange(50, 2_000_000, 100))
    recording = ten_seconds(tach=tach, pulses_per_rev=20_000)
    tracemalloc.start()
    track = follow(recording)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert track.travel == pytest.approx(100)
    assert "missed 20000 pulses and gave 0 too many" in track.findings[0].message
    assert peak < 80e6


@pytest.mark.parametrize("at", range(PULSE_BLOCK // 2 - 1, PULSE_BLOCK // 2 + 3))
def test_a_bounce_at_the_end_of_a_block_of_pulses_is_dropped(at):
    pulses = np.linspace(0, 10, PULSE_BLOCK + 1)
    track = follow(ten_seconds(tach=np.insert(pulses, at + 1, pulses[at] + 1e-6), pulses_per_rev=1))
    assert track.travel == pytest.approx(PULSE_BLOCK)
    assert "missed 0 pulses and gave 1 too many" in track.findings[0].message
