"""MATLAB 7.3 and other HDF5 files. Nothing outside the file is ever opened."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from slgpn.errors import UnreadableFile
from slgpn.signals.files import names
from slgpn.signals.files.channels import Channel, check_channel_count, check_unpacked, truncated
from slgpn.signals.files.variables import Variable, channels_of

MAX_TEXT_LENGTH = 256


def channels(path: Path, max_points: int) -> list[Channel]:
    try:
        file = h5py.File(path, "r", locking=False)
    except OSError as error:
        if "truncated" in str(error):
            raise truncated("it is shorter than its header states") from error
        raise
    return channels_of(_walk(file, "", "", count(), max_points))


def _walk(
    node: Any, name: str, parent: str, visits: Iterator[int], max_points: int
) -> Iterator[Variable]:
    check_channel_count(next(visits))  # Links may also run in circles.
    if "MATLAB_empty" in node.attrs or "MATLAB_object_decode" in node.attrs:
        return
    inside = f"{parent}{name}." if name else ""
    for key in node.attrs:
        if names.meaning(key) in ("rate", "step", "unit"):
            yield Variable.of(key, node.attrs[key], inside)
    if isinstance(node, h5py.Group):
        for key in node:
            link = node.get(key, getlink=True)
            if isinstance(link, h5py.ExternalLink):
                raise _external()
            if isinstance(link, h5py.HardLink) and not key.startswith("#"):
                yield from _walk(node[key], key, inside, visits, max_points)
    elif isinstance(node, h5py.Dataset) and node.shape is not None:
        if node.external or node.is_virtual:
            raise _external()
        load = partial(_load, node, max_points)
        if h5py.check_ref_dtype(node.dtype):  # A MATLAB cell, or a field of an array of structs.
            check_channel_count(node.size)
            for number, reference in enumerate(load().ravel(), start=1):
                own = name if node.size == 1 else f"{name}({number})"
                yield from _walk(node.file[reference], own, parent, visits, max_points)
        elif node.attrs.get("MATLAB_class") == b"char":
            if node.size <= MAX_TEXT_LENGTH:
                yield Variable.of(name, "".join(map(chr, load().ravel())), parent)
        elif h5py.check_string_dtype(node.dtype) and node.size == 1:
            yield Variable.of(name, load().item().decode(errors="replace"), parent)
        else:
            kind = "c" if node.dtype.names == ("real", "imag") else node.dtype.kind
            yield Variable(name, node.shape, kind, load, parent)


def _load(dataset: Any, max_points: int) -> NDArray[Any]:
    size = max(dataset.size, math.prod(dataset.chunks or ()))
    check_unpacked(size * dataset.dtype.itemsize, max_points)
    return np.asarray(dataset[()])


def _external() -> UnreadableFile:
    return UnreadableFile(
        "The file refers to data in other files, which are never opened. Save it self-contained."
    )
