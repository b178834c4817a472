import pytest
from sqlalchemy import select, update

import slgpn
from slgpn.errors import CatalogFailure
from slgpn.records.assets import Sensor
from slgpn.registry import tables
from slgpn.registry.checkup import run_checks
from slgpn.service import mirror
from slgpn.service.site import Site
from slgpn.settings import Settings
from tests.support.machine import body, hour, recording, recordings
from tests.support.server import eventually


def store_embeddings(registry, data):
    """Overwrite those of every sample enrolled so far, and return one as it was."""
    with registry.store.database.write() as connection:
        old = connection.scalar(select(tables.embeddings.c.data))
        connection.execute(update(tables.embeddings).values(data=data))
    return old


def test_the_other_catalogs_are_served_while_one_does_not_load(
    start_server, registry, database_url
):
    server = start_server(database_url=database_url)
    with slgpn.Client(server.url, retries=0) as client:
        registry.catalogs.put("spoilt")
        with registry.store.edit("spoilt", "tester") as draft:
            damage = update(tables.revisions).where(tables.revisions.c.catalog_id == draft.row)
            draft.connection.execute(damage.values(number=7))
            draft.keep()
        eventually(lambda: client.health().status == "degraded")
        assert client.health().database == "ok"
        assert "'spoilt' does not load" in client.health().detail
        assert server.http.get("/health").status_code == 200
        with pytest.raises(CatalogFailure, match="'spoilt'"):
            client.diagnose(recording("outer"), catalog="spoilt")
        with pytest.raises(CatalogFailure, match="'spoilt'"):
            client.enroll("outer", recordings("outer"), catalog="spoilt")

        registry.enroll("outer", recordings("outer"), catalog="site")
        client.assets.put([Sensor("wtg-1", "site"), Sensor("wtg-2", "spoilt")])
        reading = client.diagnose(recording("outer", 100), asset="wtg-1", timestamp=hour(0))
        assert (reading.fault_class, reading.stored) == ("outer", True)
        batch = {"signals": [body("outer", asset=name) for name in ("wtg-2", "wtg-1")]}
        lost, served = server.http.post("/diagnose/batch", json=batch).json()["results"]
        assert (lost["reason"]["code"], served["fault_class"]) == ("catalog_failure", "outer")
    assert sum("'spoilt' does not load" in line["message"] for line in server.logs()) == 1


def test_a_server_starts_without_a_damaged_catalog_and_takes_it_back(open_registry, monkeypatch):
    monkeypatch.setattr(mirror, "RELOAD_INTERVAL_S", 0)
    registry = open_registry()
    registry.enroll("outer", recordings("outer"), catalog="site")
    whole = store_embeddings(registry, b"damaged")
    site = Site(open_registry())
    assert (site.health().status, site.health().database) == ("degraded", "ok")
    assert site.mirror.catalog("default").classes
    store_embeddings(registry, whole)
    site.mirror._poll()
    assert site.health().status == "ok"
    assert site.mirror.catalog("site").classes


def test_doctor_names_a_catalog_that_does_not_load(registry, database_url):
    registry.enroll("outer", recordings("outer"), catalog="site")
    settings = Settings(database_url=database_url)
    assert all(check.ok for check in run_checks(settings))
    store_embeddings(registry, b"damaged")
    [failed] = [check for check in run_checks(settings) if not check.ok]
    assert "'site' does not load" in failed.detail


def test_with_no_catalog_that_loads_health_is_down_and_no_server_starts(open_registry):
    site, registry = Site(open_registry()), open_registry()
    registry.enroll("outer", recordings("outer"), catalog="default")
    store_embeddings(registry, b"damaged")
    site.mirror._poll()
    assert (site.health().status, site.health().database) == ("down", "ok")
    with pytest.raises(CatalogFailure, match="'default' does not load"):
        Site(open_registry())
