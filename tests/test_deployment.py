import json
import shutil
import subprocess

import httpx
import pytest

from tests.support.machine import body
from tests.support.server import ROOT, eventually, free_port


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def composed(*files):
    command = ["docker-compose", *(part for file in files for part in ("-f", file))]
    return json.loads(subprocess.check_output([*command, "config", "--format=json"], cwd=ROOT))


@needs("docker-compose")
def test_only_the_gpu_override_demands_a_gpu():
    plain = composed("docker-compose.yml")["services"]["slgpn"]
    assert (plain["build"]["target"], plain["volumes"][0]["type"]) == ("cpu", "volume")
    assert "deploy" not in plain
    gpu = composed("docker-compose.yml", "docker-compose.gpu.yml")["services"]["slgpn"]
    assert (gpu["build"]["target"], gpu["environment"]["SLGPN_DEVICE"]) == ("gpu", "cuda")
    assert gpu["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


@needs("docker-compose")
def test_the_postgres_variant_publishes_only_its_proxy_and_holds_no_password():
    services = composed("docker-compose.postgres.yml")["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    variables = [name for service in services.values() for name in service.get("environment", {})]
    assert all(name.endswith("_FILE") for name in variables if "PASSWORD" in name or "KEY" in name)


@needs("nginx")
def test_the_proxy_outlives_a_replica(start_server, postgres, tmp_path):
    (key_file := tmp_path / "key").write_text(key := "k" * 32)
    shared = {"database_url": postgres.new_database(), "admin_key_file": key_file}
    replicas = [start_server(wait=False, **shared) for _ in range(2)]
    site, port = (ROOT / "deploy/nginx.conf").read_text(), free_port()
    for number, replica in enumerate(replicas, start=1):
        site = site.replace(f"slgpn-{number}:8000", f"127.0.0.1:{replica.wait().port}")
    site = site.replace("listen 8000", f"listen 127.0.0.1:{port}")
    folders = "".join(
        f"{kind}_temp_path {tmp_path}/{kind};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
        f"http {{ access_log off; {folders} {site} }}"
    )
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as proxy:
        try:
            eventually((tmp_path / "pid").exists)
            with httpx.Client(
                base_url=f"http://127.0.0.1:{port}", headers={"X-API-Key": key}
            ) as http:
                replicas[0].kill()
                statuses = {
                    http.post("/diagnose", json=body("outer")).status_code for _ in range(6)
                }
        finally:
            proxy.terminate()
    assert statuses == {200}
