from dataclasses import replace

import numpy as np
import pytest

from slgpn.diagnosis.catalog import Catalog
from slgpn.evaluation import grouping
from slgpn.evaluation.grouping import group_by_likeness
from slgpn.signals.simulator import Defect, Machine, Steady, simulate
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
    kinds = [{KINDS[position] for position in group} for group in groups]
    assert all(len(kind) == 1 for kind in kinds)
    assert sorted(groups[0]) == [0, 2, 5, 7]
    assert kinds[1] == {"inner"}
    assert len(groups[1]) > 1


def test_faults_stay_apart_although_the_speed_varies():
    machine, rng = Machine.random(5), np.random.default_rng(0)

    def record(defect, count):
        speeds = enumerate(rng.uniform(1440, 1560, count).round())
        made = (simulate(machine, defect, Steady(rpm), duration=0.5, seed=n) for n, rpm in speeds)
        return [replace(each, bearing=None) for each in made]

    catalog = Catalog().enroll("normal", record(None, 30))
    defects = [Defect(part, 5, n) for n, part in enumerate(["outer", "inner", "ball", "outer"])]
    unknown = catalog.embed([each for defect in defects for each in record(defect, 4)])[1]
    groups = group_by_likeness(catalog, unknown)
    assert all(len({position // 4 for position in group}) == 1 for group in groups)
    assert len(groups) <= 2 * len(defects)


def test_past_the_bound_on_trials_no_sample_is_lost(healthy_only, samples, monkeypatch):
    monkeypatch.setattr(grouping, "MAX_TRIALS", 1)
    groups = group_by_likeness(healthy_only, samples)
    assert sorted(position for group in groups for position in group) == list(range(len(KINDS)))
    assert sum(len(group) > 1 for group in groups) == 1


def test_nothing_gives_no_groups(healthy_only):
    assert group_by_likeness(healthy_only, []) == []
