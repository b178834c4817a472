import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgpn.signals.evidence.smoothing import (
    local_mean,
    local_median,
    quick_size,
    taper,
    windowed_ifft,
)


@given(st.integers(3, 200), st.integers(1, 50), st.floats(-10, 10))
def test_the_local_mean_keeps_a_straight_line(length, reach, slope):
    line = 7 + slope * np.arange(length)
    assert local_mean(line, reach) == pytest.approx(line, abs=1e-6)


@given(st.integers(5, 300), st.integers(5, 400), st.integers(0, 299))
def test_the_local_median_ignores_a_spike(length, width, at):
    values = np.full((2, length), 3, np.float32)
    values[:, at % length] = 1e9
    assert (local_median(values, width) == 3).all()


@given(st.integers(1000, 10**7))
def test_a_quick_size_wastes_little(length):
    size = quick_size(length)
    assert length <= size < 1.13 * length
    assert size % 32 == 0
    assert 30**30 % size == 0


@pytest.mark.parametrize(
    ("width", "expected"),
    [(1, [0, 1, 2, 3, 4, 5]), (2, [1, 1.5, 2.5, 3.5, 4.5, 5]), (3, [1, 1, 2, 3, 4, 4])],
)
def test_the_local_median_runs_straight_between_the_blocks_middles(width, expected):
    assert local_median(np.arange(6.0), width) == pytest.approx(expected)


@given(st.integers(1, 9))
def test_the_windowed_ifft_is_that_of_each_row(count):
    rows = np.random.default_rng(count).standard_normal((count, 64), np.float32).view(np.complex64)
    expected = np.fft.ifft(rows * taper(32, 0.2), norm="ortho")
    assert windowed_ifft(rows, taper(32, 0.2)) == pytest.approx(expected, abs=1e-5)
