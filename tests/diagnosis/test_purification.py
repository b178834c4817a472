import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slgpn.diagnosis.prototypes import Prototype
from slgpn.diagnosis.purification import purify, standardising_precision

TWO_CLASSES = Prototype(np.array([[0.0], [10.0]]), np.ones((2, 1)))


def test_a_centre_becomes_the_mean_of_its_labelled_and_unlabelled_samples():
    purified = purify(TWO_CLASSES, np.array([2.0, 1.0]), np.array([[3.0], [12.0]]))
    np.testing.assert_allclose(purified.centre, [[1.0], [11.0]])


def test_a_sample_changes_class_once_the_centres_have_moved():
    purified = purify(TWO_CLASSES, 1, np.array([[4.0], [4.0], [4.0], [5.2], [12.0]]))
    np.testing.assert_allclose(purified.centre, [[3.44], [11.0]], atol=1e-3)


def test_nothing_moves_without_unlabelled_samples():
    assert purify(TWO_CLASSES, 5, np.empty((0, 1))) is TWO_CLASSES


def test_a_constant_dimension_gets_a_bounded_weight():
    precision = standardising_precision(np.array([[0.0, 1.0], [2.0, 1.0]]))
    np.testing.assert_allclose(precision, [1 / 1.05, 20.0])


@given(st.integers(0, 1000))
def test_centres_stay_within_the_samples(seed):
    points = np.random.default_rng(seed).normal(size=(12, 4))
    centre = purify(Prototype(points[:3], np.ones((3, 4))), 2, points[3:]).centre
    assert (points.min(axis=0) <= centre).all()
    assert (centre <= points.max(axis=0)).all()
