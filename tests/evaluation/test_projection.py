import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slgpn.evaluation.projection import project


def distances(points):
    return np.linalg.norm(points[:, None] - points[None], axis=-1)


def cloud(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def test_points_on_a_plane_keep_their_distances():
    vectors = cloud(0, 20, 2) @ cloud(1, 2, 50) + 7
    assert np.allclose(distances(project(vectors)), distances(vectors), atol=1e-3)


def test_the_order_of_the_points_does_not_flip_the_picture():
    vectors = cloud(2, 30, 8)
    assert np.allclose(project(vectors[::-1])[::-1], project(vectors))


@given(st.integers(0, 99), st.integers(0, 9), st.integers(1, 6))
def test_no_distance_grows(seed, count, dim):
    vectors = cloud(seed, count, dim)
    places = project(vectors)
    assert places.shape == (count, 2)
    assert (distances(places) <= distances(vectors) + 1e-5).all()
