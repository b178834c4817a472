"""A recording's stored form: one line of JSON, then its samples, then its tach or angle trace."""

import numpy as np
import orjson

from slgpn.signals.bearing import Bearing
from slgpn.signals.recording import Recording

SCALARS = ("sample_rate", "unit", "rpm", "pulses_per_rev", "angle_rate", "bearing")


def pack(recording: Recording) -> bytes:
    header = {name: getattr(recording, name) for name in SCALARS}
    header["points"] = len(recording.samples)
    trace = recording.tach if recording.angle is None else recording.angle
    return b"".join(
        [
            orjson.dumps(header, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY),
            np.ascontiguousarray(recording.samples, "<f4").data,
            b"" if trace is None else np.ascontiguousarray(trace, "<f8").data,
        ]
    )


def unpack(data: bytes) -> Recording:
    start = data.index(b"\n") + 1
    header = orjson.loads(data[:start])
    samples = np.frombuffer(data, "<f4", header.pop("points"), start).copy()
    trace = np.frombuffer(data, "<f8", offset=start + samples.nbytes).copy()
    if header["bearing"]:
        header["bearing"] = Bearing(**header["bearing"])
    if len(trace):
        header["angle" if header["angle_rate"] else "tach"] = trace
    return Recording(samples, **header)
