from contextlib import suppress
from itertools import count, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgpn.evaluation.report.segments import MAX_SEGMENTS, Rows
from slgpn.evaluation.report.splits import MAX_QUERIES, MAX_TURNS, Planner, Skipped
from slgpn.evaluation.usable import usable_rows
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Machine, Oscillating, simulate
from tests.support.manifests import entries

RATE, WINDOW = 4096, 1024
SEEDS = count()


def noise(points, **motion):
    return Recording(np.random.default_rng(next(SEEDS)).normal(size=points), RATE, **motion)


def cut(*rows):
    prepared = Rows.of(usable_rows(entries(*rows), window=WINDOW), WINDOW)
    return prepared.cut(prepared.usual_seconds())


def sides(split, segments, turn):
    """The entries behind what a turn enrols, and behind what it asks."""
    by_id = {id(segment.recording): segment for segment in segments}
    return [[by_id[id(r)] for cell in side[turn].values() for r in cell] for side in split]


ROWS = st.lists(
    st.tuples(
        st.sampled_from("abc"),
        st.sampled_from([1024, 3000, 9000]),
        st.sampled_from([None, "slow", "fast"]),
        st.sampled_from([None, "1", "2", "3"]),
    ),
    min_size=1,
    max_size=12,
)


@given(ROWS)
def test_no_split_asks_what_it_enrolled(rows):
    segments = cut(*[(label, noise(points), *rest) for label, points, *rest in rows]).segments
    planner = Planner(segments)
    for plan in (planner.same_condition, planner.all_conditions, planner.across_bearings):
        with suppress(Skipped):
            split = plan()
            for turn in split.support:
                enrolled, asked = sides(split, segments, turn)
                for a, b in product(enrolled, asked):
                    assert not np.shares_memory(a.recording.samples, b.recording.samples)
                assert {s.label for s in asked} <= {s.label for s in enrolled}
                if plan == planner.across_bearings:
                    assert {s.bearing_id for s in enrolled}.isdisjoint(s.bearing_id for s in asked)
                    assert all(s.bearing_id for s in enrolled)


def test_one_recording_a_class_is_split_in_time():
    recordings = {"a": noise(5 * RATE), "b": noise(5 * RATE)}
    split = Planner(cut(*recordings.items()).segments).same_condition()
    joined = [r.samples for side in split for r in side["unstated"]["a"]]
    assert len(split.support["unstated"]["a"]) == 5
    assert np.array_equal(np.concatenate(joined), recordings["a"].samples)


def test_of_several_rows_the_earlier_are_enrolled_and_the_later_asked():
    segments = cut(*[(label, noise(RATE)) for label in "aaaabbbb"]).segments
    enrolled, asked = sides(Planner(segments).same_condition(), segments, "unstated")
    assert {s.row for s in enrolled} == {2, 3, 6, 7}
    assert {s.row for s in asked} == {4, 5, 8, 9}


def test_short_recordings_are_cut_finer():
    segments = cut(("a", noise(2 * RATE)), ("b", noise(2 * RATE))).segments
    assert [segment.recording.duration for segment in segments] == [0.25] * 16


def test_measured_speeds_that_are_near_share_a_condition():
    speeds = (1490, 1500, 1512, 1195, 1200, 1203)
    segments = cut(*[("a", noise(WINDOW, rpm=rpm)) for rpm in speeds]).segments
    assert [segment.condition for segment in segments] == ["1500 rpm"] * 3 + ["1200 rpm"] * 3


@pytest.mark.parametrize(("duration", "pieces"), [(60, [60]), (100, [100]), (130, [65, 65])])
def test_a_pitch_recording_is_never_cut_below_a_minute(duration, pieces):
    machine = Machine.pitch(0, bandwidth=500)
    pitch = simulate(machine, None, Oscillating(2, 60), duration=duration, sample_rate=1000)
    segments = cut(("normal", pitch)).segments
    assert [segment.recording.duration for segment in segments] == pieces
    assert all(segment.recording.angle is not None for segment in segments)


def test_windows_exported_with_a_stride_are_thinned_until_none_overlap():
    whole = noise(4 * WINDOW)
    found = cut(*[("a", whole.cut(start, start + WINDOW)) for start in range(0, 3073, 256)])
    assert [segment.row for segment in found.segments] == [2, 6, 10, 14]
    assert found.overlapping == 9


def test_a_bearing_that_failed_later_is_held_out_under_both_labels():
    rows = [(label, noise(WINDOW), None, name) for name in "123" for label in ("normal", "outer")]
    segments = cut(*rows).segments
    split = Planner(segments).across_bearings()
    held = [{s.bearing_id for s in sides(split, segments, turn)[1]} for turn in split.support]
    assert held == [{"1"}, {"2"}, {"3"}]


def test_one_bearing_a_class_is_no_split_by_bearing():
    planner = Planner(cut(*[(label, noise(RATE), None, label) for label in "aabb"]).segments)
    with pytest.raises(Skipped, match="one physical bearing"):
        planner.across_bearings()


def test_a_condition_with_one_class_takes_no_turn():
    rows = [("a", noise(RATE), "low"), ("b", noise(RATE), "low"), ("a", noise(RATE), "high")]
    planner = Planner(cut(*rows).segments)
    assert list(planner.same_condition().support) == ["low"]
    assert list(planner.across_conditions().support) == ["low"]
    assert list(planner.across_conditions().queries["high"]) == ["a"]


def test_many_rows_and_conditions_make_a_bounded_plan():
    rows = [(label, noise(8 * WINDOW), str(n)) for label, n, _ in product("ab", range(40), "12345")]
    segments = cut(*rows).segments
    split = Planner(segments).same_condition()
    assert len(segments) <= MAX_SEGMENTS
    assert len(split.support) == MAX_TURNS
    assert sum(len(c) for cells in split.queries.values() for c in cells.values()) <= MAX_QUERIES


def test_a_change_of_condition_is_no_change_of_bearing():
    fleet = {"low": range(30), "high": range(10, 30)}
    rows = [("a", noise(2 * WINDOW), at, str(n)) for at in fleet for n in fleet[at] for _ in "12"]
    segments = cut(*rows).segments
    split = Planner(segments).across_conditions()
    enrolled, asked = sides(split, segments, "low")[0], sides(split, segments, "high")[1]
    assert {s.bearing_id for s in asked} <= {s.bearing_id for s in enrolled}
