"""One reader for every format, behind uploads, the command line and manifests."""

import io
import tempfile
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from slgpn.errors import InvalidInput, SlgpnError, StorageFull, UnreadableFile
from slgpn.signals.bearing import Bearing
from slgpn.signals.files import formats
from slgpn.signals.files.isolation import read_isolated
from slgpn.signals.files.names import quote
from slgpn.signals.recording import MAX_POINTS, Recording, check_rate


def read(
    source: str | PathLike[str] | bytes,
    *,
    name: str | None = None,
    sample_rate: float | None = None,
    default_rate: float | None = None,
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
    """Read one channel of a file, given as a path, or as its bytes and its `name`.

    The format is told from the contents. `sample_rate` and `unit` are needed only where the file
    does not state them, and must not contradict it. A channel is a name or a number from 1.
    `tach_channel` is a pulse waveform and `angle_channel` an angle in degrees; the other
    arguments are those of `Recording`, and replace what an .npz file keeps of them.
    `default_rate`, such as an asset's, gives way to a rate that the file states.
    """
    motions = (rpm, tach, angle, _text(angle_channel), _text(tach_channel))
    if sum(motion is not None for motion in motions) > 1:
        raise InvalidInput(
            "Give the motion one way: rpm, tach, angle, tach_channel or angle_channel.", field="rpm"
        )
    if sample_rate is not None:
        check_rate(sample_rate, "sample_rate")
    choice = formats.Choice(
        max_points=int(max_points),
        sample_rate=None if sample_rate is None else float(sample_rate),
        default_rate=default_rate,
        unit=unit,
        channel=_text(channel),
        angle_channel=_text(angle_channel),
        angle_rate=None if angle_rate is None else float(angle_rate),
        tach_channel=_text(tach_channel),
        pulses_per_rev=None if pulses_per_rev is None else int(pulses_per_rev),
    )
    try:
        if isinstance(source, bytes):
            recording = _from_bytes(source, name or "", choice)
        else:
            name = name or Path(source).name
            recording = _from_path(Path(source), name, choice)
    except SlgpnError as error:
        message = f"{quote(name, 100)}: {error}" if name else str(error)
        raise type(error)(message, field=error.field or "file") from error.__cause__
    given: dict[str, Any] = {} if bearing is None else {"bearing": bearing}
    if rpm is not None or tach is not None or angle is not None:
        given |= {"rpm": rpm, "tach": tach, "pulses_per_rev": pulses_per_rev}
        given |= {"angle": angle, "angle_rate": angle_rate}
    return replace(recording, **given)


def _text(channel: str | int | None) -> str | None:
    return None if channel is None else str(channel).strip() or None


def _from_path(path: Path, name: str, choice: formats.Choice) -> Recording:
    try:
        if path.exists() and not path.is_file():
            raise UnreadableFile("This is a folder or a device. Name a file.")
        with path.open("rb") as stream:
            kind = formats.identify(stream.read(formats.HEAD_BYTES), name)
            if kind not in formats.ISOLATED:
                return formats.from_stream(kind, stream, choice)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "Not a valid path"
        raise UnreadableFile(f"{cause}. Check the path {quote(str(path), 300)}.") from error
    return read_isolated(kind, path, choice)


def _from_bytes(data: bytes, name: str, choice: formats.Choice) -> Recording:
    kind = formats.identify(data[: formats.HEAD_BYTES], name)
    if kind not in formats.ISOLATED:
        return formats.from_stream(kind, io.BytesIO(data), choice)
    try:
        with tempfile.TemporaryDirectory(prefix="slgpn-") as folder:
            path = Path(folder, "upload")
            path.write_bytes(data)
            return read_isolated(kind, path, choice)
    except OSError as error:
        raise StorageFull(
            f"The file cannot be put in the temporary folder: {error.strerror}. Free some space "
            "there, or set TMPDIR."
        ) from error
