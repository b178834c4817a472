from dataclasses import asdict

import numpy as np
import polars as pl
import pytest

from benchmarks import sample_files
from benchmarks.sample_files import RATE_HZ, WRITERS, written
from slgpn.errors import InvalidInput, TooLarge, UnreadableFile
from slgpn.signals.bearing import Bearing
from slgpn.signals.files import npz, read
from slgpn.signals.recording import Recording

SIGNAL = np.random.default_rng(0).normal(size=600)
BEARING = Bearing(3.5848, 5.4152, 2.3567, 0.3983)


def archive(**arrays):
    return written(lambda file: np.savez(file, **arrays))


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_its_samples_and_rate(name, tmp_path):
    path = tmp_path / "no [telling] name *"
    path.write_bytes(WRITERS[name](SIGNAL))
    for recording in (read(path), read(path.read_bytes(), name="upload")):
        np.testing.assert_allclose(recording.samples, SIGNAL, atol=1e-5)
        assert recording.sample_rate == RATE_HZ


@pytest.mark.parametrize("name", WRITERS)
def test_a_rate_that_contradicts_the_file_is_refused(name):
    with pytest.raises(InvalidInput, match="is 12000 Hz, but the file says 25600 Hz") as caught:
        read(WRITERS[name](SIGNAL), sample_rate=12_000)
    assert caught.value.field == "sample_rate"


@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_file_is_named_as_such(name):
    data = WRITERS[name](SIGNAL)
    end = data.index(b"\n", len(data) // 2) - 3 if name.startswith("CSV") else len(data) * 3 // 4
    if name == "CSV, dates":  # Its values vary in length, so only a lost cell shows.
        end = data.rindex(b",", 0, end)
    with pytest.raises(UnreadableFile, match="is truncated"):
        read(data[:end])


@pytest.mark.parametrize("name", WRITERS)
def test_the_limit_on_points_is_exact(name):
    data = WRITERS[name](SIGNAL)
    assert len(read(data, max_points=600).samples) == 600
    with pytest.raises(TooLarge, match="599 points"):
        read(data, max_points=599)


@pytest.mark.parametrize("name", ["LVM", "MAT", "MAT 7.3", "TDMS", "UFF 58"])
def test_the_unit_comes_from_the_file_and_cannot_be_contradicted(name):
    data = WRITERS[name](SIGNAL)
    assert read(data).unit == "g"
    with pytest.raises(InvalidInput, match="unit is 'mm/s', but the file says 'g'"):
        read(data, unit="mm/s")


def test_spellings_of_one_unit_agree():
    assert read(sample_files.tdms(SIGNAL, unit_string="m/s²"), unit="M/S^2").unit == "M/S^2"


@pytest.mark.parametrize(
    "notes",
    [
        {"rate": 250, "sr": 12_000},
        {"fs": 25, "sampling_rate": 12_000},
        {"rate": 250, "dt": 1 / 12_000},
        {"fs": 12_000, "sr": 12_000},
        {"rate": 12_000},
    ],
    ids=str,
)
def test_the_most_plainly_named_rate_is_believed(notes):
    assert read(archive(accel=SIGNAL, **notes)).sample_rate == 12_000


def test_rates_named_alike_must_agree():
    with pytest.raises(UnreadableFile, match="two rates"):
        read(archive(accel=SIGNAL, fs=25, sr=12_000))


def test_a_low_bare_rate_is_not_taken_for_the_sample_rate():
    data = archive(accel=SIGNAL, rate=25)
    with pytest.raises(InvalidInput, match="sample_rate is missing"):
        read(data)
    assert read(data, sample_rate=12_000).sample_rate == 12_000


def test_a_rate_is_never_guessed():
    with pytest.raises(InvalidInput, match="sample_rate is missing"):
        read(archive(accel=SIGNAL))


def test_several_channels_are_listed_and_none_is_picked():
    with pytest.raises(InvalidInput, match="1 'drive', 2 'fan'") as caught:
        read(archive(drive=SIGNAL, fan=-SIGNAL, rpm=1797), sample_rate=100)
    assert caught.value.field == "channel"


def test_a_few_settings_beside_a_long_signal_are_no_channel():
    data = archive(geometry=[9, 7.94, 39.04], accel=np.resize(SIGNAL, 1024))
    assert len(read(data, sample_rate=100).samples) == 1024


@pytest.mark.parametrize("channel", ["Fan end", "fan  END", 2, "2", "2.0"])
def test_a_channel_is_a_name_or_a_number_from_one(channel):
    data = b"time,Drive end (g),Fan end (g)\n0,1,4\n0.001,3,-5\n0.002,2,6\n"
    assert read(data, channel=channel).samples.tolist() == [4, -5, 6]


def test_a_long_list_of_channels_keeps_the_message_short():
    data = archive(**{f"{'振' * 60}{index}": SIGNAL[:4] for index in range(300)})
    with pytest.raises(InvalidInput, match="more") as caught:
        read(data, name="振" * 500, channel="振" * 500)
    assert len(str(caught.value).encode()) < 1024


@pytest.mark.parametrize("transpose", [False, True])
def test_a_matrix_has_a_channel_for_each_long_side(transpose):
    matrix = np.stack([SIGNAL, 2 * SIGNAL])
    data = written(lambda file: np.save(file, matrix.T if transpose else matrix))
    np.testing.assert_allclose(read(data, channel=2, sample_rate=9).samples, 2 * SIGNAL, rtol=1e-6)


@pytest.mark.parametrize(
    "data",
    [
        archive(frequency=np.arange(600.0), level=abs(SIGNAL)),
        archive(values=SIGNAL * 1j),
        sample_files.tdms(SIGNAL, wf_xunit_string="Hz"),
        sample_files.lvm(SIGNAL).replace(b"X_Dimension\tTime", b"X_Dimension\tFrequency"),
    ],
    ids=["axis", "complex", "tdms", "lvm"],
)
def test_a_spectrum_is_refused(data):
    with pytest.raises(UnreadableFile, match="is a spectrum"):
        read(data, sample_rate=RATE_HZ)


def test_dates_in_whole_microseconds_give_the_rate_and_show_a_gap():
    times = np.datetime64("2025-03-01") + (np.arange(600) / 0.1024).astype("timedelta64[us]")
    table = pl.DataFrame({"recorded": times, "accel": SIGNAL})
    assert read(written(table.write_parquet)).sample_rate == 102_400
    with pytest.raises(UnreadableFile, match="gap in time after sample 300"):
        read(written(pl.concat([table[:300], table[301:]]).write_parquet))


def test_each_dataset_of_a_universal_file_is_a_channel():
    data = sample_files.binary_uff(SIGNAL) + sample_files.uff(-SIGNAL)
    np.testing.assert_allclose(read(data, channel=1).samples, SIGNAL, rtol=1e-6)
    np.testing.assert_allclose(read(data, channel=2).samples, -SIGNAL, rtol=1e-6)
    with pytest.raises(InvalidInput, match="fits several channels"):
        read(data, channel="accel")


def test_lvm_segments_are_joined_unless_time_passes_between_them():
    first = sample_files.lvm(SIGNAL[:256])
    joined = read(first + sample_files.lvm_segment(SIGNAL[256:], start=0.01))
    np.testing.assert_allclose(joined.samples, SIGNAL, atol=1e-6)
    with pytest.raises(UnreadableFile, match="gap in time"):
        read(first + sample_files.lvm_segment(SIGNAL[256:], start=0.5))


@pytest.mark.parametrize(
    "motion",
    [
        {},
        {"rpm": 0.0},
        {"tach": [0.1, 0.4], "pulses_per_rev": 2},
        {"angle": SIGNAL, "angle_rate": 0.3},
    ],
)
def test_to_bytes_keeps_a_recording_exactly(motion):
    kept = Recording(SIGNAL, 1e6 / 39, unit=" m/s² ", bearing=BEARING, **motion)
    restored = read(npz.to_bytes(kept))
    np.testing.assert_equal(asdict(restored), asdict(kept))


def test_a_stated_motion_replaces_the_one_that_is_kept():
    data = npz.to_bytes(Recording(SIGNAL, 100, angle=[0, 1], angle_rate=1, bearing=BEARING))
    recording = read(data, rpm=12)
    assert (recording.rpm, recording.angle, recording.bearing) == (12, None, BEARING)
    assert read(data, angle_channel="angle").bearing == BEARING


def test_an_angle_channel_keeps_its_own_rate():
    data = archive(accel=SIGNAL, fs=600, pitch=np.arange(10), pitch_rate=10)
    recording = read(data, angle_channel="pitch")
    assert (recording.sample_rate, recording.angle_rate) == (600, 10)
    assert recording.angle.tolist() == list(range(10))


def test_a_short_angle_channel_does_not_take_the_rate_of_the_vibration():
    data = archive(accel=SIGNAL, fs=600, pitch=np.arange(10))
    with pytest.raises(InvalidInput, match="angle needs angle_rate"):
        read(data, angle_channel="pitch")
    assert read(data, angle_channel="pitch", angle_rate=10).angle_rate == 10


def test_an_angle_in_radians_becomes_degrees():
    data = b"time,accel,angle (rad)\n0,1,0\n0.001,-1,3.141592653589793\n"
    assert read(data, angle_channel="angle").angle == pytest.approx([0, 180])


@pytest.mark.parametrize("shape", ["narrow", "inverted", "sine"])
def test_a_tach_channel_becomes_pulse_times(shape):
    turns = np.arange(20_000) / 10_000 * 23.3 + 0.6
    waves = {"narrow": turns % 1 < 0.02, "inverted": turns % 1 < 0.9}
    wave = 5.0 * waves.get(shape, np.sin(2 * np.pi * turns) / 2)
    wave += np.random.default_rng(1).normal(scale=0.1, size=len(wave))
    data = archive(accel=np.resize(SIGNAL, len(wave)), key=wave, fs=10_000)
    recording = read(data, tach_channel="key", pulses_per_rev=1)
    assert len(recording.tach) == 47
    assert np.diff(recording.tach) == pytest.approx(1 / 23.3, rel=0.03)


@pytest.mark.parametrize("wave", [np.zeros(600), SIGNAL[::-1]], ids=["flat", "noise"])
def test_a_tach_channel_without_pulses_is_refused(wave):
    with pytest.raises(InvalidInput, match="no train of two or more pulses"):
        read(archive(accel=SIGNAL, key=wave, fs=600), tach_channel="key", pulses_per_rev=1)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        ("1.5\n2.5\n".encode("utf-16"), "saved as UTF-8"),
        (written(lambda file: np.save(file, np.array([{}, {}]))), "pickled"),
    ],
    ids=["empty", "utf-16", "pickle"],
)
def test_what_is_no_recording_is_named(data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(data, sample_rate=100)


def test_a_bad_path_is_named(tmp_path):
    with pytest.raises(UnreadableFile, match="No such file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(UnreadableFile, match="a folder"):
        read(tmp_path)
