"""Universal files: dataset 58, as text or binary."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyuff

from slgpn.errors import UnreadableFile
from slgpn.signals.files import names, timing
from slgpn.signals.files.channels import SPECTRUM, Channel, Trace, check_channel_count, truncated

FUNCTION_SET = 58
GENERAL, TIME_RESPONSE = 0, 1
REAL_ORDINATES = (2, 4)
FREQUENCY_ABSCISSA = 18
# The step is printed with six digits.
STEP_DOUBT = 5e-6
# The last line of a text set may be filled up with zeros.
MAX_PADDING = 5


def channels(path: Path, max_points: int) -> list[Channel]:
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - 1024, 0))
        if not stream.read().rstrip(b" \r\n\0\x1a").endswith(b"    -1"):
            raise truncated("its last dataset has no end mark")
    file = pyuff.UFF(str(path))
    sets = np.flatnonzero(np.asarray(file.get_set_types()) == FUNCTION_SET).tolist()
    if not sets:
        raise UnreadableFile("The file has no dataset 58. Export the time waveform in that form.")
    check_channel_count(len(sets))
    return [_channel(file, index) for index in sets]


def _channel(file: Any, index: int) -> Channel:
    header = file.read_sets(index, header_only=True)
    name = next((header[key] for key in ("id1", "rsp_ent_name") if header[key] != "NONE"), "")
    in_time = (
        header["func_type"] in (GENERAL, TIME_RESPONSE)
        and header["ord_data_type"] in REAL_ORDINATES
        and header["abscissa_spec_data_type"] != FREQUENCY_ABSCISSA
        and names.unit_key(header.get("abscissa_axis_units_lab", "")) not in names.HERTZ
    )
    return Channel(
        name or f"node {header['rsp_node']} direction {header['rsp_dir']}",
        header["num_pts"],
        partial(_load, file, index),
        None if in_time else SPECTRUM,
    )


def _load(file: Any, index: int) -> Trace:
    dataset = file.read_sets(index)
    values, count = dataset["data"], dataset["num_pts"]
    if len(values) < count:
        raise truncated(f"it holds {len(values):,} of the {count:,} samples that it states")
    if len(values) > count + MAX_PADDING or count < 0:
        raise UnreadableFile("The dataset holds more samples than it states. Export it again.")
    unit = names.unit_key(dataset.get("abscissa_axis_units_lab", ""))
    unit = unit if unit in names.SECONDS else "s"
    if dataset["abscissa_spacing"]:
        rate = timing.from_step(dataset["abscissa_inc"] * names.SECONDS[unit], STEP_DOUBT)
    else:
        rate = timing.from_times(dataset["x"][:count], unit)
    return Trace(values[:count], rate, names.stated_unit(dataset.get("ordinate_axis_units_lab")))
