"""Which rows of a manifest a catalog would accept, each recording once."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from slgpn.evaluation.manifest import Entry
from slgpn.signals.arrays import Indices
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.finding import Finding
from slgpn.signals.quality import inspect
from slgpn.signals.recording import Recording

TWO_LABELS = Finding(
    "two_labels", "The same recording stands under another label. Keep the row with the right one."
)


@dataclass(frozen=True)
class RowFinding:
    row: int
    path: str
    label: str
    finding: Finding

    @classmethod
    def of(cls, entry: Entry, finding: Finding) -> "RowFinding":
        return cls(entry.row, entry.path, entry.label, finding)


@dataclass(frozen=True)
class Usable:
    entries: list[Entry]
    rate: float
    """The lowest among them, in Hz."""
    left_out: list[RowFinding]


def usable_rows(entries: Iterable[Entry], *, window: int) -> Usable:
    """`window` is the fewest points that the model takes."""
    left_out: list[RowFinding] = []

    def accepted(candidates: Iterable[Entry], rate: float | None) -> Iterator[Entry]:
        for entry in candidates:
            recording = entry.recording
            if problem := problem_with(recording, rate or recording.sample_rate, window):
                left_out.append(RowFinding.of(entry, problem))
            else:
                yield entry

    # A broken recording must not set the rate for the others.
    sound = list(_distinct(accepted(entries, None), left_out))
    rates = {entry.recording.sample_rate for entry in sound}
    rate = min(rates, default=0.0)
    if len(rates) > 1:
        sound = list(accepted(sound, rate))
    return Usable(sound, rate, sorted(left_out, key=lambda each: each.row))


def problem_with(recording: Recording, rate: float, min_points: int) -> Finding | None:
    """Why a catalog at `rate` would refuse `recording`, if it would."""
    signals, own_rate = recording.samples[None], recording.sample_rate
    traced = [0] if recording.has_trace else []
    seen = inspect(signals, own_rate, target_rate=rate, min_points=min_points, traced=traced)
    return seen.faults[0] or analyse(recording, locate=False).insufficient


def window_points(recording: Recording, rate: float, window: int) -> int:
    """How many of the recording's points make one window at `rate`."""
    return math.ceil(window * recording.sample_rate / rate)


def evenly(total: int, count: int) -> Indices:
    """At most `count` distinct positions, evenly spread over `range(total)`."""
    count = min(total, count)
    return (2 * np.arange(count) + 1) * total // max(2 * count, 1)


def _distinct(entries: Iterable[Entry], left_out: list[RowFinding]) -> Iterator[Entry]:
    """A recording that stood on both sides of a split would be tested on itself."""
    copies: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        copies[entry.recording.fingerprint].append(entry)
    for first, *others in copies.values():
        if any(other.label != first.label for other in others):
            left_out += [RowFinding.of(entry, TWO_LABELS) for entry in (first, *others)]
        else:
            repeat = Finding("repeated", f"It repeats row {first.row}.")
            left_out += [RowFinding.of(entry, repeat) for entry in others]
            yield first
