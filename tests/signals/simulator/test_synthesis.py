from dataclasses import replace

import numpy as np
import pytest

from slgpn.errors import InvalidInput
from slgpn.signals.simulator import Defect, Machine, Oscillating, Steady, Varying, simulate
from slgpn.signals.simulator.impacts import strikes

MACHINE = Machine.random(1)


def log_spectrum(recording):
    frames = recording.samples[: len(recording.samples) // 128 * 128].reshape(-1, 128)
    levels = np.log((np.abs(np.fft.rfft(frames * np.hanning(128))) ** 2).mean(axis=0))
    return levels - levels.mean()


def test_a_seed_fixes_the_samples():
    first, again, other = (simulate(MACHINE, Defect("inner"), seed=seed) for seed in (3, 3, 4))
    assert first.fingerprint == again.fingerprint != other.fingerprint


@pytest.mark.parametrize("part", ["outer", "inner", "ball", "cage"])
def test_the_signal_to_noise_ratio_is_the_stated_one(part):
    healthy = simulate(MACHINE, duration=8).samples.var()
    faulty = simulate(MACHINE, Defect(part, snr_db=6), duration=8).samples.var()
    assert 10 * np.log10(faulty / healthy - 1) == pytest.approx(6, abs=0.7)


def test_a_defect_sounds_more_like_itself_than_like_another():
    first, again, other = (
        log_spectrum(simulate(MACHINE, Defect("outer", 5, seed=which), seed=seed))
        for which, seed in [(0, 0), (0, 1), (1, 2)]
    )
    assert np.linalg.norm(first - again) < 0.5 * np.linalg.norm(first - other)


@pytest.mark.parametrize("part", ["outer", "inner", "ball", "cage"])
def test_without_slip_impacts_come_at_the_fault_order(part):
    machine, rng = replace(MACHINE, slip=0, jitter=0), np.random.default_rng(0)
    bearing = machine.bearing
    order = {
        "outer": bearing.bpfo,
        "inner": bearing.bpfi,
        "ball": 2 * bearing.bsf,
        "cage": bearing.ftf,
    }
    times, _ = strikes(machine, Defect(part), Steady(600).path(3, rng), rng)
    assert np.diff(times) == pytest.approx(1 / (10 * order[part]), rel=1e-3)


def test_a_swinging_bearing_is_struck_at_the_same_angles_on_every_stroke():
    machine, rng = replace(Machine.pitch(0), slip=0, jitter=0), np.random.default_rng(0)
    path = Oscillating(rpm=3, stroke=40).path(60, rng)
    times, _ = strikes(machine, Defect("outer"), path, rng)
    passes = np.interp(times, path.times, path.turns) * machine.bearing.bpfo
    assert len(times) > 40
    assert abs(np.exp(2j * np.pi * passes).mean()) > 0.999


def test_an_oscillation_reports_its_stroke_speed_and_standstill():
    motion = Oscillating(rpm=2, stroke=60, pause=3)
    recording = simulate(Machine.pitch(0), None, motion, duration=60, sample_rate=1000)
    speed = np.abs(np.diff(recording.angle)) * recording.angle_rate
    assert np.ptp(recording.angle) == pytest.approx(60, rel=0.06)
    assert np.median(speed[speed > 1]) == pytest.approx(12, rel=0.1)
    assert 0.2 < np.mean(speed == 0) < 0.5


def test_a_varying_speed_is_reported_by_a_tacho():
    recording = simulate(MACHINE, None, Varying(1200, swing=0.2, period=2), duration=2)
    rpm = 60 / np.diff(recording.tach) / recording.pulses_per_rev
    assert (rpm.min(), rpm.max()) == pytest.approx((960, 1440), rel=0.01)


@pytest.mark.parametrize(
    "make",
    [
        lambda: simulate(MACHINE, duration=1e6),
        lambda: simulate(MACHINE, duration=float("nan")),
        lambda: simulate(MACHINE, None, Varying(1), duration=1),
        lambda: Steady(0),
        lambda: Oscillating(stroke=0),
        lambda: Defect("shaft"),
        lambda: Defect("outer", snr_db=float("inf")),
    ],
)
def test_impossible_settings_are_refused(make):
    with pytest.raises(InvalidInput):
        make()
