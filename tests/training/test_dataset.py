from dataclasses import replace

import numpy as np
import pytest

from slgpn.errors import InvalidInput
from slgpn.evaluation.usable import problem_with
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Machine, Oscillating, simulate
from slgpn.training.dataset import prepare

FLAT = Recording(np.zeros(30_000), 12_000)


@pytest.fixture
def dataset(recorded, listed):
    """Prepares a sound row 2 of `normal`, a sound row 3 of `outer`, and the given rows."""
    sound = [(label, recorded(label)) for label in ("normal", "outer")]
    return lambda *pairs: prepare(listed(*sound, *pairs), window=1024)


def test_a_long_recording_is_split_in_time(dataset, recorded):
    split = dataset().classes["outer"]
    parts = [side[0].recording.samples for side in (split.train, split.validation, split.test)]
    assert [len(part) for part in parts] == [18_000, 6000, 6000]
    np.testing.assert_array_equal(np.concatenate(parts), recorded("outer").samples)


def test_single_windows_are_dealt_out_whole(dataset, recorded):
    windows = [("inner", recorded("inner").cut(i, i + 1024)) for i in range(0, 10_240, 1024)]
    split = dataset(*windows).classes["inner"]
    assert [entry.row for entry in split.validation] == [7, 12]
    assert [entry.row for entry in split.test] == [6, 11]
    assert (len(split.train), len(split.enrolled)) == (6, 10)


def test_a_class_of_one_window_is_kept_and_named(dataset, recorded):
    prepared = dataset(("inner", recorded("inner").cut(0, 1024)))
    assert len(prepared.classes["inner"].train) == 1
    assert "'inner' is trained on but too small to test" in prepared.warnings[0]


def test_a_bad_signal_is_named_with_the_class_that_it_leaves_empty(dataset):
    prepared = dataset(("inner", FLAT))
    assert list(prepared.classes) == ["normal", "outer"]
    assert prepared.warnings[0].startswith("Row 4 ('4.npy') is left out (flat_line)")
    assert prepared.warnings[1].startswith("The class 'inner' is left out")


def test_mixed_rates_work_at_the_lowest(dataset, recorded):
    prepared = dataset(("inner", recorded("inner", 60_000, rate=24_000)))
    assert prepared.rate == 12_000
    assert len(prepared.signals(prepared.classes["inner"].train)[0]) == 18_000


def test_a_broken_row_does_not_set_the_rate(dataset):
    assert dataset(("outer", replace(FLAT, sample_rate=100))).rate == 12_000


def test_a_row_that_is_too_short_only_at_the_lowest_rate_is_named(dataset, recorded):
    prepared = dataset(("outer", recorded("outer", 1500, rate=24_000)))
    assert any("Row 4 ('4.npy') is left out (too_short)" in line for line in prepared.warnings)


def test_a_repeated_recording_counts_once(dataset, recorded):
    prepared = dataset(("outer", recorded("outer")))
    assert len(prepared.classes["outer"].enrolled) == 1
    assert "repeats row 3" in prepared.warnings[0]


def test_a_recording_under_two_labels_is_used_under_neither(dataset, recorded):
    prepared = dataset(("normal", recorded("inner")), ("outer", recorded("inner")))
    assert [line[:5] for line in prepared.warnings] == ["Row 4", "Row 5"]
    assert [len(split.enrolled) for split in prepared.classes.values()] == [1, 1]


def test_fewer_than_two_usable_classes_is_an_error_that_says_why(recorded, listed):
    with pytest.raises(InvalidInput, match=r"(?s)found 1.*Row 3.*flat_line"):
        prepare(listed(("normal", recorded("normal")), ("outer", FLAT)), window=1024)


def test_a_swinging_bearing_gives_segments_with_enough_motion_and_no_standstill(listed):
    swings = [
        simulate(
            Machine.pitch(1), None, Oscillating(2, 60, 4), duration=90, sample_rate=2000, seed=s
        )
        for s in (0, 1)
    ]
    prepared = prepare(listed(*zip("ab", swings, strict=True)), window=1024)
    train = prepared.classes["a"].train
    segments = prepared.segments(train, windows=1, count=8)
    assert segments
    assert not any(problem_with(segment, 2000, 1024) for segment in segments)
    assert 0 < sum(map(len, prepared.signals(train))) < 0.8 * len(train[0].recording.samples)
