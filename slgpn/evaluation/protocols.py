"""Protocols that measure a model on a machine it has never seen, through a `Catalog`.

Each enrols the first segments of every class at one condition in an empty catalog, and asks about
later ones. Every condition takes a turn. No query overlaps an enrolled segment.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self, TypeAlias, TypeVar

import numpy as np

from slgpn.diagnosis.answer import Diagnosis
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import Sample
from slgpn.errors import InvalidInput
from slgpn.evaluation.manifest import Entry
from slgpn.evaluation.metrics import Filing, Outcome
from slgpn.signals.recording import Recording

WINDOW_POINTS = 1024
WRONG_SHARE = 0.3

Cells: TypeAlias = dict[str, dict[str, list[Recording]]]
"""Segments by condition, then by label."""


class Split(NamedTuple):
    support: Cells
    queries: Cells


Data: TypeAlias = Sequence[Entry] | Split
"""Entries to be cut by a `Setup`, or segments that are cut already."""


class Answer(Protocol):
    @property
    def status(self) -> str: ...
    @property
    def nearest_class(self) -> str | None: ...
    @property
    def confidence(self) -> float: ...


class Subject(Protocol):
    """What is measured: a `Catalog` or the `Baseline`."""

    @property
    def suspects(self) -> Mapping[str, object]: ...
    def embed(self, recordings: Sequence[Recording]) -> tuple[float, list[Sample]]: ...
    def with_samples(self, label: str, samples: Iterable[Sample], rate: float) -> Self: ...
    def diagnose_batch(self, recordings: Sequence[Recording]) -> Sequence[Answer]: ...


SubjectT = TypeVar("SubjectT", bound=Subject)


@dataclass(frozen=True)
class Setup:
    """How the recordings are cut, and what is told about them."""

    segment_s: float = 0.5
    shots: int = 5
    queries: int = 5
    enrol_windows: bool = False
    """Enrol only the first 1,024 points of each segment."""
    ask_windows: bool = False
    motion: bool = True
    """Pass on the speed and the bearing, where the manifest has them."""
    enrol_snr_db: float | None = None
    """Add white noise to what is enrolled."""
    ask_snr_db: float | None = None
    seed: int = 0
    rpm_error: float = 0.0
    """Each segment's stated speed is off by up to this share."""


STANDARD = Setup()
WRONG_LABELS = Setup(segment_s=0.25, shots=10, queries=10)


def working_rate(entries: Sequence[Entry]) -> float:
    """The rate to give the empty catalog: the lowest."""
    return min(entry.recording.sample_rate for entry in entries)


def same_speed(entries: Data, empty: Subject, setup: Setup = STANDARD) -> list[Outcome]:
    support, queries = split(entries, setup)
    return [
        outcome
        for at, catalog in _enrolled(support, empty)
        for outcome in ask(catalog, queries[at], at, at)
    ]


def other_speed(entries: Data, empty: Subject, setup: Setup = STANDARD) -> list[Outcome]:
    support, queries = split(entries, setup)
    return [
        outcome
        for at, catalog in _enrolled(support, empty)
        for condition, shared in _elsewhere(queries, at)
        for outcome in ask(catalog, shared, condition, at)
    ]


def unknown_class(
    entries: Data, empty: Subject, setup: Setup = STANDARD, *, elsewhere: bool = False
) -> list[Outcome]:
    """Each class in turn is left out, then asked about: `elsewhere`, at the other conditions."""
    support, queries = split(entries, setup)
    outcomes = []
    for at, classes in support.items():
        rate, samples = _embedded(classes, empty)
        asked = list(_elsewhere(queries, at)) if elsewhere else [(at, queries[at])]
        for left_out in classes:
            catalog = _with({k: v for k, v in samples.items() if k != left_out}, rate, empty)
            for condition, cell in asked:
                outcomes += ask(catalog, {left_out: cell.get(left_out, [])}, condition, at)
    return outcomes


def wrong_labels(
    entries: Data, empty: Subject, setup: Setup = WRONG_LABELS
) -> tuple[list[Outcome], list[Filing]]:
    """Three in ten samples of each class are filed under another, and all arrive in any order."""
    support, queries = split(entries, setup)
    rng = np.random.default_rng(setup.seed)
    outcomes, filings = [], []
    for at, classes in support.items():
        rate, samples = _embedded(classes, empty)
        filed = []
        for label, members in samples.items():
            others = [other for other in samples if other != label]
            wrong = rng.permutation(len(members)) < round(WRONG_SHARE * len(members))
            for sample, is_wrong in zip(members, wrong, strict=True):
                filed.append(
                    (sample, label, others[rng.integers(len(others))] if is_wrong else label)
                )
        catalog = empty
        for position in rng.permutation(len(filed)):
            sample, _, filed_as = filed[position]
            catalog = catalog.with_samples(filed_as, [sample], rate)
        outcomes += ask(catalog, queries[at], at, at)
        filings += [Filing(label, name, s.id in catalog.suspects) for s, label, name in filed]
    return outcomes, filings


def refined(entries: Data, empty: Catalog, setup: Setup = STANDARD) -> list[Outcome]:
    """As `other_speed`, after `refine` with the first segments at the speed that is asked about."""
    support, queries = split(entries, setup)
    outcomes = []
    for at, catalog in _enrolled(support, empty):
        for condition, shared in _elsewhere(queries, at):
            stream = [segment for label in shared for segment in support[condition][label]]
            outcomes += ask(catalog.refine(stream), shared, condition, at)
    return outcomes


def split(entries: Data, setup: Setup) -> Split:
    """What to enrol and what to ask. A class takes part at a condition if it has some of both."""
    if isinstance(entries, Split):
        return entries
    rate, rng = working_rate(entries), np.random.default_rng(setup.seed)
    cells: Cells = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        recording = entry.recording
        condition = entry.condition or (f"{recording.rpm:g} rpm" if recording.rpm else "all")
        length = max(round(setup.segment_s * recording.sample_rate), _window(recording, rate))
        cell = cells[condition][entry.label]
        count = min(len(recording.samples) // length, setup.shots + setup.queries - len(cell))
        cell += [recording.cut(n * length, (n + 1) * length) for n in range(count)]

    def shaped(segment: Recording, windows: bool, snr_db: float | None) -> Recording:
        if windows:
            segment = segment.cut(0, _window(segment, rate))
        if snr_db is not None:
            level = segment.samples.std() * 10 ** (-snr_db / 20)
            segment = replace(
                segment, samples=rng.normal(segment.samples, level).astype(np.float32)
            )
        if setup.rpm_error and segment.rpm:
            segment = replace(segment, rpm=segment.rpm * (1 + setup.rpm_error * rng.uniform(-1, 1)))
        return segment if setup.motion else Recording(segment.samples, segment.sample_rate)

    support: Cells = {}
    queries: Cells = {}
    for condition, classes in cells.items():
        usable = {label: cell for label, cell in classes.items() if len(cell) > setup.shots}
        if len(usable) < 2:
            continue
        support[condition] = {
            label: [shaped(s, setup.enrol_windows, setup.enrol_snr_db) for s in cell[: setup.shots]]
            for label, cell in usable.items()
        }
        queries[condition] = {
            label: [shaped(s, setup.ask_windows, setup.ask_snr_db) for s in cell[setup.shots :]]
            for label, cell in usable.items()
        }
    if not support:
        raise InvalidInput(
            f"This protocol needs two classes at one condition, each with {setup.shots + 1} "
            f"segments of {setup.segment_s:g} s."
        )
    return Split(support, queries)


def _window(recording: Recording, rate: float) -> int:
    return math.ceil(WINDOW_POINTS * recording.sample_rate / rate)


def _embedded(
    classes: Mapping[str, list[Recording]], empty: Subject
) -> tuple[float, dict[str, list[Sample]]]:
    rate, samples = empty.embed([segment for cell in classes.values() for segment in cell])
    stream = iter(samples)
    return rate, {label: [next(stream) for _ in cell] for label, cell in classes.items()}


def _with(samples: Mapping[str, list[Sample]], rate: float, catalog: SubjectT) -> SubjectT:
    for label, members in samples.items():
        catalog = catalog.with_samples(label, members, rate)
    return catalog


def _enrolled(support: Cells, empty: SubjectT) -> Iterator[tuple[str, SubjectT]]:
    for at, classes in support.items():
        rate, samples = _embedded(classes, empty)
        yield at, _with(samples, rate, empty)


def _elsewhere(queries: Cells, at: str) -> Iterator[tuple[str, dict[str, list[Recording]]]]:
    """The other conditions' queries, of the classes that are enrolled `at` this one."""
    for condition, classes in queries.items():
        shared = {label: cell for label, cell in classes.items() if label in queries[at]}
        if condition != at and shared:
            yield condition, shared


def ask(
    catalog: Subject, classes: Mapping[str, list[Recording]], condition: str, at: str
) -> list[Outcome]:
    asked = [(label, segment) for label, cell in classes.items() for segment in cell]
    answers = catalog.diagnose_batch([segment for _, segment in asked]) if asked else []
    return [
        Outcome(
            label,
            condition,
            at,
            a.nearest_class,
            a.status == "classified",
            a.confidence,
            a if isinstance(a, Diagnosis) else None,
        )
        for (label, _), a in zip(asked, answers, strict=True)
    ]
