import json

import pytest
from typer.testing import CliRunner

from slgpn.cli.main import app
from slgpn.errors import Conflict, InvalidInput
from slgpn.evaluation.manifest import read_manifest
from slgpn.signals.evidence.analysis import analyse


def run(folder, *options):
    arguments = ["simulate", str(folder), "--json", *map(str, options)]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return read_manifest(json.loads(result.stdout)["manifest"])


@pytest.mark.parametrize("preset", ["generator", "main", "pitch"])
def test_what_a_preset_writes_is_located_as_labelled(tmp_path, preset):
    entries = run(tmp_path, "--preset", preset, "--count", 1)
    found = {entry.label: analyse(entry.recording).evidence.location for entry in entries}
    assert found == {"normal": "none", "outer": "outer", "inner": "inner", "ball": "ball"}


def test_options_override_the_preset(tmp_path):
    options = "--label cage --count 2 --rpm 600 --rpm 900 --duration 0.5 --geometry 8 1 4 0"
    entries = run(tmp_path, *options.split())
    assert [entry.condition for entry in entries] == ["600rpm", "600rpm", "900rpm", "900rpm"]
    assert {(e.recording.duration, e.recording.bearing.bpfo) for e in entries} == {(0.5, 3)}


def test_the_seed_decides_the_recordings(tmp_path):
    first, again, other = (
        {e.recording.fingerprint for e in run(tmp_path / name, "--duration", 0.1, "--seed", seed)}
        for name, seed in [("a", 1), ("b", 1), ("c", 2)]
    )
    assert first == again
    assert len(first | other) == 40


def test_a_wrong_label_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InvalidInput, match="normal, outer"):
        run(tmp_path, "--label", "outer", "--label", "shaft")
    assert not list(tmp_path.iterdir())


def test_an_earlier_set_is_not_overwritten(tmp_path):
    run(tmp_path, "--count", 1, "--duration", 0.1)
    with pytest.raises(Conflict):
        run(tmp_path, "--count", 1, "--duration", 0.1)
