from slgpn.demo import fleet
from slgpn.registry.review import unknowns_of
from tests.support.machine import recordings


def test_the_demo_tells_its_story_leaves_a_fleet_runs_again_and_goes_away(
    run, open_registry, monkeypatch
):
    registry = open_registry()
    registry.enroll("normal", recordings("normal"), catalog="mine")
    before = registry.catalogs.all()

    told = run("demo", "--json").json()
    answers = [trial["diagnosis"] for step in told["steps"] for trial in step["trials"]]
    assert [answer["fault_class"] or answer["status"] for answer in answers] == [
        "normal",
        "outer race",
        "insufficient_motion",
        "unknown",
        "ball",
    ]
    assert [(asset["state"], asset["sensor_state"]) for asset in told["assets"]] == [
        ("alarm", "ok"),
        ("warning", "ok"),
        ("normal", "broken"),
        *[("normal", "ok")] * 9,
    ]
    [doubted] = registry.labels.samples("demo-generator", suspect=True).samples
    assert (doubted.label, doubted.suggested_label) == ("inner race", "normal")
    largest = unknowns_of(registry.store, "demo-generator").groups[0].recordings
    assert {item.asset for item in largest} == {"demo-T07-generator"}
    assert len(largest) >= 3

    monkeypatch.setattr(fleet, "ROUNDS", 1)
    narration = run("demo").out
    assert "-> unknown; evidence: ball" in narration
    assert "-> 'ball' (" in narration
    assert "demo-T01-generator" in narration
    assert "slgpn serve" in narration

    assert run("demo", "--remove").out == "Removed demo-*.\n"
    assert (registry.catalogs.all(), registry.assets.all()) == (before, [])
