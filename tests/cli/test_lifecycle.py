import numpy as np
import pytest

from slgpn.evaluation.manifest import Entry, read_manifest, write_manifest
from tests.support.bundles import variant
from tests.support.machine import RATE, hour, recording, recordings


@pytest.fixture(params=["local", "server"])
def slgpn(request, run, monkeypatch):
    """The same commands, on the local registry and through --url."""
    if request.param == "server":
        monkeypatch.setenv("SLGPN_URL", request.getfixturevalue("server").url)
    return run


@pytest.fixture
def manifest(tmp_path):
    pairs = [(label, r) for label in ("normal", "outer") for r in recordings(label)]
    entries = [Entry(row, f"{row}", label, r) for row, (label, r) in enumerate(pairs)]
    return write_manifest(entries, tmp_path / "labelled")


def saved(folder, kind, seeds):
    folder.mkdir()
    for seed in seeds:
        np.save(folder / f"{seed}.npy", recording(kind, seed).samples)
    return folder


def test_enrol_diagnose_and_correct(slgpn, name, manifest, tmp_path):
    slgpn("enroll", "--catalog", name, "--manifest", manifest)
    inner = saved(tmp_path / "inner", "inner", range(5))
    enrolled = slgpn(
        "enroll", "--catalog", name, "--label", "inner", "--rate", RATE, inner, "--json"
    ).json()
    np.savetxt(query := tmp_path / "query.txt", recording("inner", 100).samples)
    diagnose = ("diagnose", query, "--catalog", name, "--sample-rate", RATE)
    assert slgpn(*diagnose, "--json").json()["results"][0]["fault_class"] == "inner"

    sample = enrolled["samples"][0]["id"]
    slgpn("catalogs", "confirm", name, sample)
    slgpn("catalogs", "relabel", name, sample, "outer")
    assert "0.npy" in slgpn("catalogs", "samples", name, "--label", "outer").out
    slgpn("catalogs", "remove-sample", name, sample)
    slgpn("catalogs", "change-class", name, "inner", "--rename", "[bold]inner race")
    assert "[bold]inner race" in slgpn(*diagnose).out
    slgpn("catalogs", "remove-class", name, "outer", "--note", "Wrong turbine")
    assert "Wrong turbine" in slgpn("catalogs", "revisions", name).out
    slgpn("catalogs", "rollback", name, 2)
    slgpn("refine", inner, "--catalog", name, "--rate", RATE)
    shown = slgpn("catalogs", "show", name, "--json").json()
    assert ([c["label"] for c in shown["classes"]], shown["unlabelled_count"]) == (
        ["normal", "outer"],
        5,
    )


def test_a_catalog_is_exported_moved_and_promoted(slgpn, name, manifest, tmp_path):
    slgpn("enroll", "--catalog", name, "--manifest", manifest)
    slgpn("catalogs", "manifest", name, "--out", tmp_path / "field")
    again, first = read_manifest(tmp_path / "field/manifest.csv"), read_manifest(manifest)
    assert {(e.label, e.recording.fingerprint) for e in again} == {
        (e.label, e.recording.fingerprint) for e in first
    }

    slgpn("catalogs", "export", name, "--out", tmp_path / "site.zip")
    slgpn("catalogs", "rename", name, f"{name}-old")
    slgpn("catalogs", "remove", f"{name}-old")
    slgpn("catalogs", "import", tmp_path / "site.zip")
    (bundle := tmp_path / "field.slgpn").write_bytes(variant(name))
    slgpn("models", "register", bundle, "--catalog", f"{name}-new")
    assert f"{name}:1" in slgpn("models", "list").out
    assert f"is on {name}:1" in slgpn("catalogs", "promote", name, name).out
    listed = {
        c["name"]: len(c["classes"]) for c in slgpn("catalogs", "list", "--json").json()["catalogs"]
    }
    assert {k: v for k, v in listed.items() if k.startswith(name)} == {name: 2, f"{name}-new": 10}


def test_a_fleet_is_registered_baselined_and_acknowledged(slgpn, name, tmp_path):
    slgpn("catalogs", "create", name)
    (fleet := tmp_path / "fleet.csv").write_text(
        f"North field\n\nName;Catalog;Sample rate;elements;element_diameter;pitch_diameter\n"
        f"{name};{name};{RATE};9;7,94;39,04\n"
    )
    [asset] = slgpn("assets", "import", fleet, "--json").json()["assets"]
    assert asset["bearing"]["bpfo"] == pytest.approx(3.585, abs=1e-3)
    slgpn("diagnose", saved(tmp_path / "healthy", "normal", range(5)), "--asset", name)
    assert (
        slgpn("assets", "baseline", "--catalog", name, "--json").json()["results"][0]["enrolled"]
        == 5
    )
    for at in range(3):
        np.save(loud := tmp_path / "loud.npy", recording("normal", at, gain=9).samples)
        slgpn("diagnose", loud, "--asset", name, "--timestamp", hour(10**5 + at).isoformat())
    assert slgpn("assets", "acknowledge", name, "--json").json()["causes"] == ["level"]
    assert len(slgpn("assets", "history", name, "--csv").out.splitlines()) == 9
    assert "no_data" in slgpn("assets", "reset", name).out
    slgpn("assets", "remove", name)
    assert "There is no asset" in slgpn("assets", "show", name, code=1).err


def test_an_unreadable_file_is_named_and_the_rest_go_on(run, tmp_path):
    folder = saved(tmp_path / "files", "outer", range(2))
    (folder / "0-broken.mat").write_bytes(bytes(range(256)))
    result = run("diagnose", folder, "--rate", RATE, "--json", code=1)
    assert len(result.json()["results"]) == 2
    assert "0-broken.mat" in result.err


def test_a_manifest_with_a_bad_row_enrols_nothing(run, tmp_path):
    np.save(saved(tmp_path / "files", "normal", [0]) / "flat.npy", np.zeros(6000))
    (manifest := tmp_path / "m.csv").write_text(
        f"path,label,sample_rate\nfiles/0.npy,normal,{RATE}\nfiles/flat.npy,outer,{RATE}\n"
    )
    assert "flat.npy" in run("enroll", "--catalog", "site", "--manifest", manifest, code=1).err
    assert "site" not in run("catalogs", "list").out


def test_backup_and_restore(run, manifest, tmp_path):
    run("enroll", "--catalog", "site", "--manifest", manifest)
    assert "10 samples" in run("backup", tmp_path / "backup").out
    assert "--force" in run("restore", tmp_path / "backup", code=1).err
    run("restore", tmp_path / "backup", "--data-dir", tmp_path / "elsewhere")
    assert "site" in run("catalogs", "list", "--data-dir", tmp_path / "elsewhere").out
