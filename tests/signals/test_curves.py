import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from slgpn.signals.curves import density_db, outline


def test_an_outline_keeps_a_lone_impact():
    samples = np.zeros(100_001, np.float32)
    samples[[54_321, -1]] = 9, -4
    step, low, high = outline(samples, 1000)
    assert len(low) == len(high) <= 1000
    assert (high[54_321 // step], low[-1]) == (9, -4)


def test_the_density_of_a_tone_peaks_at_it_and_sums_to_its_power():
    tone = 5 + 2 * np.sin(2 * np.pi * 750 * np.arange(48_000) / 12_000)
    hz, levels = density_db(tone.astype(np.float32), 12_000)
    assert hz[levels.argmax()] == 750
    assert np.sum(10 ** (levels / 10)) * hz[0] == pytest.approx(2, rel=0.01)


@given(arrays(np.float32, st.integers(0, 600)))
def test_any_samples_give_finite_curves(samples):
    _, low, high = outline(samples, 64)
    hz, levels = density_db(samples, 1000)
    assert len(hz) == len(levels)
    assert np.isfinite(np.concatenate([low, high, levels])).all()
