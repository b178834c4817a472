"""Channels from named arrays, as NumPy, MATLAB, HDF5, TDMS and Parquet files hold them.

A variable named like `fs`, `dt`, `unit`, `time` or `frequency` describes those beside it.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from slgpn.errors import UnreadableFile
from slgpn.signals.files import names, timing
from slgpn.signals.files.channels import (
    MAX_CHANNELS,
    NOT_NUMBERS,
    SPECTRUM,
    STATES_RATE,
    TIME_AXIS,
    Channel,
    Trace,
    check_channel_count,
)


@dataclass(frozen=True)
class Variable:
    name: str
    shape: tuple[int, ...]
    kind: str
    """NumPy's letter for the type."""
    load: Callable[[], NDArray[Any]]
    parent: str = ""
    """The struct or group that holds it, with the separator, such as `run.`."""
    rate: timing.Rate | None = None
    unit: str | None = None
    problem: str | None = None

    @classmethod
    def of(cls, name: str, value: ArrayLike, parent: str = "") -> Self:
        array = np.asarray(value)
        return cls(name, array.shape, array.dtype.kind, lambda: array, parent)

    @cached_property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def meaning(self) -> str | None:
        return "time" if self.kind in "mM" else names.meaning(self.name)

    @property
    def stated_unit(self) -> str | None:
        return self.unit or names.split_unit(self.name)[1]


def channels_of(source: Iterable[Variable]) -> list[Channel]:
    """A channel for each vector, and for each row or column of a matrix, whichever is longer."""
    variables = list(islice(source, MAX_CHANNELS + 1))
    check_channel_count(len(variables))
    channels: list[Channel] = []
    for variable in variables:
        sides = sorted(side for side in variable.shape if side != 1)
        if variable.size < 2:
            continue
        name, length = variable.parent + variable.name, sides[-1]
        beside = [
            other
            for other in variables
            if other.meaning in ("time", "frequency")
            and other.size == length
            and variable.parent.startswith(other.parent)
        ]
        problem = _problem(variable, sides, beside)
        load = partial(_load, variable, variables, beside)
        if len(sides) != 2 or problem:
            channels.append(Channel(name or "1", length, partial(load, None), problem))
            continue
        check_channel_count(len(channels) + sides[0])
        channels += [
            Channel(f"{name}:{index + 1}".removeprefix(":"), length, partial(load, index))
            for index in range(sides[0])
        ]
    return channels


def _problem(variable: Variable, sides: Sequence[int], beside: Sequence[Variable]) -> str | None:
    meanings = {other.meaning for other in beside}
    if variable.meaning == "time":
        return TIME_AXIS
    if variable.kind == "c" or variable.meaning == "spectrum" or meanings == {"frequency"}:
        return SPECTRUM
    if variable.kind not in "fiub":
        return NOT_NUMBERS
    if variable.meaning == "rate":
        return STATES_RATE
    if len(sides) > 2:
        return f"has {len(sides)} dimensions. Export a vector, or a matrix of channels"
    return variable.problem


def _load(
    variable: Variable, variables: Sequence[Variable], beside: Sequence[Variable], index: int | None
) -> Trace:
    if variable.kind not in "fiub":
        raise UnreadableFile(f"Channel {names.quote(variable.name)} {NOT_NUMBERS}.")
    values = variable.load().squeeze()
    if index is not None:
        values = (values[index] if values.shape[0] < values.shape[1] else values[:, index]).copy()
    rate = variable.rate or timing.believed(
        timing.Claim(note.name, partial(_stated_rate, note, meaning), nearness)
        for meaning in ("rate", "step")
        for nearness, note in _notes(variable, variables, meaning)
    )
    axes = [axis for axis in beside if axis.meaning == "time" and axis.kind in "fiumM"]
    if axes and variable.meaning != "time":
        axis = max(axes, key=lambda axis: len(axis.parent))
        rate = timing.reconcile(rate, timing.from_times(axis.load().ravel(), axis.stated_unit))
    unit = variable.stated_unit
    if unit is None and (notes := list(_notes(variable, variables, "unit"))):
        _, note = max(notes, key=lambda each: each[0])
        unit = names.stated_unit(note.load().astype(str).item())
    return Trace(values.astype(np.uint8) if variable.kind == "b" else values, rate, unit)


def _stated_rate(note: Variable, meaning: str) -> timing.Rate | None:
    values, unit = np.unique(note.load().astype(np.float64)), names.unit_key(note.stated_unit or "")
    if len(values) > 1:
        raise UnreadableFile(f"{names.quote(note.name)} holds several rates. Export one recording.")
    value = float(values[0])
    if meaning == "step":
        return timing.from_step(value * names.SECONDS.get(unit, 1.0))
    return timing.Rate(value * names.HERTZ.get(unit, 1.0)) if 0 < value < math.inf else None


def _notes(
    variable: Variable, variables: Sequence[Variable], meaning: str
) -> Iterator[tuple[int, Variable]]:
    """Those that give `meaning`, by nearness: to `angle`, `angle_rate` is nearer than `rate`."""
    for other in variables:
        own = other.name.removeprefix(f"{variable.name}_")
        around = variable.parent.startswith(other.parent)
        inside = re.fullmatch(re.escape(variable.parent + variable.name) + "[./]", other.parent)
        if not (around or inside) or meaning != (other.meaning or names.meaning(own)):
            continue
        if meaning == "unit":
            usable = other.kind in "US" and other.size == 1
        else:
            usable = other.kind in "fiuUS" and other.size in (1, variable.size)
        if usable and other is not variable:
            yield 2 * len(other.parent) + (own != other.name), other
