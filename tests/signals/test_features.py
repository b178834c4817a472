import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import spectrogram

from slgpn.signals.features import FrontEnd, features

SPECTRUM, FLOORED = FrontEnd(), FrontEnd(floor=True)


def noise(length, count=1):
    return np.random.default_rng(length).standard_normal((count, length), np.float32)


@given(st.integers(5, SPECTRUM.bands - 1))
def test_a_tone_peaks_in_its_own_band(band):
    tone = np.sin(2 * np.pi * SPECTRUM.band_centres(1.0)[band] * np.arange(4096, dtype=np.float32))
    assert features(tone[None].astype(np.float32), SPECTRUM).argmax() == band


@given(st.integers(1024, 9000))
def test_a_signal_gives_the_same_in_a_stack_as_alone(length):
    signals = noise(length, 19)
    alone = np.concatenate([features(signal[None], FLOORED) for signal in signals])
    np.testing.assert_allclose(features(signals, FLOORED), alone, atol=1e-5)


def test_long_white_noise_is_flat():
    assert np.abs(features(noise(500_000), SPECTRUM)).max() < 0.15


@pytest.mark.parametrize("start", [300, 50_000, 99_500])
def test_a_single_impact_anywhere_in_a_long_recording_shows(start):
    signal = noise(100_100)
    signal[0, start : start + 200] += 15 * np.sin(
        2 * np.pi * SPECTRUM.band_centres(1.0)[100] * np.arange(200)
    )
    assert features(signal, SPECTRUM)[0, 0, 100] > 2


def test_raw_windows_cover_the_signal_from_end_to_end():
    frames = features(np.arange(2500, dtype=np.float32)[None], FrontEnd("waveform"))
    assert frames[0, :, 0].tolist() == [0, 738, 1476]


def floor(signals):
    return features(signals, FLOORED)[:, 0, FLOORED.bands :]


def test_the_floor_is_the_mean_log_spectrum_of_short_frames():
    signal = np.cumsum(noise(200_000), axis=1) * 0.02 + noise(200_001)[:, 1:]
    power = spectrogram(signal[0], window="hann", nperseg=64, noverlap=32)[2]
    # The first bin is left out, since SciPy takes the offset away before the window is applied.
    expected, found = np.log(power[2:31]).mean(axis=1), floor(signal)[0, 1:]
    np.testing.assert_allclose(found - found.mean(), expected - expected.mean(), atol=0.1)


def test_impacts_that_rule_the_spectrum_hardly_lift_the_floor():
    signal = noise(40_000)
    for start in range(0, 39_000, 2000):
        signal[0, start : start + 64] += 30 * np.sin(np.pi / 2 * np.arange(64))
    assert features(signal, SPECTRUM).max() > 4
    assert floor(signal).max() < 0.5


@given(st.integers(1024, 9000), st.sampled_from([0.0, 1e-3, 1.0, 1e3]))
def test_the_floor_is_finite_at_any_level_and_deaf_to_an_offset(length, gain):
    signal = noise(length) * np.float32(gain)
    assert np.isfinite(floor(signal)).all()
    np.testing.assert_allclose(floor(signal + np.float32(3 * gain)), floor(signal), atol=1e-3)


def test_raw_windows_have_no_floor():
    with pytest.raises(ValueError, match="Only a spectrum"):
        FrontEnd("waveform", floor=True)


def test_the_floor_of_a_long_recording_does_not_strobe_a_tone():
    """Evenly spaced frames would lie 256 points apart, and meet every peak or none."""
    length = 64 + 256 * 4095
    noise = np.random.default_rng(0).standard_normal(length)
    turns = 2 * np.pi * np.arange(length) / 256
    hums = np.array([noise + 5 * np.sin(turns + phase) for phase in (0, 1.5)], np.float32)
    assert np.ptp(floor(hums), axis=0).max() < 0.15
