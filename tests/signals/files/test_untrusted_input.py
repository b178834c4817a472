import struct
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import h5py
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from benchmarks.sample_files import WRITERS, written
from slgpn.errors import SlgpnError, TooLarge, UnreadableFile
from slgpn.signals.files import isolation, read

SIGNAL = np.random.default_rng(0).normal(size=40)
PIECES = [b"\0", b"\xff" * 4, b"\xff\xff\xff\x7f", b"\n", b",", b"\t", b'"', b"-", b"9" * 12]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 2**14),
        st.sampled_from(PIECES) | st.binary(max_size=4),
        st.sampled_from([None, None, None, 0, 7]),
    ),
    min_size=1,
    max_size=4,
)
CELLS = ["1", "-0,5", "2.5e-3", "time", "fs", "12:00:01", "nan", "", '"', " ", "1e999", "(g)"]
TEXTS = st.lists(st.sampled_from([*CELLS, *",;\t:\r\n\n\n"]), max_size=80).map("".join)


@cache
def sample(name):
    return WRITERS[name](SIGNAL)


def read_or_refuse(data):
    """Anything but a recording or a short message of ours fails the test."""
    try:
        outcome = read(data, sample_rate=25_600, max_points=10_000)
    except SlgpnError as error:
        outcome = error
    if isinstance(outcome, SlgpnError):
        assert outcome.status in (413, 422)
        assert len(str(outcome).encode()) < 1024
    else:
        assert len(outcome.samples) <= 10_000


def read_edited(name, edits):
    data = bytearray(sample(name))
    for position, piece, replaced in edits:
        start = position % len(data)
        data[start : start + (len(piece) if replaced is None else replaced)] = piece
    read_or_refuse(bytes(data))


def hdf5(build):
    def write(stream):
        with h5py.File(stream, "w") as file:
            build(file)

    return written(write)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=20)
@given(edits=EDITS)
def test_a_damaged_file_is_read_or_refused(name, edits):
    read_edited(name, edits)


@pytest.mark.soak
@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=1000)
@given(edits=EDITS)
def test_many_damaged_files_are_read_or_refused(name, edits):
    read_edited(name, edits)


@settings(max_examples=150)
@given(TEXTS)
def test_any_text_is_read_or_refused(text):
    read_or_refuse(text.encode())


def test_a_file_that_crashes_its_library_costs_only_an_error():
    data = written(lambda file: savemat(file, {"x": SIGNAL}))
    doubles = struct.pack("<II", 9, SIGNAL.nbytes)
    with pytest.raises(UnreadableFile, match="damaged"):  # SciPy indexes a table with this type.
        read(data.replace(doubles, struct.pack("<II", 0, SIGNAL.nbytes)), sample_rate=100)
    assert len(read(data, sample_rate=100).samples) == 40


def test_a_reader_that_has_left_is_replaced():
    read(sample("WAV"))
    for _, child in isolation._idle:
        child.kill()
        child.wait()
    assert len(read(sample("WAV")).samples) == 40


def test_threads_each_get_their_own_file():
    files = [WRITERS["WAV"](SIGNAL[:count]) for count in range(2, 22)]
    with ThreadPoolExecutor(2) as pool:
        assert [len(each.samples) for each in pool.map(read, files)] == list(range(2, 22))


def test_an_archive_is_refused_before_it_is_unpacked():
    data = written(lambda file: np.savez_compressed(file, x=np.zeros(10_000_001, np.int8)))
    tracemalloc.start()
    with pytest.raises(TooLarge):
        read(data, sample_rate=100)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1e6


def test_a_text_with_too_many_lines_is_refused_before_it_is_parsed():
    with pytest.raises(TooLarge):  # Parsing would stop at the word.
        read(b"1\n2\n" * 500 + b"word\n" + b"1\n2\n" * 60_000, sample_rate=100, max_points=100_000)


def test_a_matrix_too_large_to_unpack_is_refused():
    def write(stream):
        with zipfile.ZipFile(stream, "w") as archive, archive.open("x.npy", "w") as member:
            header = {"descr": "<f8", "fortran_order": False, "shape": (1000, 1_000_000)}
            np.lib.format.write_array_header_1_0(member, header)

    with pytest.raises(TooLarge, match="unpacks to more than 256 MiB"):
        read(written(write), channel=1, sample_rate=100)


def test_a_matlab_struct_too_large_to_unpack_is_refused():
    data = written(lambda file: savemat(file, {"run": {"x": SIGNAL}}))
    packed = zipfile.zlib.compress(struct.pack("<II", 14, 2**31) + data[136:])
    with pytest.raises(TooLarge, match="unpacks"):
        read(data[:128] + struct.pack("<II", 15, len(packed)) + packed, sample_rate=100)


def test_small_files_that_hold_too_many_points_are_refused():
    column = pl.DataFrame({"x": np.zeros(10_000_001, np.int8)})
    endless = hdf5(lambda file: file.create_dataset("x", (10**12,), "f8", chunks=(1024,)))
    for data in (written(column.write_parquet), endless):
        with pytest.raises(TooLarge, match="10,000,000 points"):
            read(data, sample_rate=100)


@pytest.mark.parametrize("way", ["link", "storage", "virtual"])
def test_hdf5_cannot_reach_other_files(way, tmp_path):
    other = tmp_path / "other.h5"
    other.write_bytes(hdf5(lambda file: file.create_dataset("x", data=SIGNAL)))

    def build(file):
        if way == "link":
            file["x"] = h5py.ExternalLink(other, "x")
        elif way == "storage":
            file.create_dataset("x", (40,), "u1", external=[(other, 0, 40)])
        else:
            layout = h5py.VirtualLayout((40,), "f8")
            layout[:] = h5py.VirtualSource(other, "x", (40,))
            file.create_virtual_dataset("x", layout)

    with pytest.raises(UnreadableFile, match="other files"):
        read(hdf5(build), sample_rate=100)


def test_hdf5_links_in_a_circle_end():
    def build(file):
        file["again"] = file["/"]

    with pytest.raises(SlgpnError):
        read(hdf5(build), sample_rate=100)
