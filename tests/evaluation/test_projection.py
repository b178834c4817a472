import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slgpn.evaluation.projection import discount_spread, project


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


def test_a_direction_that_moves_every_class_gives_way_to_one_that_parts_them():
    classes = np.arange(60) % 2
    vectors = 0.1 * cloud(3, 60, 20)
    vectors[:, 0] += 4 * cloud(4, 60)
    vectors[:, 1] += 3 * classes

    def parted(first):
        return abs(np.corrcoef(first, classes)[0, 1])

    assert parted(project(vectors)[:, 0]) < 0.5
    assert parted(project(discount_spread(vectors, classes))[:, 0]) > 0.9


def test_classes_of_one_sample_have_no_spread_to_discount():
    vectors = cloud(5, 3, 8)
    assert np.allclose(discount_spread(vectors, np.arange(3)), vectors)
