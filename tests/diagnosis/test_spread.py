import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgpn.diagnosis.axis import Axis
from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.classes import Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.packing import calibrated
from slgpn.diagnosis.spread import Scatter, Shares, Spread, pairwise

DIM = 24


@given(st.integers(0, 1000))
def test_pairwise_distances_are_sums_of_squares(seed):
    first, second = np.random.default_rng(seed).normal(size=(2, 4, DIM))
    np.testing.assert_allclose(pairwise(first, second), ((first[:, None] - second) ** 2).sum(-1))


@pytest.mark.parametrize("broad", [False, True])
@pytest.mark.parametrize("rows", [20, 100])
def test_the_metric_foretells_the_distances_of_windows_that_it_has_not_seen(rows, broad):
    rng = np.random.default_rng(0)
    mixing = np.eye(DIM) * 0.5 + rng.normal(0, 0.1, (DIM, DIM))
    seen, unseen = (rng.normal(size=(n, DIM)) @ mixing for n in (rows, 2000))
    nothing = Scatter.of(np.empty((0, DIM), np.float32), 0)
    windows = [Scatter.of(seen.astype(np.float32), rows)]
    spread = Spread(windows, [nothing], np.ones((1, DIM)), Axis(DIM, is_spectrum=False))
    metric = spread.metric(Shares(1, 0, 0, 0), np.arange(DIM))
    if broad:
        metric = spread.broad(metric)
    observed = np.mean(np.sum((unseen @ metric.whitening) ** 2, axis=1))
    assert metric.window[0] == pytest.approx(observed, rel=0.25)


@given(st.floats(1e-3, 1e3))
def test_an_embedding_with_no_units_is_scaled_by_its_own_variation(scale):
    vectors = np.random.default_rng(0).normal(0, scale, (200, DIM)).astype(np.float32)
    rows = Embeddings(vectors, np.full_like(vectors, 8), *np.ones((5, 200), np.float32))
    calibration = calibrated(Calibration(), [[Sample("a", rows)]])
    assert calibration.unit == pytest.approx(2 * scale, rel=0.05)
    assert calibration.drift == pytest.approx(2)
