import pytest

from slgpn.demo.space import Space, marked
from slgpn.records.assets import Sensor
from slgpn.records.submission import Submission
from tests.support.machine import hour, recording

CATALOG, ASSET = "demo-generator", "demo-T01-generator"


@pytest.fixture
def explored(open_registry):
    """A registry after a demo that ended in an alarm, one of whose readings was then enrolled."""
    registry = open_registry()
    registry.assets.put([Sensor(ASSET, Space.claim(registry).create("generator"))])
    known = Submission(recording("outer"), timestamp=marked(hour(0)))
    registry.enroll("outer", [known], catalog=CATALOG)
    items = [Submission(known.recording, None, ASSET, marked(hour(n))) for n in range(3)]
    items.append(Submission(recording("inner"), None, ASSET, marked(hour(3))))
    registry.enroll("inner", diagnosis_ids=[registry.diagnose_batch(items)[-1].id])
    assert registry.assets.get(ASSET).state == "alarm"
    return registry


def test_an_earlier_demo_is_cleared_away(explored):
    assert Space.claim(explored).prefix == "demo-"
    assert [catalog.name for catalog in explored.catalogs.all()] == ["default"]
    assert explored.assets.all() == []


def enrol(registry):
    return registry.enroll("ball", recording("ball"), catalog=CATALOG)


ADDITIONS = {
    "sample": enrol,
    "removed sample": lambda r: r.labels.remove_sample(CATALOG, enrol(r).samples[0].id),
    "reading": lambda r: r.diagnose_batch([Submission(recording("ball"), None, ASSET, hour(9))]),
    "asset on its catalog": lambda r: r.assets.put([Sensor("mine", CATALOG)]),
    "asset with its name": lambda r: r.assets.put([Sensor("demo-T02-pitch", "default")]),
    "catalog with its name": lambda r: r.catalogs.put("demo-pitch"),
}


@pytest.mark.parametrize("add", ADDITIONS.values(), ids=ADDITIONS)
def test_with_anything_of_the_users_in_it_all_stays(explored, add):
    add(explored)
    before = explored.catalogs.all(), explored.assets.all()
    assert Space.claim(explored).prefix == "demo2-"
    assert (explored.catalogs.all(), explored.assets.all()) == before
