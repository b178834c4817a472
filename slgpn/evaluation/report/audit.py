"""Every row against the others: the labels to doubt, and a map of what the model sees."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import Sample, label_key
from slgpn.diagnosis.sifting import Suspicion
from slgpn.evaluation.manifest import Entry
from slgpn.evaluation.projection import project
from slgpn.evaluation.report.bench import Bench
from slgpn.evaluation.report.results import Point
from slgpn.evaluation.report.segments import grouped, spread
from slgpn.evaluation.usable import RowFinding
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.finding import Finding

CLASS_SEGMENTS, MAX_ROW_SEGMENTS = 12, 3
"""A class with few rows gives several segments of each, so that its spread shows."""
FOLDS, MAX_HELD_ROWS = 5, 40
"""Only the rows of classes up to this size are held out, which takes a diagnosis each."""
MAX_POINTS = 600


class Seen(NamedTuple):
    segment: Entry
    sample: Sample


class Audit:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._classes: dict[str, list[Seen]] = {}
        ids: set[str] = set()
        for label, members in grouped(bench.rows.entries, lambda entry: entry.label).items():
            count = min(max(CLASS_SEGMENTS // len(members), 1), MAX_ROW_SEGMENTS)
            segments = [s for row in members for s in bench.rows.sample(row, bench.seconds, count)]
            samples = bench.empty.embed([segment.recording for segment in segments])[1]
            # Two rows may share a stretch, and a catalog takes it under one label only.
            self._classes[label] = [
                seen for seen in map(Seen, segments, samples) if seen.sample.id not in ids
            ]
            ids.update(sample.id for sample in samples)
        everything = (seen for members in self._classes.values() for seen in members)
        self._rows = grouped(everything, lambda seen: seen.segment.row)

    def doubted(self) -> list[RowFinding]:
        """The rows that a catalog of all rows suspects, or that one of the others calls otherwise.

        The first misses a row that is alone at its speed, which passes for a mode of its class.
        """
        suspects = self._catalog(without=()).suspects
        found: dict[int, Suspicion] = {}
        for row, members in self._rows.items():
            doubts = [suspects[seen.sample.id] for seen in members if seen.sample.id in suspects]
            if 2 * len(doubts) > len(members):
                found[row] = doubts[0]
        classes = [list(grouped(m, lambda seen: seen.segment.row)) for m in self._classes.values()]
        small = [rows for rows in classes if len(rows) <= MAX_HELD_ROWS]
        folds = [{row for rows in small for row in rows[n::FOLDS]} for n in range(FOLDS)]
        candidates = {row for fold in folds for row, _ in self._called_otherwise(fold, found)}
        # A wrong row draws rightly labelled ones to its class, so they are asked again without it.
        found |= dict(self._called_otherwise(candidates, found))
        return [
            RowFinding.of(entry, doubt.reason)
            for entry in self._bench.rows.entries
            if (doubt := found.get(entry.row)) and not self._is_faint_fault(entry, doubt)
        ]

    def _is_faint_fault(self, entry: Entry, doubt: Suspicion) -> bool:
        """It sounds like a healthy class, but its envelope shows that it is not."""
        if label_key(doubt.fits or "") not in self._bench.rows.healthy:
            return False
        segments = self._bench.rows.sample(entry, self._bench.evidence_seconds, MAX_ROW_SEGMENTS)
        evidence = (analyse(segment.recording).evidence for segment in segments)
        return any(each is not None and each.shows_fault for each in evidence)

    def points(self, wanted: Collection[int]) -> list[Point]:
        """A share of each class, and of the `wanted` rows in it."""
        count, drawn = max(MAX_POINTS // len(self._classes), 1), []
        for members in self._classes.values():
            first = spread([seen for seen in members if seen.segment.row in wanted], count)
            rest = [seen for seen in members if seen.segment.row not in wanted]
            drawn += spread(rest, count - len(first)) + first
        plain = self._bench.baseline.embed([seen.segment.recording for seen in drawn])[1]
        places = zip(drawn, _places([seen.sample for seen in drawn]), _places(plain), strict=True)
        return [Point(seen.segment.row, seen.segment.label, *both) for seen, *both in places]

    def _called_otherwise(
        self, rows: Collection[int], ignored: Collection[int]
    ) -> Iterator[tuple[int, Suspicion]]:
        """Those of `rows` that a catalog without them takes for another class than their own."""
        catalog = self._catalog(without={*rows, *ignored})
        for row in rows:
            segments = [seen.segment for seen in self._rows[row]]
            if row in ignored or not catalog.find(label := segments[0].label):
                continue
            answers = catalog.diagnose_batch([segment.recording for segment in segments])
            [(named, count)] = Counter(answer.fault_class for answer in answers).most_common(1)
            if named not in (None, label) and 2 * count > len(segments):
                message = f"A catalog of the other rows calls it {named!r}. Check its label."
                yield row, Suspicion(named, Finding("called_another_class", message))

    def _catalog(self, without: Collection[int]) -> Catalog:
        catalog = self._bench.empty
        for label, members in self._classes.items():
            samples = [seen.sample for seen in members if seen.segment.row not in without]
            catalog = catalog.with_samples(label, samples, self._bench.rows.rate)
        return catalog


def _places(samples: Sequence[Sample]) -> list[tuple[float, float]]:
    flat = project(np.concatenate([sample.embeddings[:1].vectors for sample in samples]))
    return [(round(x, 4), round(y, 4)) for x, y in flat.tolist()]
