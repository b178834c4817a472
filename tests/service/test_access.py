import shutil
import socket
import ssl
import subprocess
import sys

import pytest

import slgpn
from slgpn.errors import Forbidden, Unauthorized
from slgpn.service.access import local_caller
from tests.support.machine import body, recording, recordings
from tests.support.server import environment, eventually


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "farm.example"},
        {"Host": "localhost.farm.example:8000"},
        {"Origin": "https://farm.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"Forwarded": "for=127.0.0.1"},
    ],
)
def test_without_keys_neither_a_page_nor_a_proxy_gets_in(server, headers):
    response = server.http.post("/diagnose", json=body("outer"), headers=headers)
    assert response.status_code == 403
    assert "slgpn keys create" in response.json()["detail"]


def test_without_keys_a_proxy_that_only_speaks_http_1_0_is_refused(server):
    with socket.create_connection(("127.0.0.1", server.port)) as link:
        link.sendall(b"GET /whoami HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert b" 403 " in link.recv(100)


def test_without_keys_its_own_page_gets_in(server):
    assert server.http.get("/catalogs", headers={"Origin": server.url}).status_code == 200


def test_without_keys_another_machine_is_refused():
    with pytest.raises(Forbidden):
        local_caller({"client": ("192.0.2.7", 50000), "scheme": "http"}, {b"host": b"localhost"})


def test_roles_and_revocation(start_server, run):
    server = start_server()
    keys = {
        role: run("keys", "create", role, "--role", role).out.strip()
        for role in ("diagnose", "enroll", "admin")
    }

    def statuses(key):
        headers = {"X-API-Key": key}
        return [
            server.http.post("/diagnose", json=body("outer"), headers=headers).status_code,
            server.http.post(
                "/enroll", json=body("outer", label="x", catalog="site"), headers=headers
            ).status_code,
            server.http.post(
                "/catalogs/default/rollback", json={"revision": 1}, headers=headers
            ).status_code,
        ]

    assert statuses(keys["diagnose"]) == [200, 403, 403]
    assert statuses(keys["enroll"]) == [200, 201, 403]
    assert statuses(keys["admin"]) == [200, 201, 200]
    assert statuses("wrong") == [401] * 3
    assert server.http.get("/health").status_code == 200
    assert server.http.get("/metrics").status_code == 401
    with slgpn.Client(server.url, keys["diagnose"]) as client:
        assert client.catalogs.revisions("site")[0].author == "enroll"

    for role in keys:
        run("keys", "revoke", role)
    eventually(lambda: statuses(keys["admin"]) == [401] * 3)
    assert server.http.get("/catalogs").status_code == 401

    server.close()
    stored = b"".join(file.read_bytes() for file in [*server.data_dir.iterdir(), server.log_file])
    assert not any(
        key.encode() in stored or key in run("keys", "list").out for key in keys.values()
    )


def test_every_route_that_changes_something_needs_more_than_the_diagnose_role(start_server, run):
    headers = {"X-API-Key": run("keys", "create", "scada").out.strip()}
    http = start_server().http
    paths = http.get("/openapi.json").json()["paths"]
    changing = [
        (m, p)
        for p in paths
        for m in paths[p]
        if m != "get"
        and "Recordings" not in paths[p][m]["tags"]
        and "Views" not in paths[p][m]["tags"]
    ]
    changing += [("post", "/enroll"), ("post", "/refine")]
    assert len(changing) > 15
    assert {http.request(m, p, json={}, headers=headers).status_code for m, p in changing} == {403}


def test_on_another_address_it_makes_a_first_key(start_server):
    server = start_server(host="0.0.0.0")
    key_file = server.data_dir / "admin.key"
    assert key_file.stat().st_mode & 0o077 == 0
    with slgpn.Client(server.url) as client, pytest.raises(Unauthorized, match=r"admin\.key"):
        client.diagnose(recording("outer"))
    with slgpn.Client(server.url, key := key_file.read_text().strip()) as client:
        assert client.enroll("outer", recordings("outer"), catalog="site").revision == 1
    assert key not in server.log_file.read_text()


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_tls_by_settings(start_server, tmp_path):
    files = {"tls_certificate": tmp_path / "cert.pem", "tls_key": tmp_path / "key.pem"}
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    outputs = ["-out", files["tls_certificate"], "-keyout", files["tls_key"]]
    subprocess.run([*request.split(), *outputs], check=True, capture_output=True)
    trust = ssl.create_default_context(cafile=files["tls_certificate"])
    server = start_server(verify=trust, **files)
    with slgpn.Client(server.url, verify=trust) as client:
        assert client.health().status == "ok"
    probe = [sys.executable, "-m", "slgpn.service.probe"]
    assert b'"ok"' in subprocess.check_output(probe, env=environment(port=server.port, **files))
