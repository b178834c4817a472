import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from slgpn.diagnosis.session import CUDA, runtime
from slgpn.service.site import Site
from tests.support.machine import body
from tests.support.server import environment, eventually

without_cuda = pytest.mark.skipif(
    CUDA in runtime().get_available_providers(), reason="CUDA may work"
)


def test_health_names_the_model_the_device_and_the_database(server):
    health = server.http.get("/health").json()
    assert (health["status"], health["model"], health["database"]) == ("ok", "base:1", "ok")
    eventually(lambda: any(f"on {health['device']}" in line["message"] for line in server.logs()))


@without_cuda
def test_demanding_cuda_without_it_refuses_to_start(tmp_path):
    command = [sys.executable, "-m", "slgpn", "serve", "--device", "cuda", "--port", "0"]
    result = subprocess.run(
        command, env=environment(data_dir=tmp_path), capture_output=True, text=True
    )
    assert result.returncode == 1
    assert "CUDA" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_failed_device_turns_health_red_until_it_works_again(open_registry):
    import numpy as np

    from slgpn.errors import DeviceFailure

    site = Site(open_registry())
    model = site.mirror.catalog("default").model
    with pytest.raises(DeviceFailure):
        model.session.run(np.zeros((1, 3), np.float32))
    assert site.health().status == "down"
    model.session.run(np.zeros((1, model.bundle.front_end.width), np.float32))
    assert site.health().status == "ok"


def test_a_request_is_logged_under_its_id_and_without_its_signal(server):
    request = body("outer")
    response = server.http.post("/diagnose", json=request, headers={"X-Request-ID": "scada-17"})
    assert response.headers["X-Request-ID"] == "scada-17"
    [line] = eventually(lambda: [e for e in server.logs() if e.get("request_id") == "scada-17"])
    assert (line["route"], line["status"]) == ("/diagnose", 200)
    assert str(request["signal"][0]) not in server.log_file.read_text()


def test_the_api_page_loads_nothing_from_the_internet(server):
    links = re.findall(r'(?:src|href)="([^"]+)"', server.http.get("/docs").text)
    assert len(links) == 3
    assert all(link.startswith("/") and server.http.get(link).is_success for link in links)


def test_workers_share_their_metrics_and_see_an_enrolment_at_once(start_server):
    server = start_server(workers=2)
    eventually(lambda: 'slgpn_device{device="cpu"} 2.0' in server.http.get("/metrics").text, 60)
    fresh = {"Connection": "close"}

    def revision(_):
        return server.http.post("/diagnose", json=body("outer"), headers=fresh).json()["revision"]

    with ThreadPoolExecutor(4) as pool:
        for seed in range(3):
            enrolled = server.http.post(
                "/enroll", json=body("outer", seed, label="x", catalog="default")
            )
            assert set(pool.map(revision, range(8))) == {enrolled.json()["revision"]}
    samples = [
        s
        for family in text_string_to_metric_families(httpx.get(f"{server.url}/metrics").text)
        for s in family.samples
    ]
    assert sum(s.value for s in samples if s.name == "slgpn_verdicts_total") == 24
    assert sum(s.value for s in samples if s.name == "slgpn_batch_size_sum") == 24


def test_doctor_passes_and_says_how_to_mend(run, monkeypatch, tmp_path):
    assert run("doctor", "--json").json()["ok"]
    (junk := tmp_path / "junk.db").write_bytes(b"junk" * 1000)
    monkeypatch.setenv("SLGPN_DATABASE_URL", f"sqlite:///{junk}")
    [failed] = [c for c in run("doctor", "--json", code=1).json()["checks"] if not c["ok"]]
    assert failed["name"] == "database"
    assert "restore a backup" in failed["detail"]
