from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slgpn.diagnosis.agreement import CODES, CONFLICT, finding_code, odds_given
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classifier import Classifier
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.modes import whole_rows
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Machine, Oscillating, simulate
from tests.support.machine import MACHINE, RATE, moving, recording, recordings
from tests.support.speeds import at, enrolled, statuses

KNOWN = ("normal", "outer", "inner")


@cache
def five_shots():
    return enrolled({kind: recordings(kind) for kind in KNOWN})


@cache
def at_one_speed():
    return enrolled({kind: at(kind, 1500, 5) for kind in KNOWN})


def window(kind, seed):
    return recording(kind, seed).cut(0, 1024)


@pytest.mark.parametrize("kind", KNOWN)
@pytest.mark.parametrize("duration", [1024 / RATE, 0.5, 4.0])
def test_a_class_is_known_at_any_length(kind, duration):
    answer = five_shots().diagnose(recording(kind, 50, duration))
    assert answer.fault_class == kind
    assert answer.confidence > 0.9


@pytest.mark.parametrize("kind", KNOWN)
def test_windows_are_enough_to_enrol_for_long_queries(kind):
    catalog = enrolled({k: [window(k, seed) for seed in range(5)] for k in KNOWN})
    assert catalog.diagnose(recording(kind, 50, 2.0)).fault_class == kind


def test_one_shot_knows_its_own_class_and_no_other():
    catalog = enrolled({"normal": recordings("normal", 1)})
    assert statuses(catalog, recordings("normal", 5, first=10)) == {"normal"}
    assert statuses(catalog, recordings("outer")) == {"unlike_any_class"}


def test_a_fault_that_nobody_enrolled_is_unknown_with_little_confidence():
    answer = five_shots().diagnose(recording("ball"))
    assert (answer.status, answer.condition) == ("unknown", "anomalous")
    assert answer.novelty > 1
    assert answer.confidence < 0.2
    assert sum(answer.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("length", [1024, 12_000])
@pytest.mark.parametrize("rpm", [None, 1500, 2400])
def test_noise_a_tone_and_other_machines_are_unlike_a_machine_with_resonances(length, rpm):
    rng = np.random.default_rng(0)
    signals = [
        *rng.normal(size=(10, length)),
        np.sin(0.3 * np.arange(length)) + rng.normal(0, 0.01, length),
        *(simulate(Machine.random(seed), duration=length / RATE).samples for seed in range(20, 25)),
    ]
    answers = at_one_speed().diagnose_batch([Recording(x, RATE, rpm=rpm) for x in signals])
    assert {answer.fault_class for answer in answers} == {None}


@pytest.mark.parametrize("kind", KNOWN)
def test_a_stated_change_of_speed_is_allowed_for(kind):
    assert statuses(at_one_speed(), at(kind, 1600, 3)) == {kind}


def test_a_far_speed_is_named_as_the_cause():
    answer = at_one_speed().diagnose(at("outer", 300, 1)[0])
    assert answer.reason.code == "speed_out_of_range"
    assert "(1500 rpm)" in answer.reason.message


def test_speed_is_not_blamed_for_a_new_fault_at_nearly_the_same_speed():
    assert statuses(at_one_speed(), at("ball", 1520, 3)) == {"unlike_any_class"}


def test_a_class_at_a_second_speed_is_no_wider_at_the_first():
    wider = at_one_speed().enroll("outer", at("outer", 900, 5))
    query = at("ball", 1500, 1)[0]
    assert wider.diagnose(query).novelty > 0.7 * at_one_speed().diagnose(query).novelty > 1


def test_samples_and_queries_may_each_have_a_speed_or_none():
    catalog = five_shots().enroll("outer", at("outer", 1500, 2))
    assert statuses(catalog, [recording("outer", 50), *at("outer", 1500, 2, first=50)]) == {"outer"}
    assert statuses(catalog, at("inner", 1500, 2)) == {"inner"}


def test_gain_and_offset_change_nothing():
    plain = recording("inner", 50)
    first, second = five_shots().diagnose_batch([plain, Recording(plain.samples * 300 + 7, RATE)])
    assert second.novelty == pytest.approx(first.novelty, rel=1e-3)


def test_a_recording_at_a_slightly_lower_rate_is_judged_on_the_bands_that_it_has():
    slower = simulate(MACHINE, duration=1, sample_rate=RATE * 0.94)
    assert five_shots().diagnose(Recording(slower.samples, RATE * 0.94)).fault_class == "normal"


def test_two_labels_for_one_state_are_reported_and_never_guessed_between():
    catalog = five_shots().enroll("twin", recordings("outer", first=10))
    assert catalog.classifier.sifting.confusable == [("outer", "twin")]
    assert "ambiguous" in statuses(catalog, recordings("outer", first=50))
    assert five_shots().classifier.sifting.confusable == []


def test_a_healthy_class_holds_a_fleet_of_different_sensors():
    rng = np.random.default_rng(0)
    fleet = [
        replace(
            MACHINE,
            seed=seed,
            resonances=tuple(
                replace(
                    mode, hz=mode.hz * rng.normal(1, 0.02), gain=mode.gain * rng.lognormal(0, 0.2)
                )
                for mode in MACHINE.resonances
            ),
        )
        for seed in range(40)
    ]
    takes = [
        [Recording(simulate(m, duration=0.5, seed=n).samples, RATE) for m in fleet]
        for n in range(3)
    ]
    catalog = enrolled({"normal": takes[0] + takes[1], "outer": recordings("outer")})
    assert not catalog.suspects
    assert statuses(catalog, takes[2]) == {"normal"}
    assert "normal" not in statuses(catalog, recordings("inner"))


def test_batching_changes_no_verdict():
    queries = [window("outer", 50), *at("inner", 1600, 2), recording("ball"), recording("normal")]
    for together, query in zip(at_one_speed().diagnose_batch(queries), queries, strict=True):
        alone = at_one_speed().diagnose(query)
        assert (together.status, together.nearest_class) == (alone.status, alone.nearest_class)
        assert together.novelty == pytest.approx(alone.novelty, rel=1e-4)


@cache
def mixed_up():
    filed = [(kind, sample) for kind in KNOWN for sample in five_shots()[kind].samples]
    _, strays = five_shots().embed(recordings("outer", 2, first=20))
    return [*filed, *(("inner", stray) for stray in strays)]


@settings(max_examples=5)
@given(st.permutations(range(17)))
def test_neither_the_order_nor_an_earlier_fit_changes_the_result(order):
    catalog = Catalog(Model.load())
    for position in order:
        label, sample = mixed_up()[position]
        catalog = catalog.with_samples(label, [sample], RATE)
        assert catalog.classifier is not None
    ordered = sorted(catalog.classes, key=lambda entry: entry.label)
    fresh = Classifier(ordered, (), catalog.model.bundle.calibration)
    query = catalog.embed(recording("outer", 50))[1][0].embeddings[:1]
    assert fresh.sifting.suspects == catalog.suspects
    assert len(fresh.sifting.suspects) == 2
    assert fresh.classify(query).novelty == pytest.approx(
        catalog.classifier.classify(query).novelty, rel=1e-4
    )


def test_a_slow_class_is_not_named_without_the_motion():
    motion = Oscillating(rpm=2, stroke=60, pause=1)
    *takes, query = (
        simulate(Machine.pitch(1), None, motion, duration=20, sample_rate=4000, seed=seed)
        for seed in range(3)
    )
    catalog = enrolled({"normal": takes})
    answer = catalog.diagnose(Recording(query.samples, 4000))
    assert (answer.condition, answer.reason.code) == ("undetermined", "speed_out_of_range")
    assert "`angle`" in answer.reason.message
    assert answer.confidence < 0.1
    assert catalog.diagnose(query).condition == "healthy"


def test_clear_evidence_of_another_part_is_refused_however_alike_it_rings():
    catalog = enrolled({"outer": [moving("outer", seed, 2.0) for seed in range(3)]})
    rows = whole_rows(catalog.embed([moving(kind, 9, 2.0) for kind in ("outer", "inner")])[1])
    alike = replace(rows[np.array([0, 0])], located=rows.located)
    assert [why is None for why in catalog.classifier.classify(alike).reasons] == [True, False]


def test_unresolved_findings_do_not_water_down_those_that_name_a_part():
    inner, outer = (finding_code(analyse(moving(k, 9, 2.0)).evidence) for k in ("inner", "outer"))
    assert odds_given(np.array([inner, CODES[-1], CODES[-2]]))[outer] <= CONFLICT
    assert odds_given(CODES[-2:])[outer] == 1
