"""MATLAB files up to version 7. Version 7.3 is HDF5."""

import io
import struct
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat, whosmat

from slgpn.signals.files.channels import Channel, check_channel_count, check_unpacked, truncated
from slgpn.signals.files.variables import Variable, channels_of

HEADER_BYTES = 128
COMPRESSED = 15
# Enough of a variable to hold its name and shape, compressed or not.
PEEK_BYTES = 4096


def channels(path: Path, max_points: int) -> list[Channel]:
    return channels_of(_variables(path, max_points))


def _variables(path: Path, max_points: int) -> Iterator[Variable]:
    header = _slice(path, 0, HEADER_BYTES)
    if 0 in header[:4]:  # Version 4 has no header, no nesting and no compression.
        check_unpacked(path.stat().st_size, max_points)
        for name, value in loadmat(str(path), appendmat=False).items():
            yield from _flatten(name, value, "")
        return

    def alone(start: int, size: int) -> Any:
        """One variable as a file of its own."""
        return io.BytesIO(header + _slice(path, start, size))

    def load(name: str, start: int, size: int, unpacked: int) -> NDArray[Any]:
        check_unpacked(unpacked, max_points)
        value: NDArray[Any] = loadmat(alone(start, size))[name]
        return value

    nested = 0
    for start, size, unpacked in _elements(path, header):
        try:
            name, shape, kind = whosmat(alone(start, min(size, PEEK_BYTES)))[0]
        except TypeError:  # An object, such as a table, which only MATLAB can read.
            continue
        loader = partial(load, name, start, size, unpacked)
        if kind in ("struct", "cell", "char") or unpacked < PEEK_BYTES:
            # What these hold shows only once they are unpacked.
            nested += unpacked
            check_unpacked(nested, max_points)
            yield from _flatten(name, loader(), "")
        elif kind not in ("sparse", "object", "function") and not name.startswith("__"):
            yield Variable(name, shape, "f", loader)


def _slice(path: Path, start: int, size: int) -> bytes:
    with path.open("rb") as stream:
        stream.seek(start)
        return stream.read(size)


def _elements(path: Path, header: bytes) -> Iterator[tuple[int, int, int]]:
    """Each variable's offset, its size in the file and its size unpacked."""
    tag = struct.Struct("<II" if header[126:] == b"IM" else ">II")
    start, end, count = HEADER_BYTES, path.stat().st_size, 0
    while start != end:
        peek = _slice(path, start, PEEK_BYTES)
        kind, size = tag.unpack_from(peek.ljust(tag.size, b"\0"))
        if start + tag.size + size > end:
            raise truncated("its last variable is incomplete")
        unpacked = size
        if kind == COMPRESSED:
            _, unpacked = tag.unpack(zlib.decompressobj().decompress(peek[tag.size :], tag.size))
        check_channel_count(count := count + 1)
        yield start, tag.size + size, unpacked
        start += tag.size + size


def _flatten(name: str, value: object, parent: str) -> Iterator[Variable]:
    if not isinstance(value, np.ndarray) or name.startswith("__"):
        return
    if not value.dtype.names and value.dtype.kind != "O":
        yield Variable.of(name, value, parent)
        return
    for number, item in enumerate(value.ravel(order="F"), start=1):
        own = name if value.size == 1 else f"{name}({number})"
        for field in value.dtype.names or ():
            yield from _flatten(field, item[field], f"{parent}{own}.")
        if not value.dtype.names:
            yield from _flatten(own, item, parent)
