"""Files from real instruments. The first samples were read off the files themselves."""

import numpy as np
import pytest
import pyuff
from scipy.io import loadmat, wavfile

from slgpn.errors import InvalidInput
from slgpn.signals.files import read

FEMTO = {"channel": 5, "sample_rate": 25_600}


@pytest.mark.parametrize(
    ("name", "arguments", "count", "rate", "unit", "first"),
    [
        ("lvm/long_single_header_multi_ch.lvm", {"channel": "m_1"}, 16384, 1024, "m/s^2", 0.234571),
        ("lvm/short.lvm", {"channel": "Response"}, 10, 25_600, "m/s^2", 1.204792),
        ("mat/testhdf5_7.4_GLNX86.mat", {"sample_rate": 8}, 9, 8, None, 0),
        ("tdms/Digital_Input.tdms", {"channel": 1}, 20_000, 2000, None, 0),
        ("tdms/big_endian.tdms", {"channel": "Phase sweep"}, 3500, 1000, None, 0),
        ("tdms/raw1.tdms", {"channel": "first channel"}, 2000, 50_000, "Volts", -0.18402661),
        ("tdms/raw_timestamps.tdms", {}, 128, 1000, None, 0),
        ("text/REC3603_ch2.txt", {}, 37_888, 25_600, "g", -2.41609624e-3),
        ("text/femto_Bearing1_1_acc_00001.csv", FEMTO, 2560, 25_600, None, 0.552),
        ("text/femto_Bearing1_4_acc_00001.csv", FEMTO, 2560, 25_600, None, 0.065),
        ("uff/Sample_UFF58_ascii.uff", {}, 79_292, 65_536, "Pa", -1.47553e-2),
        ("uff/Sample_UFF58b_bin.uff", {}, 79_292, 65_536, "Pa", -1.47553e-2),
        ("uff/binary8byte.uff", {}, 250, 100, "g", 0),
        ("uff/time-history-not-all-columns-filled.uff", {}, 13, 20_000, "m/s²", -3.81956),
    ],
)
def test_a_field_file_gives_its_samples(real_data, name, arguments, count, rate, unit, first):
    recording = read(real_data / "formats" / name, **arguments)
    assert (len(recording.samples), recording.sample_rate, recording.unit) == (count, rate, unit)
    assert recording.samples[0] == pytest.approx(first, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "channel", "cause"),
    [
        ("lvm/multi_time_column.lvm", "Acceleration", "holds 3 of the 51,200 samples"),
        ("lvm/with_comments.lvm", 1, "uneven"),
        ("mat/174.mat", None, "1 'X173_DE_time', 2 'X173_FE_time'"),
        ("mat/97.mat", 1, "sample_rate is missing"),
        ("text/femto_Bearing1_1_acc_00001.csv", 4, "a time axis or a counter"),
        ("uff/non_ascii_header.uff", None, "is a spectrum"),
        ("uff/sample_dataset58_psd.uff", None, "is a spectrum"),
    ],
)
def test_a_field_file_that_cannot_be_used_says_why(real_data, name, channel, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(real_data / "formats" / name, channel=channel)


@pytest.mark.parametrize("pattern", ["*ascii.uff", "*_bin.uff", "binary*", "time-history*"])
def test_universal_files_match_pyuff(real_data, pattern):
    (path,) = (real_data / "formats/uff").glob(pattern)
    expected = pyuff.UFF(str(path)).read_sets(0)["data"]
    np.testing.assert_array_equal(read(path).samples, expected.astype(np.float32))


def test_cwru_channels_match_scipy(real_data):
    path = real_data / "formats/mat/97.mat"
    recording = read(path, channel="X097_FE_time", sample_rate=48_000)
    np.testing.assert_array_equal(
        recording.samples, loadmat(path)["X097_FE_time"][:, 0].astype("f")
    )


@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
def test_wav_files_match_scipy(real_data):
    paths = sorted((real_data / "formats/wav").glob("*.wav"))
    assert len(paths) == 4
    for path in paths:
        rate, frames = wavfile.read(path)
        frames = frames.reshape(len(frames), -1) / (2**31 if frames.dtype.kind == "i" else 1)
        recording = read(path, channel=frames.shape[1])
        assert recording.sample_rate == rate
        np.testing.assert_allclose(recording.samples, frames[:, -1], atol=1e-6)
