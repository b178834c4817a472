import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgpn.signals.features import FrontEnd, features

SPECTRUM = FrontEnd()


def noise(length, count=1):
    return np.random.default_rng(length).standard_normal((count, length), np.float32)


@given(st.integers(5, SPECTRUM.bands - 1))
def test_a_tone_peaks_in_its_own_band(band):
    tone = np.sin(2 * np.pi * SPECTRUM.band_centres(1.0)[band] * np.arange(4096, dtype=np.float32))
    assert features(tone[None].astype(np.float32), SPECTRUM).argmax() == band


@given(st.integers(1024, 9000))
def test_a_signal_gives_the_same_in_a_stack_as_alone(length):
    signals = noise(length, 3)
    np.testing.assert_allclose(
        features(signals, SPECTRUM)[1:2], features(signals[1:2], SPECTRUM), atol=1e-5
    )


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
