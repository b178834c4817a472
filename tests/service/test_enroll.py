import pytest

from tests.support.bundles import variant
from tests.support.machine import RATE, body, recording, recordings


def enrolment(kind, catalog, **extra):
    signals = [r.samples.tolist() for r in recordings(kind)]
    return {"label": kind, "catalog": catalog, "sample_rate": RATE, "signals": signals, **extra}


def test_a_new_fault_is_unknown_until_enrolled_and_survives_a_kill(start_server):
    server = start_server()
    assert server.http.post("/diagnose", json=body("outer")).json()["status"] == "unknown"
    response = server.http.post("/enroll", json=enrolment("outer", "default"))
    server.kill()
    assert (response.status_code, response.json()["class_code"]) == (201, 11)
    answer = server.start().http.post("/diagnose", json=body("outer")).json()
    assert (answer["fault_class"], answer["class_code"], answer["revision"]) == ("outer", 11, 2)


def test_the_answer_warns_until_there_is_a_healthy_class(server, name):
    first = server.http.post("/enroll", json=enrolment("outer", name)).json()
    assert (first["created_catalog"], first["created_class"], first["revision"]) == (True, True, 1)
    assert "no healthy class" in first["warnings"][0]
    second = server.http.post("/enroll", json=enrolment("normal", name, label="Normal")).json()
    assert (second["created_catalog"], second["warnings"]) == (False, [])
    answer = server.http.post("/diagnose", json=body("normal", catalog=name)).json()
    assert (answer["condition"], answer["fault_class"]) == ("healthy", "Normal")


def test_another_label_for_a_recording_names_the_way_to_relabel(server, catalog):
    response = server.http.post("/enroll", json=enrolment("outer", catalog, label="inner"))
    route = f"/catalogs/{catalog}/samples/{recording('outer').fingerprint}"
    assert response.status_code == 409
    assert f"PATCH {route}" in response.json()["detail"]
    changed = server.http.patch(route, json={"label": "inner"}).json()
    assert [entry["sample_count"] for entry in changed["classes"]] == [5, 4, 1]


def test_enrolling_needs_a_catalog(server):
    response = server.http.post("/enroll", json=enrolment("outer", None))
    assert (response.status_code, response.json()["field"]) == (422, "catalog")


def test_an_empty_catalog_still_gives_levels(server, name):
    assert server.http.put(f"/catalogs/{name}").status_code == 201
    answer = server.http.post("/diagnose", json=body("outer", catalog=name)).json()
    assert (answer["status_code"], answer["condition"]) == (4, "undetermined")
    assert answer["rms"] == pytest.approx(recording("outer", 100).samples.std(), rel=1e-4)


def test_a_label_with_a_slash_and_markup_can_be_managed(client, catalog):
    label = "<b>in/out</b> 50%?#"
    client.labels.change_class(catalog, "outer", new_label=label)
    assert client.diagnose(recording("outer", 100), catalog=catalog).fault_class == label
    assert len(client.labels.remove_class(catalog, label).classes) == 1


def test_a_bundle_is_registered_and_promoted_over_http(server, client, catalog, name):
    assert server.http.post("/models", files={"file": variant(name)}).json()["id"] == f"{name}:1"
    assert client.models.promote(catalog, name).promoted
    assert client.diagnose(recording("outer", 100), catalog=catalog).model == f"{name}:1"


def test_a_misspelt_parameter_is_refused(server, catalog):
    response = server.http.delete(f"/catalogs/{catalog}?pruge=true")
    assert (response.status_code, response.json()["field"]) == (422, "pruge")
    assert server.http.get(f"/catalogs/{catalog}").json()["min_duration"] == 1024 / RATE
