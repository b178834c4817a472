import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgpn.signals.evidence.smoothing import local_mean, local_median, quick_size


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
