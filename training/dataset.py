"""Which rows of a manifest can be trained on, and how they are split."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from slgpn.errors import InvalidInput
from slgpn.evaluation.manifest import Entry
from slgpn.signals.arrays import Floats
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.finding import Finding
from slgpn.signals.quality import inspect
from slgpn.signals.recording import Recording
from slgpn.signals.resampling import resample
from slgpn.training.episodes import evenly, standardise

# Of five equal parts, the first three train, the fourth validates and the last tests.
PARTS = 5
LONG_WINDOWS = 20
MAX_NAMED = 10


@dataclass(frozen=True)
class Split:
    """One class's recordings, or stretches of them. No two of the first three overlap."""

    train: list[Entry]
    validation: list[Entry]
    test: list[Entry]
    whole: list[Entry]
    """The rows that were held out whole. They join their class once the model is scored."""


@dataclass(frozen=True)
class Dataset:
    rate: float
    window: int
    classes: dict[str, Split]
    notes: list[str]
    """The rows and classes that were left out or held nothing out, each with the reason."""

    def segments(self, entries: Sequence[Entry], *, windows: int, count: int) -> list[Entry]:
        """At most `count` segments that never overlap, evenly spread over `entries`.

        Each is at least `windows` long, unless its whole recording is shorter.
        """
        spans = []
        for entry in entries:
            total = len(entry.recording.samples)
            length = min(windows * _window_points(entry.recording, self.rate, self.window), total)
            spans += [
                (entry, start, start + length) for start in range(0, total - length + 1, length)
            ]
        return [_cut(*spans[position]) for position in evenly(len(spans), count)]


def prepare(entries: Sequence[Entry], *, window: int) -> Dataset:
    """Split the usable `entries` by class, at the lowest rate among them."""
    notes: list[str] = []

    def usable(rows: Sequence[Entry], rate: float | None) -> Iterator[Entry]:
        for entry in rows:
            recording = entry.recording
            problem = problem_with(recording, rate or recording.sample_rate, window)
            if not problem and rate and recording.has_motion:
                problem = analyse(recording).insufficient
            if problem:
                notes.append(f"{name(entry)} is left out ({problem.code}). {problem.message}")
            else:
                yield entry

    # A broken recording must not set the rate for the others.
    sound = list(usable(list(_distinct(entries, notes)), None))
    rate = min((entry.recording.sample_rate for entry in sound), default=0.0)
    rows: dict[str, list[Entry]] = {entry.label: [] for entry in entries}
    for entry in usable(sound, rate):
        rows[entry.label].append(entry)
    classes = {label: _split(members, rate, window) for label, members in rows.items() if members}
    for label in rows:
        if label not in classes:
            notes.append(f"The class {label!r} is left out: it has no usable recording.")
        elif not classes[label].test:
            notes.append(
                f"The class {label!r} is too small to hold test data out, so the accuracy says "
                f"nothing of it. Give it three recordings, or one of {PARTS * window / rate:.3g} s."
            )
    if len(classes) < 2:
        problem = f"Training needs two classes with usable recordings, and found {len(classes)}."
        raise InvalidInput("\n".join([problem, *notes[:MAX_NAMED]]), field="label")
    return Dataset(rate, window, classes, notes)


def name(entry: Entry) -> str:
    return f"Row {entry.row} ({entry.path!r})"


def problem_with(recording: Recording, rate: float, min_points: int) -> Finding | None:
    """Why the signal cannot give `min_points` sound points at `rate`, if it cannot."""
    signals = recording.samples[None]
    return inspect(signals, recording.sample_rate, target_rate=rate, min_points=min_points).faults[
        0
    ]


def signal_at(recording: Recording, rate: float) -> Floats:
    """Standardised, and brought to `rate`."""
    signal: Floats = resample(standardise(recording.samples[None]), recording.sample_rate, rate)[0]
    return signal


def _distinct(entries: Sequence[Entry], notes: list[str]) -> Iterator[Entry]:
    """A recording that stood on both sides of the split would be tested on itself."""
    copies: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        copies[entry.recording.fingerprint].append(entry)
    for first, *others in copies.values():
        if any(other.label != first.label for other in others):
            notes.extend(
                f"{name(entry)} is left out: the same recording stands under another label. "
                "Keep the row with the right one."
                for entry in (first, *others)
            )
        else:
            notes.extend(
                f"{name(entry)} is left out: it repeats row {first.row}." for entry in others
            )
            yield first


def _split(entries: Sequence[Entry], rate: float, window: int) -> Split:
    """Long recordings are split in time. Short ones stay whole, and are dealt out in turn."""
    train, validation, test, short = [], [], [], []
    shortest = LONG_WINDOWS if len(entries) >= PARTS else PARTS
    for entry in entries:
        total = len(entry.recording.samples)
        if total < shortest * _window_points(entry.recording, rate, window):
            short.append(entry)
            continue
        part = total // PARTS
        train.append(_cut(entry, 0, total - 2 * part))
        validation.append(_cut(entry, total - 2 * part, total - part))
        test.append(_cut(entry, total - part, total))
    # Dealing in turn keeps every speed and load in training, however the rows are sorted.
    turns = (train, train, test, validation, train)
    whole = []
    for position, entry in enumerate(short):
        side = turns[position % PARTS]
        side.append(entry)
        if side is not train:
            whole.append(entry)
    return Split(train, validation, test, whole)


def _window_points(recording: Recording, rate: float, window: int) -> int:
    """How many of the recording's points make one window at `rate`."""
    return math.ceil(window * recording.sample_rate / rate)


def _cut(entry: Entry, start: int, stop: int) -> Entry:
    return replace(entry, recording=entry.recording.cut(start, stop))
