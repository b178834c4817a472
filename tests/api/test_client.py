import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import numpy as np
import pytest

import slgpn
from slgpn.api import transport
from slgpn.records.assets import Sensor
from tests.support.machine import moving, recording, recordings
from tests.support.server import free_port


@pytest.fixture
def lossy(server, monkeypatch):
    """A client behind a relay that passes each request on, and loses every other answer."""
    monkeypatch.setattr(transport, "FIRST_DELAY_S", 0.001)
    seen = []

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            content = self.rfile.read(int(self.headers["Content-Length"]))
            headers = {"Content-Type": self.headers["Content-Type"]}
            answer = httpx.post(server.url + self.path, content=content, headers=headers)
            seen.append(self.path)
            if len(seen) % 2 == 0:
                self.send_response_only(answer.status_code)
                self.end_headers()
                self.wfile.write(answer.content)

    with HTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        with slgpn.Client(f"http://127.0.0.1:{relay.server_port}") as client:
            yield client
        relay.shutdown()


def test_the_client_and_a_catalog_in_memory_agree(client, catalog):
    local = (
        slgpn.Catalog().enroll("normal", recordings("normal")).enroll("outer", recordings("outer"))
    )
    steady = moving("outer", 100, 2)
    pulsed = replace(steady, rpm=None, tach=np.arange(0, 2.1, 60 / steady.rpm), pulses_per_rev=1)
    queries = [recording("normal", 100), steady, pulsed]
    for query, batched in zip(
        queries, client.diagnose_batch(queries, catalog=catalog), strict=True
    ):
        expected = replace(local.diagnose(query), catalog=catalog)
        assert client.diagnose(query, catalog=catalog) == expected
        assert (batched.fault_class, batched.evidence) == (expected.fault_class, expected.evidence)


def test_errors_arrive_as_their_own_kind(client):
    with pytest.raises(slgpn.NotFound) as caught:
        client.diagnose(recording("outer"), catalog="nowhere")
    assert caught.value.field == "catalog"


def test_a_lost_answer_is_asked_for_again_and_counts_once(lossy, client, catalog):
    client.assets.put([Sensor(catalog, catalog)])
    assert lossy.diagnose(recording("outer", 100), asset=catalog).stored
    assert len(client.history.page(catalog).diagnoses) == 1
    assert lossy.enroll("inner", recordings("inner"), catalog=catalog).revision == 3


def test_what_must_not_happen_twice_is_not_retried(lossy, client, catalog):
    with pytest.raises(slgpn.Unavailable):
        lossy.catalogs.rollback(catalog, 1)
    assert client.catalogs.get(catalog).revision == 3


def test_no_server_is_a_clear_error():
    with (
        slgpn.Client(f"http://127.0.0.1:{free_port()}", retries=0) as client,
        pytest.raises(slgpn.Unavailable, match="No answer"),
    ):
        client.health()
