import pytest

from slgpn import Catalog, InvalidInput
from slgpn.diagnosis.answer import disagreement
from slgpn.diagnosis.classes import FaultClass
from slgpn.signals.evidence.result import Evidence
from tests.support.machine import moving, recordings


@pytest.mark.parametrize(
    ("label", "healthy", "location", "disagrees"),
    [
        ("normal", True, "outer", True),
        ("normal", True, "none", False),
        ("Inner_007", False, "outer", True),
        ("inner and outer race", False, "outer", False),
        ("ball_007", False, "none", False),
        ("spinner rub", False, "outer", False),
    ],
)
def test_when_evidence_and_class_disagree(label, healthy, location, disagrees):
    finding = disagreement(FaultClass(label, 1, healthy), Evidence(location, {}))
    assert (finding is not None) == disagrees


def test_a_fault_that_was_enrolled_as_healthy_is_not_called_healthy():
    catalog = Catalog().enroll("normal", recordings("outer"))
    answer = catalog.diagnose(moving("outer", 100, 2))
    assert (answer.fault_class, answer.condition) == ("normal", "anomalous")
    assert "evidence_disagrees" in [finding.code for finding in answer.quality]


def test_enrolling_leaves_the_old_catalog_as_it_was():
    first = Catalog().enroll("normal", recordings("normal"))
    second = first.enroll("outer", recordings("outer"))
    assert (first.labels, second.labels) == (("normal",), ("normal", "outer"))


def test_a_bare_array_is_told_to_bring_its_rate():
    samples = recordings("normal")[0].samples
    for call in (Catalog().diagnose, lambda given: Catalog().enroll("normal", given)):
        with pytest.raises(InvalidInput, match="sample_rate"):
            call(samples)
