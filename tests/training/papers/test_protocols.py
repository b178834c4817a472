from dataclasses import replace

import numpy as np
import pytest

from slgpn.errors import BadSignal, InvalidInput
from slgpn.training.dataset import signal_at
from slgpn.training.papers import isspn_protocol
from slgpn.training.papers.sl_gpn_protocol import Cell, WithTargetSupport


def overlap(first, second):
    """Whether two sets of windows share a pair of successive points."""
    pairs = [(w[..., 1:] + 1j * w[..., :-1]).ravel() for w in (first, second)]
    return bool(np.intersect1d(*pairs).size)


@pytest.mark.parametrize("wrong", [0, 3])
def test_table_3_has_its_share_of_wrong_labels_in_every_class(loads, wrong):
    trial = Cell(wrong_per_class=wrong)(loads, 0)
    errors = trial.train.labels.reshape(3, 10) != np.arange(3)[:, None]
    assert errors.sum(axis=1).tolist() == [wrong] * 3
    assert trial.support is trial.train
    assert np.bincount(trial.test.labels).tolist() == [200] * 3


def test_table_4_has_one_wrong_label_and_a_clean_support_set(loads):
    trial = Cell(n_shot=3)(loads, 0)
    truth = np.repeat(np.arange(3), 8)
    assert (trial.train.labels != truth).sum() == 1
    rows = [
        (trial.train.signals == window).all(axis=1).argmax() for window in trial.support.signals
    ]
    assert (
        truth[rows].tolist() == trial.train.labels[rows].tolist() == trial.support.labels.tolist()
    )


def test_no_test_window_overlaps_a_training_one(loads):
    trial = Cell(n_shot=20)(loads, 0)
    assert overlap(trial.train.signals[:1], trial.train.signals[3:4])
    assert not overlap(trial.train.signals, trial.test.signals)


def test_a_transfer_has_no_sample_of_the_target_load(loads):
    transfer, source = Cell(source="0hp", target="2hp")(loads, 0), Cell(source="0hp", target="0hp")
    np.testing.assert_array_equal(transfer.support.signals, source(loads, 0).train.signals)
    assert not overlap(transfer.test.signals, source(loads, 0).test.signals)


def test_the_papers_transfer_takes_only_its_support_set_from_the_target_load(loads):
    trial = WithTargetSupport(source="0hp", target="2hp")(loads, 0)
    target = np.array([signal_at(e.recording, 12_000) for e in loads if e.condition == "2hp"])
    assert np.bincount(trial.support.labels).tolist() == [5] * 3
    assert overlap(trial.support.signals, target)
    assert not overlap(trial.train.signals, target)
    assert not overlap(trial.support.signals, trial.test.signals)


def test_isspn_keeps_its_test_windows_from_labelled_and_unlabelled_ones(speeds):
    trial = isspn_protocol.Cell(("inner", "normal"), ("0", "1"), 2, 20)(speeds, 0)
    assert trial.train.signals.shape == (8, 2048)
    assert trial.unlabelled.shape == (5, 2, 2048)
    assert np.bincount(trial.test.labels).tolist() == [40, 40]
    assert not overlap(np.concatenate([trial.train.signals, *trial.unlabelled]), trial.test.signals)


def test_a_missing_load_is_named(loads):
    with pytest.raises(InvalidInput, match="'inner' and the condition '3hp'"):
        Cell(target="3hp")(loads, 0)


def test_a_short_recording_is_named(loads):
    short = [replace(entry, recording=entry.recording.cut(0, 20_000)) for entry in loads]
    with pytest.raises(BadSignal, match=r"Row 3 .*too_short"):
        Cell()(short, 0)
