import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from slgpn.evaluation.usable import evenly
from slgpn.signals.features import FrontEnd
from slgpn.training.episodes import EpisodeSampler, SegmentPool, standardise
from slgpn.training.recipe import Recipe

RAW = FrontEnd("waveform", window=8)


def noise(*lengths):
    rng = np.random.default_rng(lengths)
    return [rng.standard_normal(length, np.float32) for length in lengths]


@given(st.lists(st.integers(8, 60), min_size=2, max_size=4), st.integers(1, 6), st.integers(1, 6))
def test_support_and_queries_share_no_point_and_stay_within_a_recording(lengths, n_shot, n_query):
    signals = [1000 * k + np.arange(length, dtype=np.float32) for k, length in enumerate(lengths)]
    segments = SegmentPool(signals, 8).draw(n_shot, n_query, np.random.default_rng(0))
    assert segments.shape == (n_shot + n_query, 8)
    assert (np.diff(segments) == 1).all()
    assert not np.isin(segments[:n_shot], segments[n_shot:]).any()


@given(st.integers(0, 500), st.integers(1, 50))
def test_even_positions_are_distinct_and_in_range(total, count):
    positions = evenly(total, count).tolist()
    assert len(set(positions) & set(range(total))) == len(positions) == min(total, count)


def test_a_class_of_one_window_weighs_as_much_as_a_large_one():
    recipe = Recipe(n_shot=2, n_query=3, n_unlabelled=1)
    episode = EpisodeSampler([noise(8), noise(8000)], RAW, recipe, seed=0)()
    assert episode.support_labels.tolist() == [0, 0, 1, 1]
    assert episode.query_labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert episode.unlabelled.shape == (2, 1, 8)


def test_labels_point_at_the_classes_that_the_segments_came_from():
    signals = [[window] for window in noise(8, 8, 8, 8)]
    episode = EpisodeSampler(signals, RAW, Recipe(n_way=3), seed=1)()
    assert episode.n_way == 3
    for inputs, label in zip(episode.query, episode.query_labels, strict=True):
        np.testing.assert_allclose(inputs, standardise(np.array(signals[episode.classes[label]])))


def test_rotation_keeps_a_windows_own_points():
    sampler = EpisodeSampler([noise(8)], RAW, Recipe(rotate=True), seed=0)
    windows = sampler().support[:, 0]
    assert len(windows.unique(dim=0)) > 1
    torch.testing.assert_close(windows.sort().values, windows[:1].sort().values.expand(5, -1))


def test_a_flat_segment_gives_no_nan():
    assert not standardise(np.full((1, 8), 3, np.float32)).any()
