import resource

import pytest

import slgpn
from slgpn.errors import StorageFull, Unauthorized
from slgpn.records.assets import Sensor
from tests.support.machine import hour, recording, recordings
from tests.support.server import eventually


def test_diagnosis_goes_on_while_the_database_is_down(start_server, open_registry, postgres):
    url = postgres.new_database()
    registry = open_registry(database_url=url)
    key = registry.keys.create("scada", "enroll").key
    registry.enroll("outer", recordings("outer"), catalog="site")
    registry.assets.put([Sensor("wtg-1", "site")])
    server, query = start_server(database_url=url), recording("outer", 100)
    with (
        slgpn.Client(server.url, key, retries=0) as client,
        slgpn.Client(server.url, "wrong") as stranger,
    ):
        postgres.stop()
        try:
            reading = client.diagnose(query, asset="wtg-1", timestamp=hour(0))
            assert (reading.fault_class, reading.stored, reading.id) == ("outer", False, None)
            with pytest.raises(slgpn.Unavailable):
                client.enroll("normal", recordings("normal"), catalog="site")
            with pytest.raises(Unauthorized):
                stranger.diagnose(query)
            eventually(lambda: client.health().status == "degraded")
            assert server.http.get("/health").status_code == 200
            assert client.catalogs.get("site").revision == 1
        finally:
            postgres.start()
        eventually(lambda: client.health().status == "ok")
        assert client.diagnose(query, asset="wtg-1", timestamp=hour(0)).stored
        assert client.enroll("normal", recordings("normal"), catalog="site").revision == 2


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_is_a_clear_error_and_harms_nothing(start_server, run):
    """The kernel's limit on file size stands in for the disk's: both fail a write halfway."""
    server, long = start_server(), recording("normal", duration=60)
    with slgpn.Client(server.url) as client:
        client.enroll("outer", recordings("outer"), catalog="site")
        room = max(file.stat().st_size for file in server.data_dir.iterdir()) + 100_000
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        with pytest.raises(StorageFull, match="Free some space"):
            client.enroll("normal", long, catalog="site")
        assert client.health().database == "full"
        assert client.diagnose(recording("outer", 100), catalog="site").revision == 1
        assert run("doctor", "--json").json()["ok"]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert client.enroll("normal", long, catalog="site").revision == 2
        assert client.health().status == "ok"
