"""The main job on real recordings, through a real server, on windows that training never saw."""

from collections import Counter

import pytest

import slgpn
from slgpn.evaluation.manifest import read_manifest, write_manifest

WINDOW = 1024
UNSEEN_FROM = 0.8
NEW = "inner_014"


@pytest.fixture(scope="module")
def cwru(real_data):
    return read_manifest(real_data / "cwru/manifest.csv")


def windows(entry, first, last=1.0):
    samples = entry.recording.samples
    starts = range(int(first * len(samples)), int(last * len(samples)) - WINDOW, WINDOW)
    return [slgpn.Recording(samples[start : start + WINDOW], 12_000) for start in starts]


def accuracy(client, entries, catalog):
    """The share that is answered and right."""
    marks = Counter(
        answer.fault_class == entry.label
        for entry in entries
        for answer in client.diagnose_batch(windows(entry, UNSEEN_FROM), catalog=catalog)
    )
    return marks[True] / marks.total()


@pytest.mark.parametrize("load", ["0hp", "1hp", "2hp", "3hp"])
def test_the_default_catalog_knows_the_ten_classes(client, cwru, load):
    assert (
        accuracy(client, [entry for entry in cwru if entry.condition == load], "default") >= 0.995
    )


def test_the_published_healthy_file_is_normal_at_its_true_rate(server, real_data):
    fields = {"channel": "X097_DE_time", "sample_rate": 48_000}
    file = (real_data / "formats/mat/97.mat").read_bytes()
    assert (
        server.http.post("/diagnose", files={"file": file}, data=fields).json()["condition"]
        == "healthy"
    )


def test_a_model_learns_a_class_that_it_never_saw_from_five_windows(
    server, client, cwru, run, name, tmp_path
):
    known, new = (
        [entry for entry in cwru if (entry.label == NEW) == wanted] for wanted in (False, True)
    )
    run("train", write_manifest(known, tmp_path / "nine"), "--out", tmp_path / "nine.slgpn")
    run("models", "register", tmp_path / "nine.slgpn", "--catalog", name, "--url", server.url)
    before = accuracy(client, known, name)
    client.enroll(
        NEW, [windows(new[shot % 4], 0, 0.5)[7 * shot] for shot in range(5)], catalog=name
    )
    assert accuracy(client, new, name) >= 0.99
    assert accuracy(client, known, name) >= before - 0.005
