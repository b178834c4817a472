import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.signal import resample_poly
from scipy.stats import kurtosis

from slgpn import Catalog
from slgpn.evaluation.manifest import read_manifest
from slgpn.evaluation.usable import problem_with
from slgpn.signals.quality import inspect
from slgpn.signals.simulator import Defect, Machine, Oscillating, simulate
from slgpn.signals.simulator.presets import PRESETS

RATE = 12_000
NOISE = np.random.default_rng(0).standard_normal(4096, np.float32)
TIME = np.linspace(0, 1, len(NOISE))


def look(signals, rate=RATE, target_rate=None):
    signals = np.atleast_2d(np.asarray(signals, np.float32))
    return inspect(signals, rate, target_rate=target_rate or rate, min_points=1024)


def filled(start, stop, value, signal=NOISE):
    signal = signal.copy()
    signal[start:stop] = value
    return signal


FAULTS = {
    "flat": ("flat_line", np.full(4096, 0.1)),
    "nan": ("not_finite", filled(7, 8, np.nan)),
    "infinite": ("not_finite", filled(7, 8, -np.inf)),
    "swapped": ("byte_swapped", NOISE.byteswap()),
    "swapped counts": ("byte_swapped", (NOISE * 500).round().byteswap()),
    "stuck": ("stuck", filled(1000, 1500, NOISE[1000])),
    "stuck at a rail": ("stuck", filled(1000, 1500, 10)),
    "padded": ("stuck", filled(3000, None, 0)),
    "short dropout on an offset": ("stuck", filled(100, 140, 0, NOISE + 50)),
    "lost packets": ("stuck", np.where(np.arange(4096) % 256 < 32, 0, NOISE)),
    "died to flicker": ("stuck", filled(1400, None, (NOISE[1400:] > 0) / 50)),
    "died to faint noise": ("stuck", filled(1400, None, NOISE[1400:] / 100)),
    "died early": ("stuck", np.r_[NOISE[:300], (NOISE[300:] > 0) / 1000]),
    "died amid impacts": ("stuck", filled(1400, None, (NOISE[1400:] > 0) / 5, NOISE**3 * 2)),
    "dead for a while": ("stuck", filled(1000, 2000, (NOISE[:1000] > 0) / 1000)),
    "clipped": ("clipping", NOISE.clip(-1, 1)),
    "clipped on one side": ("clipping", NOISE.clip(None, 1)),
    "clipped slow wave": ("clipping", (np.sin(TIME * 60) + NOISE / 50).clip(-0.7, 0.7)),
    "settling": ("settling", NOISE + 20 * np.exp(-TIME / 0.1)),
    "drifting": ("settling", NOISE - 30 * TIME),
    "two bits": ("low_resolution", (NOISE / 2).round()),
    "upsampled": ("low_bandwidth", resample_poly(NOISE[:1024], 4, 1)),
    "repeated": ("low_bandwidth", NOISE[:1024].repeat(4)),
}
MILD = {
    "clipping": NOISE.clip(-2.6, 2.6),
    "stuck": filled(1000, 1040, 0),
    "settling": NOISE + 3 * np.exp(-TIME / 0.2),
    "low_resolution": (NOISE * 4).round(),
    "alternating": filled(1000, 1400, np.tile([0.1, 0.7], 200)),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_sensor_fault_is_named(case):
    code, signal = FAULTS[case]
    seen = look(signal)
    assert seen.faults[0].code == code
    assert seen.faults[0] in seen.findings[0]


@pytest.mark.parametrize("code", MILD)
def test_a_mild_case_is_only_a_finding(code):
    seen = look(MILD[code])
    assert seen.faults == [None]
    assert [finding.code for finding in seen.findings[0]] == [code]


def test_a_stack_is_judged_as_its_rows_are_alone():
    signals = [NOISE, *(signal for _, signal in FAULTS.values()), *MILD.values()]
    together = look([np.asarray(signal, np.float32) for signal in signals])
    for row, alone in enumerate(map(look, signals)):
        assert together.findings[row] == alone.findings[0]
        levels = np.array([together.levels[row], alone.levels[0]], float)
        np.testing.assert_allclose(*levels, rtol=1e-4)
        np.testing.assert_allclose(together.standardised[row], alone.standardised[0], atol=1e-4)


@given(
    st.sampled_from(["stuck", "clipped", "settling", "two bits", "upsampled", "flat", None]),
    st.integers(-25, 25),
    st.floats(-300, 300),
)
def test_the_verdict_does_not_depend_on_gain_or_offset(case, exponent, offset):
    code, signal = FAULTS.get(case, (None, NOISE))
    fault = look((signal.astype(float) + offset) * -(10.0**exponent)).faults[0]
    assert (fault and fault.code) == code


@pytest.mark.parametrize("length", [1024, 200_000])
@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-3, 100), (1e30, 0)])
def test_levels_are_taken_about_the_mean(length, gain, offset):
    signal = (np.random.default_rng(1).laplace(size=length) * gain + offset).astype(np.float32)
    exact = signal.astype(float) - signal.mean(dtype=float)
    rms, peak, seen = exact.std(), abs(exact).max(), look(signal)
    expected = [rms, peak, peak / rms, kurtosis(exact, fisher=False)]
    assert seen.levels[0] == pytest.approx(expected, rel=1e-4)
    np.testing.assert_allclose(seen.standardised[0], exact / rms, atol=1e-4)


def test_a_flat_line_has_a_level_of_zero_and_no_shape():
    assert look(np.ones(1024)).levels == [[0, 0, None, None]]


@pytest.mark.parametrize(
    ("length", "rate", "code"),
    [
        (0, RATE, "too_short"),
        (1023, RATE, "too_short"),
        (4095, 48_000, "too_short"),
        (4096, 48_000, None),
        (4096, 11_500, None),
        (4096, 6000, "low_bandwidth"),
    ],
)
def test_length_and_rate_must_cover_the_models_window(length, rate, code):
    fault = look(NOISE[:length], rate, RATE).faults[0]
    assert (fault and fault.code) == code


def test_upsampling_does_no_harm_above_the_band_that_is_needed():
    assert look(resample_poly(NOISE, 4, 1), 48_000, RATE).findings == [()]


def test_a_strong_slow_tone_is_not_a_fault():
    assert look(NOISE + 30 * np.cos(2 * np.pi * 2.3 * TIME)).findings == [()]


@pytest.mark.parametrize("full_scale", [None, 2**11, 2**6])
def test_a_pitch_bearing_with_standstill_and_rare_impacts_is_good(full_scale):
    motion = Oscillating(rpm=2, stroke=60, pause=15)
    recording = simulate(
        Machine.pitch(1), Defect("outer", 10), motion, duration=60, sample_rate=5120
    )
    signal = recording.samples / abs(recording.samples).max()
    seen = look((signal * full_scale).round() if full_scale else signal, 5120)
    assert seen.levels[0][3] > 40
    assert seen.findings == [()]


def test_a_machine_that_runs_down_is_not_a_dead_sensor():
    assert look(NOISE * np.interp(TIME, [0.3, 0.6], [1, 1e-3])).findings == [()]


def test_a_trace_excuses_a_silent_standstill():
    recording = PRESETS["pitch"].record("normal", 2, seed=0)
    samples = recording.samples.copy()
    samples[-len(samples) // 4 :] /= 10_000
    traced = replace(recording, samples=samples)
    bare = replace(traced, angle=None, angle_rate=None)
    assert problem_with(traced, traced.sample_rate, 1024) is None
    assert problem_with(bare, bare.sample_rate, 1024).code == "stuck"
    assert len(Catalog().enroll("normal", traced).classes) == 1


@given(arrays(np.float32, st.tuples(st.integers(1, 2), st.sampled_from([1, 2, 17, 70, 1024]))))
def test_any_values_give_a_fault_or_a_standardised_signal(signals):
    seen = inspect(signals, RATE, target_rate=RATE, min_points=1)
    for row, fault in enumerate(seen.faults):
        assert all(level is None or np.isfinite(level) for level in seen.levels[row])
        assert fault or seen.standardised[row].std() == pytest.approx(1, rel=1e-3)


def test_memory_is_a_small_multiple_of_the_signal():
    signal = (np.random.default_rng(0).standard_normal((1, 10**6), np.float32) * 4).round()
    tracemalloc.start()
    look(signal)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3.5 * signal.nbytes


@pytest.mark.parametrize("name", ["cwru", "cwru-fan-end", "hit", "uestc"])
def test_no_real_recording_is_refused_whole_or_in_windows(real_data, name):
    for entry in read_manifest(real_data / name / "manifest.csv"):
        samples, rate = entry.recording.samples, entry.recording.sample_rate
        windows = samples[: len(samples) // 1024 * 1024].reshape(-1, 1024)
        faint = windows[::8] / samples.std() / 100 + 10
        for signals in (samples, windows, faint):
            assert not any(look(signals, rate).faults), entry.path
