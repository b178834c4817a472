import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slgpn.evaluation.report.overlap import HEAD_POINTS, disjoint

SOURCE = np.random.default_rng(0).normal(size=200 * HEAD_POINTS).astype(np.float32)


@given(st.lists(st.tuples(st.integers(0, 150), st.integers(1, 40)), min_size=1, max_size=12))
def test_a_stretch_is_kept_unless_it_overlaps_an_earlier_kept_one(spans):
    expected, taken = [], set()
    for position, (start, length) in enumerate(spans):
        if taken.isdisjoint(blocks := range(start, start + length)):
            expected.append(position)
            taken.update(blocks)
    signals = [SOURCE[a * HEAD_POINTS : (a + n) * HEAD_POINTS] for a, n in spans]
    assert disjoint(signals) == expected


def test_coarsely_quantised_signals_are_not_taken_for_each_other():
    signals = np.random.default_rng(1).integers(-1, 2, (200, 2048)).astype(np.float32)
    assert disjoint(list(signals)) == list(range(200))


def test_signals_that_only_begin_alike_are_both_kept():
    first, second = SOURCE[:1024].copy(), SOURCE[1024:2048].copy()
    first[:100] = second[:100] = 0
    assert disjoint([first, second]) == [0, 1]
