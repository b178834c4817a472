import json
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from slgpn.cli.main import app
from slgpn.diagnosis.bundle import Bundle, ModelCard
from slgpn.diagnosis.catalog import Catalog
from slgpn.errors import InvalidInput, SetupError
from slgpn.evaluation.manifest import read_manifest, write_manifest
from slgpn.training.backbones import BACKBONES, SpectralBackbone
from slgpn.training.trainer import train_bundle

LABELS = ("normal", "outer", "inner")


def train(*arguments):
    return CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def manifest(tmp_path_factory, recorded, listed):
    """Two long recordings, and a rare class of four single windows that is marked healthy."""
    windows = [("inner", recorded("inner").cut(i, i + 1024)) for i in range(0, 4096, 1024)]
    entries = listed(("normal", recorded("normal")), ("outer", recorded("outer")), *windows)
    entries[-1] = replace(entries[-1], healthy=True)
    return write_manifest(entries, tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def trained(manifest):
    out = manifest.with_name("site.slgpn")
    return out, train(manifest, "--out", out, "--episodes", 20, "--json")


def test_the_bundle_diagnoses_new_recordings(trained, recorded):
    catalog = Catalog.from_bundle(trained[0])
    answers = catalog.diagnose_batch([recorded(label, 6000, seed=1) for label in LABELS])
    assert tuple(answer.nearest_class for answer in answers) == LABELS


def test_the_result_counts_the_held_out_windows(trained):
    result = json.loads(trained[1].stdout)
    assert [entry["tested"] for entry in result["classes"]] == [5, 5, 1]
    assert (result["name"], result["metrics"]["test_windows"]) == ("site", 11)
    assert "[20/20]" in trained[1].stderr


def test_a_rare_class_keeps_all_of_its_samples_and_its_health(trained):
    bundle = Bundle.from_bytes(trained[0].read_bytes())
    assert len(bundle.classes[2].samples) == 4
    assert [entry.healthy for entry in bundle.classes] == [True, False, True]


def test_the_card_names_the_recordings(trained, manifest):
    fingerprints = sorted(entry.recording.fingerprint for entry in read_manifest(manifest))
    assert Bundle.from_bytes(trained[0].read_bytes()).card.trained_on == fingerprints


def test_the_same_seed_gives_the_same_bytes(trained, manifest, tmp_path):
    result = train(manifest, "--out", tmp_path / "site.slgpn", "--episodes", 20)
    assert "held-out windows" in result.stdout
    assert (tmp_path / "site.slgpn").read_bytes() == trained[0].read_bytes()


def test_a_wrong_label_is_named_and_left_out_but_still_tested(recorded, listed):
    pairs = [(label, recorded(label, 25_000, seed=seed)) for label in LABELS for seed in range(5)]
    entries = listed(*pairs, ("normal", recorded("outer", 25_000, seed=9)))
    recipe = replace(SpectralBackbone.recipe, episodes=5, inner_steps=1, n_unlabelled=1)
    trained = train_bundle(entries, SpectralBackbone, ModelCard("site", "spectral"), recipe=recipe)
    [warning] = trained.warnings
    assert warning.startswith(
        "Row 17 ('17.npy') is left out: it is labelled 'normal' but fits 'outer'"
    )
    assert entries[-1].recording.fingerprint not in trained.bundle.card.trained_on
    assert (trained.classes[0].tested, trained.classes[0].nearest_right) == (24, 20)


def test_the_manifest_is_never_overwritten(manifest):
    with pytest.raises(InvalidInput, match="is an input"):
        train(manifest, "--out", manifest)


def test_without_torch_the_message_names_the_extra(manifest, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SetupError, match=r"needs torch.*\[train\]"):
        train(manifest, "--out", tmp_path / "site.slgpn")


@pytest.mark.soak
@pytest.mark.parametrize(("backbone", "floor"), [("spectral", 0.995), ("paper", 0.9)])
def test_cwru_is_learned(real_data, backbone, floor):
    kind, entries = BACKBONES[backbone], read_manifest(real_data / "cwru" / "manifest.csv")
    trained = train_bundle(entries, kind, ModelCard("cwru", backbone), recipe=kind.recipe)
    assert not trained.warnings
    assert trained.bundle.card.metrics["test_accuracy"] >= floor
