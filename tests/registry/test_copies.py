import io
from contextlib import closing
from dataclasses import replace

import pytest

from slgpn.errors import Conflict, InvalidInput
from slgpn.records.assets import Sensor
from slgpn.records.submission import Submission
from slgpn.registry.backup import backup, restore
from slgpn.registry.database import Database
from slgpn.settings import Settings
from tests.support.bundles import variant
from tests.support.machine import hour, recording, recordings

QUERIES = [recording(kind, 100) for kind in ("normal", "outer", "inner")]


def quiet(*_):
    pass


def fill(registry):
    registry.models.register(variant(classes=slice(2)))
    registry.catalogs.put("site", model="field", with_classes=True, description="Main bearings")
    for label in ("ball", "normal", "outer"):
        registry.enroll(label, recordings(label), catalog="site", confirmed=label == "outer")
    registry.labels.remove_class("site", "ball")
    registry.refine(recordings("outer", 2, first=20), catalog="site")
    registry.assets.put([Sensor("wtg-1", "site")])
    registry.diagnose_batch(
        [Submission(recording("outer", n), None, "wtg-1", hour(n)) for n in range(3)]
    )
    registry.keys.create("scada")
    return registry


def state(registry):
    return (
        registry.catalogs.all(),
        registry.catalogs.revisions("site"),
        registry.labels.samples("site"),
        registry.assets.all(),
        registry.history.page("wtg-1"),
        registry.keys.callers(),
        registry.diagnose_batch(QUERIES, catalog="site"),
    )


def test_a_sqlite_backup_restores_whole_on_either_database(open_registry, database_url, tmp_path):
    source = fill(open_registry())
    backup(source.store.database, tmp_path / "backup", quiet)
    with closing(Database.from_settings(Settings(database_url=database_url))) as target:
        restore(tmp_path / "backup", target, quiet)
    restored = open_registry(database_url=database_url)
    assert state(restored) == state(source)
    assert restored.enroll("inner", recordings("inner"), catalog="site").class_code == 6


def test_a_backup_is_one_snapshot_while_writes_go_on(registry, open_registry, tmp_path):
    expected, seeds = state(fill(registry)), iter(range(30, 99))

    def write_meanwhile(*_):
        registry.enroll("normal", recording("normal", next(seeds)), catalog="site")

    backup(registry.store.database, tmp_path / "backup", write_meanwhile)
    assert state(registry) != expected
    assert state(open_registry(database_url=f"sqlite:///{tmp_path}/backup")) == expected


def test_nothing_is_overwritten_silently(registry, tmp_path):
    database, file = registry.store.database, tmp_path / "backup"
    backup(database, file, quiet)
    fill(registry)
    with pytest.raises(Conflict, match="exists"):
        backup(database, file, quiet)
    with pytest.raises(Conflict, match="--force"):
        restore(file, database, quiet)
    restore(file, database, quiet, force=True)
    assert [catalog.name for catalog in registry.catalogs.all()] == ["default"]


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_truncated_backup_changes_nothing(open_registry, tmp_path, share):
    registry, file = fill(open_registry()), tmp_path / "backup"
    expected = state(registry)
    backup(registry.store.database, file, quiet)
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])
    with pytest.raises(InvalidInput, match="not a whole"):
        restore(file, registry.store.database, quiet, force=True)
    assert state(registry) == expected


def test_a_catalog_moves_to_another_site_with_its_model_and_codes(open_registry, registry):
    source, file = fill(open_registry()), io.BytesIO()
    source.catalogs.export("site", file)
    moved = registry.catalogs.import_(file)
    assert moved == replace(source.catalogs.get("site"), revision=1)
    here, there = (r.diagnose_batch(QUERIES, catalog="site") for r in (registry, source))
    assert [a.fault_class for a in here] == [a.fault_class for a in there]
    assert [a.novelty for a in here] == pytest.approx([a.novelty for a in there], rel=1e-3)
    assert sum(sample.confirmed for sample in registry.labels.samples("site").samples) == 5
    assert registry.enroll("inner", recordings("inner"), catalog="site").class_code == 6
    with pytest.raises(Conflict):
        registry.catalogs.import_(file)
    with pytest.raises(InvalidInput, match="not a whole"):
        registry.catalogs.import_(io.BytesIO(file.getvalue()[:-50]), name="other")


def test_a_restore_revives_no_revoked_key(registry, tmp_path):
    database = registry.store.database
    backup(database, tmp_path / "keyless", quiet)
    registry.keys.create("leaked")
    backup(database, tmp_path / "keyed", quiet)
    registry.keys.revoke("leaked")
    for file in ("keyed", "keyless"):
        restore(tmp_path / file, database, quiet, force=True)
        assert registry.keys.callers() == {}
