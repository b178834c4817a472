"""National Instruments TDMS files."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nptdms import TdmsFile

from slgpn.signals.files import names, timing
from slgpn.signals.files.channels import SPECTRUM, Channel, truncated
from slgpn.signals.files.variables import Variable, channels_of

LEAD_IN_BYTES = 28
BIG_ENDIAN = 0x40


def channels(path: Path, max_points: int) -> list[Channel]:
    _check_complete(path)
    # Given a stream, npTDMS does not look for an index file beside this one.
    return channels_of(_variables(TdmsFile.open(path.open("rb"))))


def _check_complete(path: Path) -> None:
    """npTDMS reads a cut file without complaint, and may pad it with zeros."""
    start, end = 0, path.stat().st_size
    with path.open("rb") as stream:
        while start < end:
            stream.seek(start)
            lead_in = stream.read(LEAD_IN_BYTES).ljust(LEAD_IN_BYTES, b"\0")
            (size,) = struct.unpack_from(">Q" if lead_in[4] & BIG_ENDIAN else "<Q", lead_in, 12)
            start += LEAD_IN_BYTES + size
            if not lead_in.startswith(b"TDSm"):
                break
    if start != end:
        raise truncated("its last segment is incomplete")


def _variables(file: Any) -> Iterator[Variable]:
    yield from _notes(file, "")
    for group in file.groups():
        yield from _notes(group, f"{group.name}/")
        for channel in group.channels():
            yield from _notes(channel, f"{group.name}/{channel.name}/")
            if len(channel):
                yield _variable(channel, f"{group.name}/")


def _notes(owner: Any, parent: str) -> Iterator[Variable]:
    for key, value in owner.properties.items():
        if names.meaning(key) in ("rate", "step", "unit"):
            yield Variable.of(key, value, parent)


def _variable(channel: Any, parent: str) -> Variable:
    properties = channel.properties
    axis_unit = names.unit_key(str(properties.get("wf_xunit_string", "")))
    axis_name = names.meaning(str(properties.get("wf_xname", "")))
    step = float(properties.get("wf_increment", 1)) * names.SECONDS.get(axis_unit, 1.0)
    return Variable(
        channel.name,
        (len(channel),),
        channel.dtype.kind,
        channel.read_data,
        parent,
        # LabVIEW writes a step of 1 where none was set.
        rate=None if step == 1 else timing.from_step(step),
        unit=names.stated_unit(
            properties.get("unit_string") or properties.get("NI_UnitDescription")
        ),
        problem=SPECTRUM if axis_unit in names.HERTZ or axis_name == "frequency" else None,
    )
