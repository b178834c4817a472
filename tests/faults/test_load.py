import io
import json
import re
import resource
import signal
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import pytest

from tests.support.machine import BEARING, MACHINE, RATE, recording
from tests.support.server import eventually

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")

MIB = 2**20
BINARY = {"Content-Type": "application/octet-stream"}


def peak_bytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024


@pytest.mark.parametrize("requests", [40, pytest.param(2000, marks=pytest.mark.soak)])
def test_overload_is_refused_and_health_is_still_answered(start_server, requests):
    """The queue holds four of these recordings, and forty clients send them."""
    content = np.tile(recording("outer", duration=2).samples, 20).tobytes()
    server = start_server(max_queue_bytes=int(4.5 * len(content)))
    query = {"sample_rate": RATE, "rpm": MACHINE.rpm, "bearing": json.dumps(BEARING)}
    idle = peak_bytes(server)

    def send(_):
        response = server.http.post("/diagnose", content=content, params=query, headers=BINARY)
        return response.status_code, response.headers.get("Retry-After")

    with ThreadPoolExecutor(40) as pool:
        outcomes = pool.map(send, range(requests))
        small = recording("outer").samples.tobytes()
        for _ in range(5):
            assert server.http.get("/health").json()["status"] == "ok"
            assert server.http.post(
                "/diagnose?sample_rate=12000", content=small, headers=BINARY
            ).is_success
    assert Counter(outcomes).keys() == {(200, None), (503, "1")}
    assert peak_bytes(server) - idle < 150 * MIB
    assert send(0) == (200, None)


def test_sigterm_lets_a_request_under_way_finish(start_server):
    server, content = start_server(), recording("outer").samples.tobytes()
    head = (
        f"POST /diagnose?sample_rate={RATE} HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
        f"Content-Type: application/octet-stream\r\nContent-Length: {len(content)}\r\n\r\n"
    )
    with (
        socket.create_connection(("127.0.0.1", server.port)) as link,
        link.makefile("rb") as answer,
    ):
        link.sendall(head.encode())
        assert b"100" in answer.readline()
        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: "Shutting down" in server.log_file.read_text())
        link.sendall(content)
        assert b"200 OK" in answer.read()
    assert server.process.wait(20) == 0


def test_the_default_limits_hold_under_a_memory_cap(start_server):
    server = start_server()
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (1024 * MIB,) * 2)
    np.savez_compressed(bomb := io.BytesIO(), x=np.zeros(50_000_000, np.int8))

    def post(path="/diagnose", rate=RATE, **request):
        with httpx.Client(base_url=server.url, timeout=120) as http:
            return http.post(
                path, params={"sample_rate": rate, **request.pop("params", {})}, **request
            )

    endless = (bytes(MIB) for _ in range(300))
    zeros = b'{"signal": [' + b"0," * 40_000_000 + b"0]}"
    refused = [
        post(content=endless, headers=BINARY),
        post(content=bytes(4 * 10_000_001), headers=BINARY),
        post(
            "/diagnose/batch",
            content=bytes(4 * 33_000_000),
            params={"length": 1_000_000},
            headers=BINARY,
        ),
        post("/diagnose/batch", content=bytes(4 * MIB), params={"length": 1}, headers=BINARY),
        post(content=zeros, headers={"Content-Type": "application/json"}),
        post(files={"file": ("bomb.npz", bomb.getvalue())}),
        post(rate=1, content=recording("outer").samples.tobytes(), headers=BINARY),
        server.http.put("/catalogs/site", content=bytes(5 * MIB)),
    ]
    assert [response.json()["code"] for response in refused] == ["too_large"] * len(refused)
    longest = np.resize(recording("outer", duration=2).samples, 10_000_000).tobytes()
    assert post(content=longest, headers=BINARY).json()["status"] == "unknown"
    assert post(rate=10_000_000, content=longest, headers=BINARY).status_code == 200


def test_a_body_that_stalls_gives_its_place_back(start_server):
    server = start_server(upload_timeout_seconds=0.1)
    head = b"POST /diagnose HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=20) as link:
        link.sendall(head + b"Content-Length: 1000000\r\n\r\n{")
        assert link.recv(1000).startswith(b"HTTP/1.1 408")
    assert "slgpn_queue_bytes 16384.0" in server.http.get("/metrics").text  # The scrape itself.
