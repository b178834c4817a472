import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import slgpn
from slgpn.records.assets import Sensor
from tests.support.bundles import variant
from tests.support.machine import body, hour, recording, recordings
from tests.support.server import eventually

WRITERS = 16


@pytest.mark.parametrize("rounds", [2, pytest.param(40, marks=pytest.mark.soak)])
def test_sixteen_writers_on_two_replicas_lose_no_update(start_server, postgres, rounds):
    url = postgres.new_database()
    servers = [
        start_server(database_url=url, wait=False) for _ in range(2)
    ]  # Both migrate at once.
    with ExitStack() as stack:
        clients = [stack.enter_context(slgpn.Client(s.wait().url, retries=0)) for s in servers]
        clients[0].assets.put([Sensor("wtg-1", "default")])

        def write(writer):
            own, other, revisions = clients[writer % 2], clients[1 - writer % 2], []
            for seed in range(writer * rounds, (writer + 1) * rounds):
                sample = recording("outer", seed, duration=0.1)
                revisions.append(own.enroll(f"class {writer % 4}", sample, catalog="site").revision)
                assert (
                    other.diagnose(sample, catalog="site", min_revision=revisions[-1]).revision
                    >= revisions[-1]
                )
                assert other.diagnose(sample, asset="wtg-1", timestamp=hour(seed)).stored
            return revisions

        with ThreadPoolExecutor(WRITERS) as pool:
            revisions = sorted(itertools.chain(*pool.map(write, range(WRITERS))))
        assert revisions == list(range(1, WRITERS * rounds + 1))
        first, second = (client.catalogs.get("site") for client in clients)
        assert first == second
        assert [entry.sample_count for entry in first.classes] == [4 * rounds] * 4
        assert clients[0].assets.all() == clients[1].assets.all()
        assert len(clients[0].history.page("wtg-1", limit=1000).diagnoses) == WRITERS * rounds

        latest = clients[0].enroll("normal", recordings("normal"), catalog="site").revision
        eventually(
            lambda: clients[1].diagnose(recording("normal"), catalog="site").revision == latest
        )


def test_no_request_fails_while_a_catalog_is_promoted(server, client, catalog, name):
    client.models.register(variant(name))
    done, seen = threading.Event(), []

    def ask():
        while not done.is_set():
            answer = server.http.post("/diagnose", json=body("outer", catalog=catalog)).json()
            seen.append((answer["fault_class"], answer["model"]))

    with ThreadPoolExecutor(3) as pool:
        jobs = [pool.submit(ask) for _ in range(3)]
        try:
            eventually(lambda: seen)
            client.models.promote(catalog, name)
            eventually(lambda: seen[-1][1] != "base:1")
        finally:
            done.set()
    assert [job.result() for job in jobs] == [None] * 3
    assert set(seen) == {("outer", "base:1"), ("outer", f"{name}:1")}
