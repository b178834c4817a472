from dataclasses import replace

import pytest

from slgpn.evaluation.manifest import read_manifest
from slgpn.training.screening import doubted_labels


@pytest.fixture(scope="module")
def motor(real_data):
    """By class, one recording at each load: none has a neighbour that vouches for it."""
    classes = {}
    for entry in read_manifest(real_data / "cwru" / "manifest.csv"):
        recording = replace(entry.recording.cut(0, 24_000), bearing=None)
        classes.setdefault(entry.label, []).append(recording)
    return classes


def test_the_only_recording_at_its_load_keeps_its_label(motor):
    assert doubted_labels(motor, 12_000) == {}


def test_a_recording_that_is_filed_under_the_wrong_class_is_found_by_the_other_loads(motor):
    *rest, misfiled = motor["inner_007"]
    classes = motor | {"inner_007": rest, "normal": [*motor["normal"], misfiled]}
    assert doubted_labels(classes, 12_000) == {misfiled.fingerprint: "inner_007"}


def test_a_class_of_one_recording_is_never_doubted(recorded):
    alike = [recorded("outer", 6000, seed=seed) for seed in range(6)]
    assert doubted_labels({"outer": alike[1:], "rare": alike[:1]}, 12_000) == {}
