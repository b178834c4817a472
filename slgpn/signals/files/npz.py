"""NumPy's .npy and .npz files, and the .npz layout that keeps a whole recording."""

import io
import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import astuple
from functools import partial
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from slgpn.errors import UnreadableFile
from slgpn.signals.bearing import Bearing
from slgpn.signals.files import channels
from slgpn.signals.files.variables import Variable
from slgpn.signals.recording import Recording

FIELDS = ("samples", "sample_rate", "unit", "rpm", "tach", "pulses_per_rev", "angle", "angle_rate")


def to_bytes(recording: Recording) -> bytes:
    """An .npz file from which `read` restores `recording` exactly, with no arguments."""
    arrays = {field: getattr(recording, field) for field in FIELDS}
    arrays["bearing"] = recording.bearing and astuple(recording.bearing)
    stream = io.BytesIO()
    np.savez(stream, **{name: value for name, value in arrays.items() if value is not None})
    return stream.getvalue()


def restore(variables: list[Variable], max_points: int) -> Recording | None:
    """The recording, if `variables` have the layout that `to_bytes` writes."""
    by_name = {variable.name: variable for variable in variables}
    if not {"samples", "sample_rate"} <= by_name.keys() <= {*FIELDS, "bearing"}:
        return None
    if len(by_name["samples"].shape) != 1:
        return None
    channels.check_points(max(variable.size for variable in variables), max_points)
    arrays = {name: variable.load() for name, variable in by_name.items()}
    fields: dict[str, Any] = {
        name: array.item() if array.size == 1 and name != "samples" else array
        for name, array in arrays.items()
    }
    if "bearing" in fields:
        fields["bearing"] = Bearing(*arrays["bearing"].tolist())
    if not isinstance(fields.get("unit", ""), str):
        raise UnreadableFile("The array unit must be one string.")
    return Recording(**fields)


def variables(stream: IO[bytes], max_points: int) -> list[Variable]:
    """The arrays of either kind of file, of which only the headers are read as yet."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    if stream.read(2) != b"PK":
        return list(_array("", lambda: nullcontext(stream), size, max_points))
    if not zipfile.is_zipfile(stream):
        raise channels.truncated("the archive has no index at its end")
    archive = zipfile.ZipFile(stream)
    members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
    if not members:
        raise UnreadableFile(
            "The file is a ZIP archive or a workbook, not a NumPy .npz. Unpack it or save as CSV."
        )
    channels.check_channel_count(len(members))
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        # zipfile unpacks the other methods with no bound on a block's size.
        raise UnreadableFile("The archive is not compressed as NumPy does it. Save it with savez.")
    return [
        variable
        for member in members
        for variable in _array(
            member.filename[:-4], partial(archive.open, member), member.file_size, max_points
        )
    ]


def _array(
    name: str, opener: Callable[[], AbstractContextManager[IO[bytes]]], size: int, max_points: int
) -> Iterator[Variable]:
    with opener() as stream:
        stream.seek(0)
        head = io.BytesIO(stream.read(2**14))
    first = npy.read_magic(head) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(head)
    needed = math.prod(shape) * dtype.itemsize

    def load(field: str | None = None) -> NDArray[Any]:
        channels.check_unpacked(needed, max_points)
        if head.tell() + needed > size:
            raise channels.truncated("it holds fewer samples than its header states")
        with opener() as stream:
            stream.seek(0)
            array: NDArray[Any] = npy.read_array(stream, allow_pickle=False)
        return array if field is None else array[field].copy()

    if min(shape, default=0) < 0:
        raise UnreadableFile("The array's header is damaged. Copy or export the file again.")
    if dtype.hasobject and not name:
        raise UnreadableFile(
            "The array holds pickled Python objects, which are never loaded. Save plain numbers."
        )
    if dtype.names is None:
        yield Variable(name, shape, dtype.kind, load)
    for field in dtype.names or ():
        column, parent = dtype[field], f"{name}." if name else ""
        yield Variable(field, shape + column.shape, column.base.kind, partial(load, field), parent)
