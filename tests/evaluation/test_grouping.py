import pytest

from slgpn.diagnosis.catalog import Catalog
from slgpn.evaluation import grouping
from slgpn.evaluation.grouping import group_by_likeness
from tests.support.machine import recording, recordings

KINDS = ["outer", "inner", "outer", "ball", "inner", "outer", "inner", "outer"]


@pytest.fixture(scope="module")
def healthy_only():
    return Catalog().enroll("normal", recordings("normal"))


@pytest.fixture(scope="module")
def samples(healthy_only):
    return healthy_only.embed([recording(kind, seed) for seed, kind in enumerate(KINDS)])[1]


def test_each_fault_gets_a_group_and_the_largest_comes_first(healthy_only, samples):
    groups = group_by_likeness(healthy_only, samples)
    assert [sorted(group) for group in groups] == [[0, 2, 5, 7], [1, 4, 6], [3]]


def test_past_the_bound_on_trials_no_sample_is_lost(healthy_only, samples, monkeypatch):
    monkeypatch.setattr(grouping, "MAX_TRIALS", 1)
    groups = group_by_likeness(healthy_only, samples)
    assert sorted(position for group in groups for position in group) == list(range(len(KINDS)))
    assert sum(len(group) > 1 for group in groups) == 1


def test_nothing_gives_no_groups(healthy_only):
    assert group_by_likeness(healthy_only, []) == []
