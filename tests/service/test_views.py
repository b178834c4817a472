import numpy as np
import pytest

from slgpn.records.assets import Sensor
from slgpn.records.submission import Submission
from slgpn.registry.views import WAVEFORM_COLUMNS
from tests.support.machine import BEARING, MACHINE, RATE, body, hour, recording, recordings


@pytest.fixture
def asset(client, catalog):
    return client.assets.put([Sensor(f"{catalog}-de", catalog, RATE)])[0].name


def send(client, asset, kinds):
    """The ids of the readings."""
    items = [
        Submission(recording(kind, 50 + number), asset=asset, timestamp=hour(number))
        for number, kind in enumerate(kinds)
    ]
    return [reading.id for reading in client.diagnose_batch(items)]


def unknowns(server, catalog, **query):
    page = server.http.get(f"/catalogs/{catalog}/unknowns", params=query).json()
    return page, [sorted(item["id"] for item in group["recordings"]) for group in page["groups"]]


def test_a_view_holds_the_diagnosis_that_diagnose_gives(server, catalog):
    sent = body("outer", catalog=catalog, rpm=MACHINE.rpm, bearing=BEARING)
    view = server.http.post("/view", json=sent).json()
    assert view["diagnosis"] == server.http.post("/diagnose", json=sent | {"spectrum": True}).json()
    assert view["diagnosis"]["evidence"]["spectrum"]["fault_orders"]
    assert len(view["waveform"]["high"]) <= WAVEFORM_COLUMNS < len(sent["signal"])
    assert max(view["waveform"]["high"]) == pytest.approx(max(sent["signal"]), rel=1e-5)


def test_a_known_recording_lies_nearer_to_its_class_curve_than_an_unknown_one(server, catalog):
    def gap(kind):
        curves = server.http.post("/view", json=body(kind, catalog=catalog)).json()["comparison"]
        assert len(curves["hz"]) == len(curves["class_db"])
        return np.std(np.subtract(curves["recording_db"], curves["class_db"]))

    assert 2 * gap("outer") < gap("inner")


def test_a_bundled_class_has_a_spectrum_too(server):
    view = server.http.post("/view", json=body("outer")).json()
    assert view["comparison"]["label"] == view["diagnosis"]["nearest_class"]


@pytest.mark.parametrize("samples", [[1.0], [0.0] * 2048, [np.nan, np.inf, 3e38, -3e38] * 512])
def test_a_bad_signal_can_still_be_looked_at(server, samples):
    view = server.http.post(
        "/view",
        params={"sample_rate": RATE},
        content=np.array(samples, "<f4").tobytes(),
        headers={"Content-Type": "application/octet-stream"},
    ).json()
    assert (view["diagnosis"]["status"], view["comparison"]) == ("bad_signal", None)
    assert len(view["waveform"]["low"]) == len(samples)
    assert None not in view["waveform"]["low"] + view["spectrum"]["levels_db"]


def test_looking_stores_no_reading(server, client, asset):
    [kept] = send(client, asset, ["outer"])
    uploaded = server.http.post("/view", json=body("outer", asset=asset)).json()
    again = server.http.get(f"/diagnoses/{kept}/view").json()
    assert uploaded["diagnosis"]["fault_class"] == again["diagnosis"]["fault_class"] == "outer"
    assert [reading.id for reading in client.history.page(asset).diagnoses] == [kept]


def test_a_sample_is_judged_without_itself(server, client, catalog):
    [alone] = client.enroll("inner", recording("inner"), catalog=catalog).samples
    view = server.http.get(f"/catalogs/{catalog}/samples/{alone.id}/view").json()
    assert view["diagnosis"]["probabilities"].keys() == {"normal", "outer"}


def test_the_map_puts_a_wrong_label_among_its_own_kind(server, client, catalog):
    [wrong] = client.enroll("normal", recording("outer", 9), catalog=catalog).samples
    points = server.http.get(f"/catalogs/{catalog}/map").json()["points"]
    [odd] = [point for point in points if point["suspect"]]
    points.sort(key=lambda point: np.hypot(point["x"] - odd["x"], point["y"] - odd["y"]))
    assert (odd["id"], points[1]["label"], len(points)) == (wrong.id, "outer", 11)


def test_the_map_shows_bundled_samples_and_may_be_empty(server, client, name):
    bundled = server.http.get("/catalogs/default/map").json()["points"]
    assert len({point["label"] for point in bundled if point["id"] is None}) == 10
    client.catalogs.put(name)
    assert server.http.get(f"/catalogs/{name}/map").json()["points"] == []


def test_unknown_recordings_are_grouped_until_they_are_named(server, client, catalog, asset):
    ids = send(client, asset, ["inner", "ball", "inner", "normal", "ball", "inner", "inner"])
    inner, ball = [ids[0], ids[2], ids[5], ids[6]], [ids[1], ids[4]]
    assert unknowns(server, catalog)[1] == [inner, ball]
    client.enroll("inner", catalog=catalog, diagnosis_ids=inner[:3])
    page, groups = unknowns(server, catalog)
    assert (groups, page["total"], page["resolved"]) == ([ball], 3, 1)


def test_a_noisy_asset_does_not_push_another_off_the_page(server, client, catalog, asset):
    client.assets.put([Sensor(quiet := f"{catalog}-nde", catalog, RATE)])
    [old] = send(client, quiet, ["ball"])
    noisy = send(client, asset, ["inner"] * 4)
    page, groups = unknowns(server, catalog, limit=2)
    assert sorted(groups) == [[old], noisy[-1:]]
    page, groups = unknowns(server, catalog, offset=page["next"])
    assert (groups, page["next"]) == ([noisy[:-1]], None)


def test_unknown_recordings_outlast_their_catalogs_classes(server, client, catalog, asset):
    ids = send(client, asset, ["inner", "inner"])
    for label in ("normal", "outer"):
        client.labels.remove_class(catalog, label)
    assert unknowns(server, catalog)[1] == [ids]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        (f"/diagnoses/{10**30}/view", 404),
        ("/diagnoses/x/view", 422),
        ("/catalogs/nowhere/map", 404),
        ("/catalogs/default/samples/none/view", 404),
        (f"/catalogs/default/unknowns?offset={10**30}", 200),
        ("/catalogs/default/unknowns?limit=100000", 422),
        ("/catalogs/default/unknowns?limt=1", 422),
        ("/console/none.js", 404),
        ("/console/%2e%2e/app.py", 404),
    ],
)
def test_odd_requests_get_a_plain_answer(server, path, status):
    assert server.http.get(path).status_code == status


def test_a_view_takes_one_recording(server):
    signals = [each.samples.tolist() for each in recordings("normal", 2)]
    answer = server.http.post("/view", json={"signals": signals, "sample_rate": RATE})
    assert (answer.status_code, answer.json()["field"]) == (422, "signal")


def test_the_console_cannot_be_framed_and_is_cached_until_it_changes(server):
    headers = server.http.get("/").headers
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= {
        *headers["content-security-policy"].split("; ")
    }
    assert server.http.get("/", headers={"If-None-Match": headers["etag"]}).status_code == 304
