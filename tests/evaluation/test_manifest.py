from dataclasses import asdict, replace

import numpy as np
import pytest

from slgpn.errors import Conflict, InvalidInput
from slgpn.evaluation.manifest import Entry, read_manifest, write_manifest
from slgpn.signals.bearing import Bearing
from slgpn.signals.recording import Recording

SIGNAL = np.random.default_rng(0).normal(size=50).astype(np.float32)


@pytest.fixture
def manifest(tmp_path):
    (tmp_path / "run 1").mkdir()
    np.save(tmp_path / "run 1/a.npy", SIGNAL)
    np.savez(tmp_path / "b.npz", accel=SIGNAL, other=-SIGNAL, pitch=np.arange(50), fs=200)

    def write(text):
        (tmp_path / "list.csv").write_bytes(text.encode())
        return tmp_path / "list.csv"

    return write


def test_each_column_reaches_the_entry(manifest):
    first, second = read_manifest(
        manifest(
            "Path;Label;sample_rate;channel;rpm;angle_channel;condition;bearing_id;healthy;"
            "bpfo;bpfi;bsf;ftf\n"
            "run 1\\a.npy;Good;100;;1772,5;;2hp;B7;YES;3,053;4,947;1,994;0,3817\n\n"
            "b.npz;worn;;other;;pitch\n"
        )
    )
    assert (first.row, first.label, first.condition, first.bearing_id) == (2, "Good", "2hp", "B7")
    assert (first.healthy, first.recording.rpm, first.recording.sample_rate) == (True, 1772.5, 100)
    assert first.recording.bearing == Bearing(3.053, 4.947, 1.994, 0.3817)
    assert (second.row, second.healthy, second.recording.angle_rate) == (4, None, 200)
    np.testing.assert_array_equal(second.recording.samples, -SIGNAL)


def test_labels_that_differ_in_case_or_accent_form_are_one_class(manifest):
    text = "path,label,channel,healthy\nb.npz,Rodé,1,\nb.npz,RODE\u0301,2,true\n"
    entries = read_manifest(manifest(text))
    assert [(entry.label, entry.healthy) for entry in entries] == [("Rodé", True)] * 2


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("c.npy,worn,100,,", "'c.npy': No such file"),
        ("run 1/a.npy,,100,,", "label is empty"),
        ("run 1/a.npy,worn,,,", "'a.npy': sample_rate is missing"),
        ("run 1/a.npy,worn,n/a,,", "sample_rate is 'n/a'"),
        ("b.npz,worn,200,,", "'b.npz': The file has 3 channels"),
        ("run 1/a.npy,worn,100,3.5,", "The bearing lacks bpfi, bsf, ftf"),
        ("run 1/a.npy,GOOD,100,,no", "healthy contradicts"),
    ],
)
def test_an_error_names_its_row(manifest, row, cause):
    path = manifest(f"path,label,sample_rate,bpfo,healthy\nrun 1/a.npy,good,100,,yes\n{row}\n")
    with pytest.raises(InvalidInput, match=f"list.csv, row 3: {cause}"):
        read_manifest(path)


def test_a_missing_or_empty_manifest_is_refused(manifest, tmp_path):
    with pytest.raises(InvalidInput, match="No such file"):
        read_manifest(tmp_path / "absent.csv")
    with pytest.raises(InvalidInput, match="lists no recordings"):
        read_manifest(manifest("path,label\n"))


def test_written_entries_read_back_the_same(tmp_path):
    bearing = Bearing(3.053, 4.947, 1.994, 0.381)
    recordings = [
        Recording(SIGNAL, 12.345, rpm=1.797, unit="g", bearing=bearing),
        Recording(SIGNAL, 25_600, angle=[0, 1, 3], angle_rate=7.5),
        Recording(SIGNAL, 100, tach=[0.1, 0.3], pulses_per_rev=4),
    ]
    entries = [
        Entry(0, "", "=1+1", recordings[0], "-5 °C", "@7", healthy=True),
        Entry(0, "", "'../外圈\", x", recordings[1], "1,5", healthy=False),
        Entry(0, "", "0,25", recordings[2]),
    ]
    path = write_manifest(iter(entries), tmp_path / "export")
    assert ",'=1+1," in path.read_text(encoding="utf-8")
    for entry, restored in zip(entries, read_manifest(path), strict=True):
        assert replace(restored, row=0, path="", recording=entry.recording) == entry
        np.testing.assert_equal(asdict(restored.recording), asdict(entry.recording))


def test_a_manifest_is_never_overwritten(tmp_path):
    (tmp_path / "manifest.csv").write_text("mine")
    with pytest.raises(Conflict, match="exists already"):
        write_manifest([Entry(0, "", "a", Recording(SIGNAL, 100))], tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
