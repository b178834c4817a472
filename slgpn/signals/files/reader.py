"""One reader for every format."""

import io
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from slgpn.errors import InvalidInput, TooLarge, UnreadableFile
from slgpn.signals.bearing import Bearing
from slgpn.signals.recording import MAX_POINTS, Recording, check_rate


def read(
    source: str | PathLike[str] | bytes,
    *,
    name: str | None = None,
    sample_rate: float | None = None,
    channel: str | int | None = None,
    unit: str | None = None,
    rpm: float | None = None,
    tach: ArrayLike | None = None,
    angle: ArrayLike | None = None,
    angle_rate: float | None = None,
    angle_channel: str | int | None = None,
    tach_channel: str | int | None = None,
    pulses_per_rev: int | None = None,
    bearing: Bearing | None = None,
    max_points: int = MAX_POINTS,
) -> Recording:
    """Read one channel of a file, given as a path or as its bytes and `name`."""
    try:
        data = source if isinstance(source, bytes) else Path(source).read_bytes()
        if data.startswith(b"\x93NUMPY"):
            arrays = {"0": np.load(io.BytesIO(data))}
        elif data.startswith(b"PK"):
            arrays = dict(np.load(io.BytesIO(data)))
        elif data.startswith(b"MATLAB"):
            from scipy.io import loadmat

            arrays = loadmat(io.BytesIO(data))
        else:
            arrays = {"0": np.loadtxt(io.BytesIO(data))}
    except Exception as error:
        raise UnreadableFile(f"{name or 'The file'} cannot be read.", field="file") from error
    names = [key for key, value in arrays.items() if np.size(value) > 1]
    if channel is None and len(names) == 1:
        channel = names[0]
    if channel not in names:
        raise InvalidInput(f"Set channel to one of: {', '.join(names)}.", field="channel")
    if arrays[str(channel)].size > max_points:
        raise TooLarge(f"A recording has at most {max_points:,} points.", field="file")
    check_rate(sample_rate, "sample_rate")
    return Recording(
        arrays[str(channel)],
        sample_rate or 0,
        unit=unit,
        rpm=rpm,
        tach=tach,
        pulses_per_rev=pulses_per_rev,
        angle=angle if angle_channel is None else arrays[str(angle_channel)],
        angle_rate=angle_rate,
        bearing=bearing,
    )
