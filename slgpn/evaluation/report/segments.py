"""A manifest's rows, given a condition each and cut into segments that share no sample."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import TypeVar

from slgpn.diagnosis.classes import HEALTHY_LABELS, label_key
from slgpn.evaluation.manifest import Entry
from slgpn.evaluation.protocols import STANDARD
from slgpn.evaluation.report.overlap import disjoint
from slgpn.evaluation.usable import Usable, evenly, problem_with, window_points
from slgpn.signals.evidence.analysis import SLOW_RPM, analyse
from slgpn.signals.recording import Recording

SLOW_SEGMENT_S = 60.0
"""A blade or main bearing passes too few balls in less."""
SPEED_RATIO = 1.1
"""Rows without a condition share one while their speeds are within this ratio."""
UNSTATED = "unstated"
MIN_CELL_SEGMENTS, MAX_CELL_SEGMENTS, MAX_SEGMENTS = 6, 60, 4000
"""A cell is one class at one condition."""

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Cut:
    segments: list[Entry]
    """Each is its row's entry with a stretch of the recording, in order of row and of time."""
    unusable: int
    overlapping: int


@dataclass(frozen=True)
class Rows:
    entries: list[Entry]
    rate: float
    window: int
    slow: bool

    @classmethod
    def of(cls, usable: Usable, window: int) -> "Rows":
        speeds = {e.row: analyse(e.recording, locate=False).rpm for e in usable.entries}
        names = _speed_bands(speeds[e.row] for e in usable.entries if not e.condition)
        entries = [
            replace(entry, condition=entry.condition or names.get(speeds[entry.row], UNSTATED))
            for entry in usable.entries
        ]
        known = [speed for speed in speeds.values() if speed]
        return cls(entries, usable.rate, window, bool(known) and median(known) < SLOW_RPM)

    @cached_property
    def healthy(self) -> frozenset[str]:
        """The keys of the labels that raise no alarm."""
        return frozenset(
            label_key(e.label)
            for e in self.entries
            if (label_key(e.label) in HEALTHY_LABELS if e.healthy is None else e.healthy)
        )

    @cached_property
    def cells(self) -> list[list[Entry]]:
        return list(grouped(self.entries, lambda entry: (entry.condition, entry.label)).values())

    def usual_seconds(self) -> float:
        """The protocols' length, halved only as far as a typical cell needs it and gains by it."""
        if self.slow:
            return SLOW_SEGMENT_S
        lengths = [STANDARD.segment_s]
        while self.can_halve(lengths[-1]):
            lengths.append(lengths[-1] / 2)

        def supply(seconds: float) -> float:
            counts = (sum(max(e.recording.duration // seconds, 1) for e in c) for c in self.cells)
            return min(median(counts), MIN_CELL_SEGMENTS)

        return max(lengths, key=supply)

    def can_halve(self, seconds: float) -> bool:
        return not self.slow and seconds * self.rate >= 2 * self.window

    def cut(self, seconds: float) -> Cut:
        """A bounded number of segments from each cell, spread over its rows and over each row."""
        quota = min(max(MAX_SEGMENTS // len(self.cells), 2), MAX_CELL_SEGMENTS)
        pieces, unusable = [], 0
        for cell in self.cells:
            chosen = spread(cell, quota)
            for entry in chosen:
                stretches = self._stretches(entry.recording, seconds, max(quota // len(chosen), 2))
                sound = self.sound(entry, stretches)
                unusable += len(stretches) - len(sound)
                pieces += sound or [entry]
        pieces.sort(key=lambda entry: entry.row)
        kept = disjoint([piece.recording.samples for piece in pieces])
        return Cut([pieces[position] for position in kept], unusable, len(pieces) - len(kept))

    def sample(self, entry: Entry, seconds: float, count: int) -> list[Entry]:
        """At most `count` segments of one row, or all of it if no part can stand alone."""
        return self.sound(entry, self._stretches(entry.recording, seconds, count)) or [entry]

    def sound(self, entry: Entry, stretches: Iterable[Recording]) -> list[Entry]:
        return [replace(entry, recording=each) for each in stretches if self.accepts(each)]

    def accepts(self, recording: Recording) -> bool:
        return problem_with(recording, self.rate, self.window) is None

    def first_window(self, recording: Recording) -> Recording:
        return recording.cut(0, window_points(recording, self.rate, self.window))

    def _stretches(self, recording: Recording, seconds: float, count: int) -> list[Recording]:
        total = len(recording.samples)
        shortest = window_points(recording, self.rate, self.window)
        length = min(max(round(seconds * recording.sample_rate), shortest), total)
        if self.slow:  # The remainder may hold the only stroke.
            length = total // (total // length)
        starts = evenly(total // length, count) * length
        return [recording.cut(start, start + length) for start in starts.tolist()]


def grouped(items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def spread(items: Sequence[T], count: int) -> list[T]:
    """At most `count` of `items`, evenly spread and in order."""
    return [items[position] for position in evenly(len(items), count)]


def _speed_bands(speeds: Iterable[float | None]) -> dict[float | None, str]:
    """A name for each speed. Measured speeds all differ a little, and near ones share it."""
    ordered = sorted({speed for speed in speeds if speed})
    starts: list[int] = []
    for position, speed in enumerate(ordered):
        if not starts or speed > SPEED_RATIO * ordered[starts[-1]]:
            starts.append(position)
    bands = [ordered[start:stop] for start, stop in pairwise([*starts, len(ordered)])]
    return {speed: f"{median(band):.4g} rpm" for band in bands for speed in band}
