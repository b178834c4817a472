"""Universal files: dataset 58, as text or binary."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyuff
from numpy.typing import NDArray

from slgpn.errors import UnreadableFile
from slgpn.signals.files import names, timing
from slgpn.signals.files.channels import SPECTRUM, Channel, Trace, check_channel_count, truncated

FUNCTION_SET = 58
GENERAL, TIME_RESPONSE = 0, 1
REAL_ORDINATE_BYTES = {2: 4, 4: 8}
LITTLE_ENDIAN = 1
FREQUENCY_ABSCISSA = 18
# The step is printed with six digits.
STEP_DOUBT = 5e-6
# The last line of a text set may be filled up with zeros.
MAX_PADDING = 5
_HEADER = re.compile(rb"    -1 *\r?\n    58(?:[^\n]*\n){12}")
_END = re.compile(rb"    -1(?: {74}|\r?\n)")


def channels(path: Path, max_points: int) -> list[Channel]:
    data = path.read_bytes()
    if not data[-1024:].rstrip(b" \r\n\0\x1a").endswith(b"    -1"):
        raise truncated("its last dataset has no end mark")
    file = pyuff.UFF(str(path))
    sets = np.flatnonzero(np.asarray(file.get_set_types()) == FUNCTION_SET).tolist()
    if not sets:
        raise UnreadableFile("The file has no dataset 58. Export the time waveform in that form.")
    check_channel_count(len(sets))
    starts = [match.end() for match in islice(_HEADER.finditer(data), len(sets))]
    return [_channel(file, index, data, start) for index, start in zip(sets, starts, strict=True)]


def _channel(file: Any, index: int, data: bytes, start: int) -> Channel:
    header = file.read_sets(index, header_only=True)
    name = next((header[key] for key in ("id1", "rsp_ent_name") if header[key] != "NONE"), "")
    in_time = (
        header["func_type"] in (GENERAL, TIME_RESPONSE)
        and header["ord_data_type"] in REAL_ORDINATE_BYTES
        and header["abscissa_spec_data_type"] != FREQUENCY_ABSCISSA
        and names.unit_key(header.get("abscissa_axis_units_lab", "")) not in names.HERTZ
    )

    def load() -> Trace:
        count, unit = header["num_pts"], names.unit_key(header.get("abscissa_axis_units_lab", ""))
        unit = unit if unit in names.SECONDS else "s"
        if header["abscissa_spacing"]:
            values = _even_values(header, data, start)
            rate = timing.from_step(header["abscissa_inc"] * names.SECONDS[unit], STEP_DOUBT)
        else:
            dataset = file.read_sets(index)
            values, rate = dataset["data"], timing.from_times(dataset["x"][:count], unit)
        if len(values) < count:
            raise truncated(f"it holds {len(values):,} of the {count:,} samples that it states")
        if len(values) > count + MAX_PADDING or count < 0:
            raise UnreadableFile("The dataset holds more samples than it states. Export it again.")
        return Trace(values[:count], rate, names.stated_unit(header.get("ordinate_axis_units_lab")))

    name = name or f"node {header['rsp_node']} direction {header['rsp_dir']}"
    return Channel(name, header["num_pts"], load, None if in_time else SPECTRUM)


def _even_values(header: dict[str, Any], data: bytes, start: int) -> NDArray[Any]:
    """With NumPy, since pyuff makes a Python float of every sample."""
    mark = _END.search(data, start)
    end = mark.start() if mark else data.rindex(b"    -1")
    if header["binary"]:
        order = "<" if header["byte_ordering"] == LITTLE_ENDIAN else ">"
        size = REAL_ORDINATE_BYTES[header["ord_data_type"]]
        return np.frombuffer(data, f"{order}f{size}", (end - start) // size, start)
    # A minus sign may fill its field, and so touch the number before it.
    text = data[start:end].replace(b"-", b" -")
    return np.fromstring(text.replace(b"E -", b"E-").replace(b"e -", b"e-"), sep=" ")
