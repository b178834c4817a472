from functools import cache

import pytest

from tests.support.speeds import at, enrolled, statuses

KNOWN = ("normal", "outer", "inner")


@cache
def catalog():
    return enrolled({kind: at(kind, 1500, 5) for kind in KNOWN})


def test_recordings_from_a_new_speed_make_its_answers_surer():
    queries = [query for kind in KNOWN for query in at(kind, 700, 3, first=20)]
    refined = catalog().refine([each for kind in KNOWN for each in at(kind, 700, 5)])

    def doubt(subject):
        return sum(1 - max(a.probabilities.values()) for a in subject.diagnose_batch(queries))

    assert doubt(refined) < 0.7 * doubt(catalog())


@pytest.mark.parametrize("rpm", [1500, 1700])
def test_a_stream_that_is_nearly_all_healthy_costs_the_faults_nothing(rpm):
    refined = catalog().refine(at("normal", rpm, 57, first=30) + at("outer", rpm, 3, first=30))
    for kind in KNOWN:
        assert statuses(refined, at(kind, rpm, 3, first=10)) == {kind}


def test_an_unknown_fault_in_the_stream_stays_unknown():
    refined = catalog().refine(at("ball", 1500, 30))
    assert statuses(refined, at("ball", 1500, 3, first=50)) == {"unlike_any_class"}


def test_refining_at_one_speed_leaves_another_as_it_was():
    [query] = at("outer", 1500, 1, first=50)
    refined = catalog().refine(at("outer", 1000, 5))
    assert refined.diagnose(query).probabilities == catalog().diagnose(query).probabilities


@pytest.mark.parametrize("rpm", [1500, 1600])
def test_an_answer_that_the_labels_give_stands_whatever_the_stream(rpm):
    queries = [query for kind in KNOWN for query in at(kind, rpm, 3, first=50)]
    refined = catalog().refine(at("normal", rpm, 6, first=10) + at("ball", rpm, 14))
    before, after = catalog().diagnose_batch(queries), refined.diagnose_batch(queries)
    assert {answer.status for answer in before} == {"classified"}
    assert [a.probabilities for a in after] == [a.probabilities for a in before]
