"""Which format a file has, judged by its first bytes, and the recording in it."""

import importlib
import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np

from slgpn.errors import InvalidInput, SlgpnError, TooLarge, UnreadableFile
from slgpn.signals.files import lvm, names, npz, text
from slgpn.signals.files.channels import Channel, Trace, check_points, find, vibration
from slgpn.signals.files.tacho import pulse_times
from slgpn.signals.files.timing import Rate, settle
from slgpn.signals.files.variables import channels_of
from slgpn.signals.recording import Recording, check_rate

HEAD_BYTES = 1024
SIGNATURES = {
    "npz": rb"\x93NUMPY|PK\x03\x04|PK\x05\x06",
    "hdf5": rb"(.{512})?\x89HDF\r\n\x1a\n",
    "matlab": rb"MATLAB \d\.\d MAT-file|.{124}(\x00\x01IM|\x01\x00MI)",
    "tdms": rb"TDSm",
    "parquet": rb"PAR1",
    "wav": rb"(RIFF|RIFX|RF64).{4}WAVE",
    "uff": rb"\s*    -1 *\r?\n +\d+(b [ \d]+| *)\r?\n(?![\s\d.-]*$)",
    "lvm": rb"(\xef\xbb\xbf)?LabVIEW Measurement",
}
# These are read by a library that damaged input can crash or stall: see `isolation`.
ISOLATED = frozenset({"hdf5", "matlab", "tdms", "parquet", "wav", "uff"})


@dataclass(frozen=True)
class Choice:
    """What the caller asks of a file."""

    max_points: int
    sample_rate: float | None = None
    default_rate: float | None = None
    unit: str | None = None
    channel: str | None = None
    angle_channel: str | None = None
    angle_rate: float | None = None
    tach_channel: str | None = None
    pulses_per_rev: int | None = None


def identify(head: bytes, name: str) -> str:
    """The name of the module that reads the file."""
    if not head:
        raise UnreadableFile("The file is empty. Copy or export it again.")
    for kind, signature in SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return kind
    if not re.search(rb"[\x00-\x08]", head):
        return "text"
    if name.casefold().endswith(".mat") and 0 in head[:4]:
        return "matlab"
    raise UnreadableFile(
        "The format is not known. Use CSV or other text saved as UTF-8, LVM, WAV, NPY, NPZ, MAT, "
        "HDF5, TDMS, UFF or Parquet, and unpack an archive first."
    )


@contextmanager
def parsing() -> Iterator[None]:
    """The parsers raise all manner of errors, and some of them quote the file's bytes."""
    try:
        with np.errstate(all="ignore"):
            yield
    except SlgpnError:
        raise
    except MemoryError as error:
        raise TooLarge("Reading the file takes too much memory. Export less of it.") from error
    except Exception as error:
        raise damaged() from error


def damaged() -> UnreadableFile:
    return UnreadableFile("The file is damaged or truncated. Copy or export it again.")


def from_path(kind: str, path: Path, choice: Choice) -> Recording:
    """Read one of the ISOLATED formats, whose library loads only now."""
    module = importlib.import_module(f"{__package__}.{kind}")
    with parsing():
        return _assemble(module.channels(path, choice.max_points), choice)


def from_stream(kind: str, stream: IO[bytes], choice: Choice) -> Recording:
    with parsing():
        if kind != "npz":
            text.check_size(stream.seek(0, io.SEEK_END), choice.max_points)
            stream.seek(0)
            reader = lvm.channels if kind == "lvm" else text.channels
            return _assemble(reader(stream.read(), choice.max_points), choice)
        variables = npz.variables(stream, choice.max_points)
        picks = choice.channel not in (None, "samples") or choice.tach_channel
        with_angle = {"angle", "angle_rate"} <= {variable.name for variable in variables}
        if choice.angle_channel and not (choice.angle_channel == "angle" and with_angle):
            picks = True
        kept = None if picks else npz.restore(variables, choice.max_points)
        if kept is None:
            return _assemble(channels_of(variables), choice)
        settle(Rate(kept.sample_rate), choice.sample_rate, "sample_rate")
        return replace(kept, unit=_unit(kept.unit, choice.unit))


def _assemble(channels: list[Channel], choice: Choice) -> Recording:
    field = "tach_channel" if choice.angle_channel is None else "angle_channel"
    wanted = choice.angle_channel or choice.tach_channel
    motion = [] if wanted is None else [find(channels, wanted, field)]
    chosen = [vibration(channels, choice.channel, motion), *motion]
    check_points(max(channel.length for channel in chosen), choice.max_points)
    signal, *traces = (channel.load() for channel in chosen)
    if not len(signal.values):
        raise UnreadableFile(f"Channel {names.quote(chosen[0].name)} holds no samples.")
    if any(trace.values.dtype.kind == "c" for trace in (signal, *traces)):
        raise UnreadableFile("The channel is complex, as a spectrum is. Export the time waveform.")
    try:
        rate = settle(signal.rate, choice.sample_rate or choice.default_rate, "sample_rate")
    except InvalidInput:
        rate = settle(signal.rate, choice.sample_rate, "sample_rate")
    check_rate(rate, "sample_rate")
    assert rate is not None
    recording = Recording(signal.values, rate, unit=_unit(signal.unit, choice.unit))
    return _with_motion(recording, traces[0], signal, choice) if traces else recording


def _with_motion(recording: Recording, motion: Trace, signal: Trace, choice: Choice) -> Recording:
    in_step = math.isclose(len(motion.values), len(signal.values), rel_tol=0.001)
    if motion.rate == signal.rate:
        # A rate stated once for a whole file holds only for what is as long as the vibration.
        motion = replace(motion, rate=Rate(recording.sample_rate) if in_step else None)
    if choice.angle_channel is None:
        rate = settle(motion.rate, None, "sample_rate") or recording.sample_rate
        if motion.rate is None and not in_step:
            raise InvalidInput(
                "tach_channel has no rate of its own, and not the vibration's length. Export the "
                "two together, or give the pulse times as tach.",
                field="tach_channel",
            )
        times = pulse_times(motion.values, rate)
        return replace(recording, tach=times, pulses_per_rev=choice.pulses_per_rev)
    unit = names.unit_key(motion.unit or "deg")
    if unit in names.LEVELS:
        raise InvalidInput(
            f"angle_channel is in {names.quote(unit)}. Choose or export one in degrees.",
            field="angle_channel",
        )
    angle = np.multiply(motion.values, names.DEGREES.get(unit, 1.0), dtype=np.float64)
    angle_rate = settle(motion.rate, choice.angle_rate, "angle_rate")
    if angle_rate is None and in_step:
        angle_rate = recording.sample_rate
    return replace(recording, angle=angle, angle_rate=angle_rate)


def _unit(stated: str | None, requested: str | None) -> str | None:
    if stated and requested and names.unit_key(stated) != names.unit_key(requested):
        raise InvalidInput(
            f"unit is {names.quote(requested)}, but the file says {names.quote(stated)}. Leave it "
            "out, or correct whichever is wrong.",
            field="unit",
        )
    return requested or stated
