import io
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields

import numpy as np
import pytest
from scipy.signal import resample_poly

from slgpn import Diagnosis
from tests.support.machine import BEARING, MACHINE, RATE, body, moving, recording, recordings

BINARY = {"Content-Type": "application/octet-stream"}
JSON = {"Content-Type": "application/json"}


def npy(samples):
    np.save(file := io.BytesIO(), samples)
    return file.getvalue()


def test_json_binary_and_multipart_give_the_same_answer(server, catalog):
    samples, post = moving("outer", 100, 2).samples, server.http.post
    given = {"catalog": catalog, "sample_rate": RATE, "rpm": MACHINE.rpm}
    text = given | {"bearing": json.dumps(BEARING)}
    answer = post("/diagnose", json=given | {"signal": samples.tolist(), "bearing": BEARING}).json()
    assert list(answer) == [field.name for field in fields(Diagnosis)]
    assert (answer["fault_class"], answer["class_code"], answer["condition_code"]) == (
        "outer",
        2,
        3,
    )
    assert answer["evidence"]["location"] == "outer"
    assert sum(answer["probabilities"].values()) == pytest.approx(1)
    assert (
        post("/diagnose", content=samples.tobytes(), params=text, headers=BINARY).json() == answer
    )
    assert post("/diagnose", files={"file": ("a.npy", npy(samples))}, data=text).json() == answer


def test_the_class_does_not_depend_on_gain_offset_or_rate(server, catalog):
    samples = resample_poly(recording("outer", 100).samples, 32, 15) * 981 + 5000
    request = {"signal": samples.tolist(), "sample_rate": 25_600, "catalog": catalog}
    assert server.http.post("/diagnose", json=request).json()["fault_class"] == "outer"


def test_a_recording_without_the_bandwidth_is_not_classified(server, catalog):
    answer = server.http.post(
        "/diagnose", json=body("outer", catalog=catalog, sample_rate=4000)
    ).json()
    assert (answer["status"], answer["reason"]["code"]) == ("bad_signal", "low_bandwidth")
    assert (answer["fault_class"], answer["class_code"], answer["condition_code"]) == (None, 0, 0)


def test_one_bad_recording_spoils_only_its_own_result(server, catalog):
    good = recording("outer", 100).samples.tolist()
    signals = [good, [0.0] * 2000, [1, None], {"signal": good, "asset": "nobody"}, body("normal")]
    response = server.http.post(
        "/diagnose/batch", json={"signals": signals, "sample_rate": RATE, "catalog": catalog}
    )
    verdicts = [r["fault_class"] or r["reason"]["code"] for r in response.json()["results"]]
    assert verdicts == ["outer", "flat_line", "invalid_input", "not_found", "normal"]


def test_batching_changes_no_verdict(server, catalog):
    windows = np.concatenate(
        [r.samples[:5120] for k in ("normal", "outer", "inner") for r in recordings(k, 2, 100)]
    )
    query = {"catalog": catalog, "sample_rate": RATE}

    def post(path, samples, **extra):
        return server.http.post(
            path, content=samples.tobytes(), params=query | extra, headers=BINARY
        ).json()

    together = post("/diagnose/batch", windows, length=1024)["results"]
    with ThreadPoolExecutor(8) as pool:
        alone = list(pool.map(lambda row: post("/diagnose", row), windows.reshape(-1, 1024)))
    assert [a["fault_class"] for a in alone] == [a["fault_class"] for a in together]
    assert [a["novelty"] for a in alone] == pytest.approx(
        [a["novelty"] for a in together], rel=1e-3
    )


@pytest.mark.parametrize(
    ("change", "status", "field", "words"),
    [
        ({"sample_rate": None}, 422, "sample_rate", "never guessed"),
        ({"sample_rate": True}, 422, "sample_rate", "number"),
        ({"sample_rate": 1}, 413, "signal", "catalog's rate"),
        ({"sample_rat": 1}, 422, "sample_rat", "Did you mean sample_rate"),
        ({"signal": [None] * 100_000}, 422, "signal", "no null"),
        ({"signal": [[1, 2], [3, 4]]}, 422, "signal", "flat"),
        ({"signal": dict(enumerate([0.5] * 2000))}, 422, "signal", "Array.from"),
        ({"signal": "[1, 2]"}, 422, "signal", "array"),
        ({"signal": None}, 422, "signal", "one recording"),
        ({"bearing": BEARING | {"ftf": 11.9}}, 422, "bearing", "shaft orders"),
        ({"bearing": [0] * 100_000}, 422, "bearing", "bpfo"),
        ({"rpm": 10, "angle": [0, 1], "angle_rate": 1}, 422, "rpm", "one way"),
        ({"timestamp": "2027-01-01T00:00:00"}, 422, "timestamp", "offset"),
        ({"channel": "1"}, 422, "channel", "Content-Type"),
        ({"x" * 100_000: 1}, 422, "x" * 40, "not a field"),
        ({"catalog": "nowhere"}, 404, "catalog", "nowhere"),
        ({"asset": "nobody"}, 404, "asset", "Register"),
        ({"min_revision": 10**6}, 409, "min_revision", "is at revision"),
    ],
)
def test_a_bad_field_gets_a_short_problem_that_names_it(server, change, status, field, words):
    response = server.http.post("/diagnose", json=body("outer") | change)
    assert response.headers["content-type"] == "application/problem+json"
    assert len(response.content) < 2048
    assert (response.status_code, response.json()["field"]) == (status, field)
    assert words in response.json()["detail"]


@pytest.mark.parametrize(
    ("content", "headers", "status"),
    [
        (b'{"signal": [NaN], "sample_rate": 12000}', JSON, 422),
        (b'{"signal": [1], "sample_rate": 1e999}', JSON, 422),
        (b'{"rpm": 1, "rpm": 2}', JSON, 422),
        (b"[" * 100_000, JSON, 422),
        (b"\xff\xfe", JSON, 422),
        (b"", JSON, 422),
        (b"12345", BINARY, 422),
        (b"{}", {"Content-Type": "application/x-www-form-urlencoded"}, 415),
        (b"{}", JSON | {"Content-Encoding": "gzip"}, 415),
        (b"junk", {"Content-Type": "multipart/form-data; boundary=x"}, 400),
    ],
)
def test_a_bad_body_gets_a_problem(server, content, headers, status):
    response = server.http.post("/diagnose", content=content, headers=headers)
    assert (response.status_code, response.json()["status"]) == (status, status)


def test_a_field_that_all_recordings_lack_refuses_the_batch(server):
    response = server.http.post("/diagnose/batch", json={"signals": [[1, 2], [3, 4]]})
    assert (response.status_code, response.json()["field"]) == (422, "sample_rate")


def test_a_request_for_an_http2_upgrade_keeps_its_body(server, catalog):
    headers = {
        "Connection": "Upgrade, HTTP2-Settings",
        "Upgrade": "h2c",
        "HTTP2-Settings": "AAEAAEAA",
    }
    response = server.http.post("/diagnose", json=body("outer", catalog=catalog), headers=headers)
    assert response.json()["fault_class"] == "outer"


def test_an_asset_needs_only_its_samples(server, catalog, name):
    asset = {"catalog": catalog, "sample_rate": RATE, "unit": "g"}
    assert server.http.put(f"/assets/{name}", json=asset).status_code == 201

    def post(seed=100, **extra):
        query = {"asset": name, "timestamp": "2026-03-01T01:00:00+01:00", **extra}
        samples = recording("outer", seed).samples.tobytes()
        return server.http.post("/diagnose", content=samples, params=query, headers=BINARY)

    answer = post().json()
    assert (answer["stored"], answer["state_code"], answer["timestamp"]) == (
        True,
        1,
        "2026-03-01T00:00:00Z",
    )
    assert post().json() == answer
    assert [r.status_code for r in (post(101), post(catalog="default"), post(unit="m/s2"))] == [
        409
    ] * 3
    assert f'slgpn_asset_state{{asset="{name}"}} 1.0' in server.http.get("/metrics").text


def test_history_exports_as_csv_with_labels_as_text(server, client, name):
    client.enroll("=1+1", recordings("outer"), catalog=name)
    server.http.put(f"/assets/{name}", json={"catalog": name})
    client.diagnose(recording("outer", 100), asset=name)
    header, row = server.http.get(f"/assets/{name}/diagnoses?format=csv").text.splitlines()
    cells = dict(zip(header.split(","), row.split(","), strict=True))
    assert (cells["fault_class"], cells["condition"]) == ("'=1+1", "fault")


def test_a_large_batch_keeps_its_order(server, catalog):
    pair = np.stack([recording(kind, 100).samples[:1024] for kind in ("normal", "outer")])
    query = {"catalog": catalog, "sample_rate": RATE, "length": 1024}
    response = server.http.post(
        "/diagnose/batch", content=pair.tobytes() * 300, params=query, headers=BINARY
    )
    assert [r["nearest_class"] for r in response.json()["results"]] == ["normal", "outer"] * 300


def test_a_file_s_own_rate_goes_before_its_asset_s(server, catalog):
    server.http.put(f"/assets/{catalog}", json={"catalog": catalog, "sample_rate": RATE})
    samples = recording("outer", 100).samples
    np.savez(stated := io.BytesIO(), accel=resample_poly(samples, 2, 1), fs=2 * RATE)
    for file in (npy(samples), stated.getvalue()):
        response = server.http.post("/diagnose", files={"file": file}, data={"asset": catalog})
        assert response.json()["fault_class"] == "outer"
