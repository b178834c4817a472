from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.simulator import Defect, Machine, Oscillating, Steady, simulate

MACHINE = Machine.pitch(3, bandwidth=1000)
WIDE = Oscillating(rpm=2, stroke=70)


@cache
def record(part, motion=WIDE, duration=60):
    defect = part and Defect(part, -5)
    return simulate(MACHINE, defect, motion, duration=duration, sample_rate=2000)


@pytest.mark.parametrize("motion", [WIDE, Oscillating(rpm=1, stroke=90, pause=6)])
@pytest.mark.parametrize("part", ["outer", "inner", "ball"])
def test_each_defect_is_located_whatever_the_strokes(part, motion):
    assert analyse(record(part, motion)).evidence.location == part


def test_knocks_at_the_reversals_are_no_fault():
    analysis = analyse(record(None, Oscillating(rpm=3, stroke=36, pause=0.5)))
    assert analysis.insufficient is None
    assert not analysis.evidence.shows_fault


def test_hundreds_of_healthy_strokes_do_not_add_up_to_a_fault():
    recording = simulate(MACHINE, None, Oscillating(3, 40, 0), duration=400, sample_rate=1000)
    assert max(analyse(recording).evidence.strengths.values()) < 0.8


def test_a_gear_that_swells_at_twice_the_ball_pass_order_is_no_fault():
    recording = record(None)
    angle = np.interp(np.arange(120_000) / 40, np.arange(len(recording.angle)), recording.angle)
    swell = 1 + 0.5 * np.cos(np.radians(angle) * 2 * recording.bearing.bpfo)
    assert not analyse(replace(recording, samples=recording.samples * swell)).evidence.shows_fault


def test_one_huge_knock_is_no_fault():
    recording = record(None)
    start, stop = analyse(recording).moving[1]
    samples = recording.samples.copy()
    samples[(start + stop) // 2] += 1000
    assert not analyse(replace(recording, samples=samples)).evidence.shows_fault


@pytest.mark.parametrize("motion", [Oscillating(rpm=2, stroke=30), Steady(2)])
def test_short_strokes_or_a_stated_rpm_cannot_resolve_the_races(motion):
    evidence = analyse(record("outer", motion)).evidence
    assert (evidence.location, set(evidence.candidates)) == ("none", {"outer", "inner"})
    assert evidence.shows_fault
    assert [finding.code for finding in evidence.findings] == ["races_unresolved"]


@pytest.mark.parametrize("with_bearing", [True, False])
def test_small_swings_are_insufficient_however_many(with_bearing):
    recording = record("outer", Oscillating(rpm=1, stroke=8, pause=0))
    analysis = analyse(recording if with_bearing else replace(recording, bearing=None))
    assert "strokes of at least 29 degrees" in analysis.insufficient.message


def test_the_motion_alone_can_be_asked_for():
    whole, alone = analyse(record("outer")), analyse(record("outer"), locate=False)
    assert alone.evidence is None
    assert (alone.moving == whole.moving).all()


def test_one_stroke_with_too_few_passes_is_insufficient():
    assert analyse(record("outer", Steady(1), 7)).insufficient.code == "insufficient_motion"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda angle: (angle - 40) % 360,
        lambda angle: -angle,
        lambda angle: angle.round(),
        lambda angle: angle + np.random.default_rng(0).normal(0, 0.2, len(angle)),
        lambda angle: np.repeat(angle[::10], 10),
        lambda angle: np.where(np.arange(len(angle)) % 700 == 350, 0, angle),
        lambda angle: angle + 0.3 * np.sign(np.gradient(angle)),
    ],
    ids=["wrapped", "mirrored", "whole degrees", "noisy", "held", "dropouts", "backlash"],
)
def test_a_real_encoders_flaws_do_not_change_the_location(spoil):
    recording = record("inner")
    assert analyse(replace(recording, angle=spoil(recording.angle))).evidence.location == "inner"
