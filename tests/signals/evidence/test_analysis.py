from dataclasses import replace

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgpn.signals.bearing import Bearing
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Machine, Steady, Varying, simulate

BEARING = Bearing(3.5848, 5.4152, 2.3567, 0.3983)
MACHINE = Machine.random(2, bearing=BEARING)
ORDERS = {"outer": 3.5848, "inner": 5.4152, "ball": 4.7134, "cage": 0.3983}


def evidence_of(recording, **options):
    return analyse(recording, **options).evidence


def codes(evidence):
    return [finding.code for finding in evidence.findings]


def pulses(order, *, noise=0.1, bearing=BEARING, seconds=2):
    """A textbook signal at 1800 rpm: exactly periodic impacts that ring at 3 kHz."""
    times = np.arange(round(12_000 * seconds)) / 12_000
    since = times % (1 / (30 * order))
    ringing = np.exp(-800 * since) * np.sin(2 * np.pi * 3000 * since)
    hiss = noise * np.random.default_rng(0).standard_normal(len(times))
    return Recording(ringing + hiss, 12_000, rpm=1800, bearing=bearing)


@pytest.mark.parametrize("part", ORDERS)
def test_each_defect_is_located(part):
    evidence = evidence_of(simulate(MACHINE, Defect(part, -5)))
    assert (evidence.location, evidence.candidates) == (part, (part,))
    assert [name for name, score in evidence.scores.items() if score > 0] == [part]


@pytest.mark.parametrize("seed", range(8))
def test_a_healthy_machine_gives_no_finding(seed):
    evidence = evidence_of(simulate(Machine.random(seed)))
    assert not evidence.shows_fault
    assert evidence.peaks == ()


@pytest.mark.parametrize("noise", [0.001, 0.2])
@pytest.mark.parametrize("part", ["outer", "inner", "ball"])
def test_a_defect_that_never_slips_is_located(part, noise):
    assert evidence_of(pulses(ORDERS[part], noise=noise)).location == part


def test_the_band_holds_the_resonance_and_the_peaks_are_the_harmonics():
    evidence = evidence_of(pulses(BEARING.bpfo, noise=0.2))
    assert evidence.band_hz[0] <= 3000 <= evidence.band_hz[1]
    harmonics = [peak.order for peak in evidence.peaks if peak.sideband == 0]
    assert harmonics[:3] == pytest.approx([3.585, 7.170, 10.754], abs=0.02)


def test_an_inner_race_defect_reports_its_sidebands():
    peaks = evidence_of(simulate(MACHINE, Defect("inner"))).peaks
    assert {(1, -1), (1, 0), (1, 1)} <= {(peak.harmonic, peak.sideband) for peak in peaks}


@pytest.mark.parametrize("error", [-0.04, 0.04])
def test_a_wrong_rpm_is_corrected_by_the_shafts_lines(error):
    recording = simulate(MACHINE, Defect("outer", -5), Steady(1500))
    evidence = evidence_of(replace(recording, rpm=1500 * (1 + error)))
    assert evidence.location == "outer"
    assert evidence.rpm == pytest.approx(1500, rel=0.004)


def test_a_knock_once_a_turn_is_no_fault_even_where_the_orders_lie_close_to_it():
    close = Bearing(3.053, 4.947, 1.994, 0.382)
    assert not evidence_of(pulses(1, bearing=close)).shows_fault
    assert evidence_of(pulses(close.bpfo, bearing=close)).location == "outer"


def test_an_order_on_a_shaft_harmonic_is_reported_as_a_blind_spot():
    recording = replace(simulate(MACHINE), bearing=Bearing(4.0, 6.0, 2.4, 0.4))
    assert codes(evidence_of(recording)) == ["hidden_by_shaft"]


def test_a_tacho_finds_what_the_mean_speed_misses():
    recording = simulate(MACHINE, Defect("outer", -8), Varying(1500, swing=0.3, period=2))
    assert evidence_of(recording).location == "outer"
    assert evidence_of(replace(recording, tach=None, rpm=1500)).location == "none"


def test_a_long_recording_is_averaged_and_still_located():
    assert evidence_of(simulate(MACHINE, Defect("inner", -5), duration=12)).location == "inner"
    assert not evidence_of(simulate(MACHINE, duration=12)).shows_fault


@pytest.mark.parametrize(("gain", "offset"), [(1e-20, 0), (1e20, 0), (1, 100)])
def test_gain_and_offset_do_not_matter(gain, offset):
    recording = simulate(MACHINE, Defect("outer"))
    changed = replace(recording, samples=recording.samples * gain + offset)
    assert evidence_of(changed).scores == pytest.approx(evidence_of(recording).scores, abs=0.05)


def test_a_short_window_has_no_location_and_says_why():
    analysis = analyse(simulate(MACHINE, Defect("outer", 10)).cut(0, 1024))
    assert analysis.insufficient is None
    assert not analysis.evidence.shows_fault
    assert codes(analysis.evidence) == ["too_short_for_evidence"]


def test_a_speed_beyond_the_sample_rate_is_a_finding():
    recording = replace(simulate(MACHINE), rpm=1e6)
    assert codes(evidence_of(recording)) == ["rate_too_low_for_evidence"]


def test_without_a_bearing_there_is_only_the_speed():
    analysis = analyse(replace(simulate(MACHINE), bearing=None))
    assert (analysis.rpm, analysis.evidence, analysis.insufficient) == (1500, None, None)


@pytest.mark.parametrize("bearing", [None, BEARING])
@pytest.mark.parametrize("rpm", [0, 0.5])
def test_a_shaft_that_barely_moves_is_insufficient(rpm, bearing):
    analysis = analyse(replace(simulate(MACHINE), rpm=rpm, bearing=bearing))
    assert analysis.insufficient.code == "insufficient_motion"


def test_the_envelope_spectrum_comes_on_request_bounded_and_with_its_peak():
    recording = simulate(MACHINE, Defect("outer"), duration=4)
    assert evidence_of(recording).spectrum is None
    spectrum = evidence_of(recording, spectrum=True).spectrum
    assert len(spectrum.orders) == len(spectrum.levels_db) <= 2048
    tallest = spectrum.orders[np.argmax(spectrum.levels_db)]
    assert tallest == pytest.approx(spectrum.fault_orders["outer"], rel=0.02)


def scales(low, high):
    return st.floats(low, high).map(lambda power: 10.0**power)


@st.composite
def motions(draw):
    rng = np.random.default_rng(draw(st.integers(0, 100)))
    steps = rng.random(draw(st.integers(2, 400))) + draw(st.sampled_from([0.01, 10]))
    kind = draw(st.sampled_from(["rpm", "tach", "angle"]))
    if kind == "rpm":
        return {"rpm": draw(scales(-3, 6))}
    if kind == "tach":
        tach = steps.cumsum() * draw(scales(-9, 2))
        return {"tach": tach, "pulses_per_rev": draw(st.sampled_from([1, 60, 10**6]))}
    angle = (steps - draw(st.sampled_from([0, 0.3, 0.5]))).cumsum() * draw(scales(-3, 8))
    return {"angle": angle, "angle_rate": draw(scales(-3, 7) | st.just(5e-324))}


@given(
    motions(),
    st.builds(Bearing, scales(-2, 3), scales(-2, 3), scales(-2, 3), scales(-3, -0.01)),
    st.sampled_from([2, 300, 8000]),
    scales(0, 7),
)
def test_any_motion_and_geometry_give_finite_numbers_and_no_fault_in_noise(
    motion, bearing, length, rate
):
    noise = np.random.default_rng(0).standard_normal(length)
    evidence = evidence_of(Recording(noise, rate, bearing=bearing, **motion), spectrum=True)
    assert not evidence.shows_fault
    fields = orjson.loads(orjson.dumps(evidence))
    assert b"null" not in orjson.dumps({key: fields[key] or 0 for key in fields})
