import hashlib
import lzma
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from slgpn.errors import SetupError
from slgpn.registry import tables
from slgpn.registry.backup import restore
from slgpn.registry.database import Database
from slgpn.settings import Settings
from tests.support.machine import recording, recordings

STORED = sorted(Path(__file__).with_name("stored").glob("*.db.xz"))
"""One registry for each released schema, written by `make_stored.py`. They are never changed."""


def test_the_migrations_build_the_tables_that_the_code_expects(registry):
    with registry.store.database.read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == tables.SCHEMA_REVISION
        assert compare_metadata(context, tables.metadata) == []


def test_the_current_schema_has_a_stored_registry():
    assert STORED[-1].name == f"{tables.SCHEMA_REVISION}.db.xz"


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_a_stored_registry_opens_whole(stored, open_registry, database_url, tmp_path):
    (file := tmp_path / "old.db").write_bytes(lzma.decompress(stored.read_bytes()))
    with closing(Database.from_settings(Settings(database_url=database_url))) as target:
        restore(file, target, lambda *_: None)
    for url in (database_url, f"sqlite:///{file}"):
        registry = open_registry(database_url=url)
        site = registry.catalogs.get("site")
        assert [(c.label, c.class_code, c.sample_count) for c in site.classes] == [
            ("normal", 1, 2),
            ("outer race", 2, 2),
        ]
        [first] = registry.history.recordings([registry.history.page("wtg-1").diagnoses[0].id])
        assert (
            registry.diagnose_batch(first.recording, catalog="site")[0].nearest_class
            == "outer race"
        )
        assert registry.assets.get("wtg-1").state == "alarm"
        assert [key.name for key in registry.keys.all()] == ["scada"]
        assert registry.catalogs.rollback("site", 1).dropped_classes == ["outer race"]
        assert registry.enroll("inner", recordings("inner"), catalog="site").class_code == 3


def test_replicas_that_start_together_migrate_and_seed_once(open_registry, database_url):
    with ThreadPoolExecutor(4) as pool:
        registries = list(pool.map(lambda _: open_registry(database_url=database_url), range(4)))
    assert {r.diagnose_batch(recording("outer"))[0].revision for r in registries} == {1}
    assert len(registries[0].models.all()) == 1


def test_a_newer_database_is_refused_and_left_untouched(registry, open_registry, database_url):
    with registry.store.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    tokens = registry.store.database.tokens()
    with pytest.raises(SetupError, match="newer slgpn"):
        open_registry(database_url=database_url)
    assert registry.store.database.tokens() == tokens


def test_another_program_s_database_is_left_untouched(open_registry, tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE invoices (id)")
    before = hashlib.sha256(file.read_bytes()).digest()
    with pytest.raises(SetupError, match="not slgpn's"):
        open_registry(database_url=f"sqlite:///{file}")
    assert hashlib.sha256(file.read_bytes()).digest() == before


def test_sqlite_writes_ahead_and_waits_for_the_disk(open_registry):
    with open_registry().store.database.read() as connection:
        assert connection.scalar(text("PRAGMA journal_mode")) == "wal"
        assert connection.scalar(text("PRAGMA synchronous")) == 2
