"""One signal as a file of each format, written where possible by the format's own library."""

import io
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import polars as pl
import pyuff
import soundfile
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

RATE_HZ = 25_600


def written(write: Callable[[io.BytesIO], object]) -> bytes:
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def _table(samples: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame({"time": np.arange(len(samples)) / RATE_HZ, "accel": samples})


def csv(samples: np.ndarray) -> bytes:
    return _table(samples).write_csv(float_precision=7).encode()


def csv_with_decimal_commas(samples: np.ndarray) -> bytes:
    return csv(samples).replace(b",", b";").replace(b".", b",")


def csv_with_dates(samples: np.ndarray) -> bytes:
    times = np.datetime64("2025-03-01T23:59:59.99") + (
        np.arange(len(samples)) * 1e9 / RATE_HZ
    ).astype("timedelta64[ns]")
    return pl.DataFrame({"time": times, "accel": samples}).write_csv().encode()


def lvm_segment(samples: np.ndarray, start: float = 0.0) -> bytes:
    header = (
        f"\t\nChannels\t1\t\nSamples\t{len(samples)}\t\nTime\t09:00:00.5\t\nY_Unit_Label\tg\t\n"
        f"X_Dimension\tTime\t\nX0\t{start:.16E}\t\nDelta_X\t3.906250E-5\t\n"
        "***End_of_Header***\t\t\nX_Value\taccel\tComment\n"
    )
    rows = pl.DataFrame({"x": None, "accel": samples}).write_csv(
        separator="\t", include_header=False, float_precision=7
    )
    return (header + rows).encode()


def lvm(samples: np.ndarray) -> bytes:
    header = b"LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tNo\n***End_of_Header***\t\n"
    return header + lvm_segment(samples)


def wav(samples: np.ndarray) -> bytes:
    return written(lambda file: soundfile.write(file, samples, RATE_HZ, "DOUBLE", format="WAV"))


def npy(samples: np.ndarray) -> bytes:
    table = np.rec.fromarrays([np.arange(len(samples)) / RATE_HZ, samples], names="time,accel")
    return written(lambda file: np.save(file, table))


def npz(samples: np.ndarray) -> bytes:
    return written(lambda file: np.savez_compressed(file, accel=samples, fs=RATE_HZ))


def mat(samples: np.ndarray, *, compressed: bool = False) -> bytes:
    run = {"fs": RATE_HZ, "sensor": {"accel": samples, "unit": "g"}}
    return written(lambda file: savemat(file, {"run": run}, do_compression=compressed))


def compressed_mat(samples: np.ndarray) -> bytes:
    return mat(samples, compressed=True)


def mat73(samples: np.ndarray) -> bytes:
    stream = io.BytesIO()
    with h5py.File(stream, "w", userblock_size=512) as file:
        file.create_dataset("run/accel", data=samples[None], compression="gzip")
        file["run/fs"] = [[float(RATE_HZ)]]
        file["run/unit"] = np.array([[ord("g")]], np.uint16)
        file["run/unit"].attrs["MATLAB_class"] = np.bytes_("char")
    return b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM" + stream.getvalue()[128:]


def tdms(samples: np.ndarray, **properties: object) -> bytes:
    stream = io.BytesIO()
    properties = {"wf_increment": 1 / RATE_HZ, "unit_string": "g", **properties}
    with TdmsWriter(stream) as writer:
        for part in np.array_split(samples, len(samples) // RATE_HZ + 2):
            writer.write_segment([ChannelObject("run", "accel", part, properties)])
    return stream.getvalue()


def uff(samples: np.ndarray, *, binary: bool = False) -> bytes:
    dataset = {"type": 58, "binary": int(binary), "func_type": 1, "id1": "accel"}
    dataset |= {"rsp_node": 1, "rsp_dir": 3, "ref_node": 0, "ref_dir": 0, "abscissa_spacing": 1}
    dataset |= {"data": samples, "x": np.arange(len(samples)) / RATE_HZ}
    dataset |= {"abscissa_spec_data_type": 17, "ordinate_spec_data_type": 12}
    dataset |= {"orddenom_spec_data_type": 0, "ordinate_axis_units_lab": "g"}
    # pyuff leaves a file open when it writes binary data.
    leaky = warnings.catch_warnings(action="ignore", category=ResourceWarning)
    with tempfile.TemporaryDirectory() as folder, leaky:
        path = Path(folder, "signal.uff")
        pyuff.UFF(str(path)).write_sets(dataset, mode="add")
        return path.read_bytes()


def binary_uff(samples: np.ndarray) -> bytes:
    return uff(samples, binary=True)


def parquet(samples: np.ndarray) -> bytes:
    return written(_table(samples).write_parquet)


WRITERS: dict[str, Callable[[np.ndarray], bytes]] = {
    "CSV": csv,
    "CSV, decimal commas": csv_with_decimal_commas,
    "CSV, dates": csv_with_dates,
    "LVM": lvm,
    "WAV": wav,
    "NPY": npy,
    "NPZ": npz,
    "MAT": mat,
    "MAT, compressed": compressed_mat,
    "MAT 7.3": mat73,
    "TDMS": tdms,
    "UFF 58": uff,
    "UFF 58b": binary_uff,
    "Parquet": parquet,
}
