import pytest

from slgpn.evaluation.location import (
    Tally,
    Trial,
    aurocs,
    locate,
    locate_simulated,
    tally,
    true_location,
)
from slgpn.evaluation.manifest import Entry, read_manifest
from slgpn.signals.evidence.result import PARTS, Evidence
from slgpn.signals.simulator import Defect, Machine, simulate

RECORDING = simulate(Machine.random(2), Defect("outer"), duration=5)


@pytest.mark.parametrize(
    ("label", "truth"),
    [("Inner_007", "inner"), ("Normal", "none"), ("gear", None), ("inner and outer", None)],
)
def test_the_label_names_the_true_location(label, truth):
    assert true_location(Entry(1, "", label, RECORDING)) == truth


def test_only_whole_segments_of_located_labels_count():
    trials = locate([Entry(1, "", label, RECORDING) for label in ("outer_1", "gear")])
    assert tally(trials, "outer") == Tally(total=2, right=2, unresolved=0, wrong=0)


def test_a_tally_tells_right_from_unresolved_wrong_and_missed():
    named = [("inner",), ("outer", "inner"), ("ball",), ()]
    assert Tally.of([("inner", parts) for parts in named]) == Tally(4, 1, 1, 1)
    assert Tally.of([("none", parts) for parts in named]) == Tally(4, 1, 0, 3)


def test_the_auroc_counts_ordered_pairs_and_halves_ties():
    trials = [
        Trial(truth, truth, Evidence("none", dict.fromkeys(PARTS, score)))
        for truth, score in [("inner", 3), ("inner", 1), ("none", 1), ("none", 2)]
    ]
    assert aurocs(trials) == {"inner": (2 + 0.5) / 4}


def test_on_hit_every_race_fault_is_located(real_data):
    trials = locate(read_manifest(real_data / "hit" / "manifest.csv"))
    assert tally(trials, "outer") == tally(trials, "inner") == Tally(18, 18, 0, 0)
    assert tally(trials, "none").wrong <= 1


@pytest.mark.soak
def test_on_cwru_the_figures_hold(real_data):
    manifests = [real_data / name / "manifest.csv" for name in ("cwru", "cwru-fan-end")]
    trials = locate(entry for manifest in manifests for entry in read_manifest(manifest))
    assert tally(trials, "inner").right >= 119
    assert tally(trials, "outer").right >= 90
    assert tally(trials, "none").wrong == 0
    assert sum(aurocs(trials).values()) / 3 >= 0.93


@pytest.mark.soak
def test_at_most_one_simulated_healthy_machine_in_a_hundred_gives_a_finding():
    assert tally(locate_simulated("none", 500), "none").wrong <= 5
