"""Which rows of a manifest can be trained on, and how they are split."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, pairwise

from slgpn.errors import InvalidInput
from slgpn.evaluation.manifest import Entry
from slgpn.evaluation.usable import RowFinding, evenly, problem_with, usable_rows, window_points
from slgpn.signals.arrays import Floats
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.recording import Recording
from slgpn.signals.resampling import resample
from slgpn.training.episodes import standardise

PARTS = 5
"""Of five equal parts, three train, one validates and one tests."""
LONG_WINDOWS = 20
MAX_NAMED = 10


@dataclass(frozen=True)
class Split:
    """One class's recordings, or stretches of them. No two overlap."""

    train: list[Entry]
    validation: list[Entry]
    test: list[Entry]

    @property
    def enrolled(self) -> list[Entry]:
        """One entry a row: its training stretch, or all of it if it was held out whole."""
        later = (*self.validation, *self.test)
        return list({entry.row: entry for entry in (*later, *self.train)}.values())

    def without(self, rows: Container[int]) -> "Split":
        sides = (self.train, self.validation, self.test)
        return Split(*([entry for entry in side if entry.row not in rows] for side in sides))


@dataclass(frozen=True)
class Dataset:
    rate: float
    window: int
    classes: dict[str, Split]
    warnings: list[str]
    """The rows and classes that were left out or hold nothing out, each with the reason."""

    def signals(self, entries: Sequence[Entry]) -> list[Floats]:
        """What episodes are drawn from: `entries` at the data set's rate, without standstill."""
        signals = []
        for recording in (entry.recording for entry in entries):
            if problem_with(recording, self.rate, self.window):
                continue
            whole, scale = signal_at(recording, self.rate), self.rate / recording.sample_rate
            moving = analyse(recording, locate=False).moving
            spans = [] if moving is None else (moving * scale).astype(int).tolist()
            stretches = [whole[start:stop] for start, stop in spans if stop - start >= self.window]
            signals += stretches or [whole]
        return signals

    def segments(self, entries: Sequence[Entry], *, windows: int, count: int) -> list[Recording]:
        """At most `count` usable segments that never overlap, shared evenly among `entries`."""
        chosen = [entries[position].recording for position in evenly(len(entries), count)]
        return [
            segment
            for recording in chosen
            for segment in self._segments(recording, windows, count // len(chosen))
        ]

    def _segments(self, recording: Recording, windows: int, count: int) -> list[Recording]:
        """Each is `windows` long, or longer where a slow shaft needs that to move enough."""
        total = len(recording.samples)
        length = min(windows * window_points(recording, self.rate, self.window), total)
        starts = evenly(total // length, count) * length
        cuts = [recording.cut(start, start + length) for start in starts]
        usable = [cut for cut in cuts if not problem_with(cut, self.rate, self.window)]
        if length == total or 2 * len(usable) >= len(cuts):
            return usable
        return self._segments(recording, 2 * windows, count)


def prepare(entries: Sequence[Entry], *, window: int) -> Dataset:
    """Split the usable `entries` by class, at the lowest rate among them."""
    usable = usable_rows(entries, window=window)
    rate = usable.rate
    warnings = [
        f"{name(row)} is left out ({row.finding.code}). {row.finding.message}"
        for row in usable.left_out
    ]
    if any(entry.recording.sample_rate != rate for entry in usable.entries):
        warnings.append(f"The rates differ, so the model works at the lowest: {rate:g} Hz.")
    rows: dict[str, list[Entry]] = {entry.label: [] for entry in entries}
    for entry in usable.entries:
        rows[entry.label].append(entry)
    classes = {label: _split(members, rate, window) for label, members in rows.items() if members}
    for label in rows:
        if label not in classes:
            warnings.append(f"The class {label!r} is left out: it has no usable recording.")
        elif not classes[label].test:
            warnings.append(
                f"The class {label!r} is trained on but too small to test. Give it three "
                "recordings, or longer ones."
            )
    if len(classes) < 2:
        problem = f"Training needs two classes with usable recordings, and found {len(classes)}."
        raise InvalidInput("\n".join([problem, *warnings[:MAX_NAMED]]), field="label")
    return Dataset(rate, window, classes, warnings)


def name(entry: Entry | RowFinding) -> str:
    return f"Row {entry.row} ({entry.path!r})"


def signal_at(recording: Recording, rate: float) -> Floats:
    """Standardised, and brought to `rate`."""
    signal: Floats = resample(standardise(recording.samples[None]), recording.sample_rate, rate)[0]
    return signal


def _split(entries: Sequence[Entry], rate: float, window: int) -> Split:
    """Long recordings are split in time. Short ones stay whole, and are dealt out in turn."""
    split, short = Split([], [], []), []
    long_enough = LONG_WINDOWS if len(entries) >= PARTS else PARTS
    for entry in entries:
        recording, total = entry.recording, len(entry.recording.samples)
        if total >= long_enough * window_points(recording, rate, window):
            edges = (0, total - 2 * (total // PARTS), total - total // PARTS, total)
            train, validation, test = (recording.cut(*span) for span in pairwise(edges))
            if not problem_with(train, rate, window):
                split.train.append(replace(entry, recording=train))
                split.validation.append(replace(entry, recording=validation))
                split.test.append(replace(entry, recording=test))
                continue
        short.append(entry)
    # Dealing in turn keeps every speed and load in training, however the rows are sorted.
    turns = cycle((split.train, split.train, split.test, split.validation, split.train))
    for entry, side in zip(short, turns, strict=False):
        side.append(entry)
    return split
