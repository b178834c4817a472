"""Every row in one catalog: the labels that it doubts, and a map of what it sees."""

from collections.abc import Sequence

import numpy as np

from slgpn.diagnosis.classes import Sample
from slgpn.evaluation.projection import project
from slgpn.evaluation.report.results import Point
from slgpn.evaluation.report.segments import grouped, spread
from slgpn.evaluation.report.trials import Bench
from slgpn.evaluation.usable import RowFinding

CLASS_SEGMENTS, MAX_ROW_SEGMENTS = 12, 3
"""A class with few rows gives several segments of each, so that its spread shows."""
MAX_POINTS = 600


def audit(bench: Bench) -> tuple[list[RowFinding], list[Point]]:
    """A row's label is doubted where most of its segments are suspect."""
    rows, catalog, drawn = bench.rows, bench.empty, []
    classes = grouped(rows.entries, lambda entry: entry.label)
    samples: dict[int, list[Sample]] = {}
    for label, members in classes.items():
        count = min(max(CLASS_SEGMENTS // len(members), 1), MAX_ROW_SEGMENTS)
        segments = [each for entry in members for each in rows.sample(entry, bench.seconds, count)]
        embedded = catalog.embed([segment.recording for segment in segments])[1]
        # Two rows may share a stretch, and a catalog takes it under one label only.
        pairs = [p for p in zip(segments, embedded, strict=True) if not catalog.class_of(p[1].id)]
        catalog = catalog.with_samples(label, [sample for _, sample in pairs], rows.rate)
        for segment, sample in pairs:
            samples.setdefault(segment.row, []).append(sample)
        drawn += spread(pairs, max(MAX_POINTS // len(classes), 1))
    doubted, suspects = [], catalog.suspects
    for entry in rows.entries:
        own = samples.get(entry.row, [])
        doubts = [suspects[sample.id] for sample in own if sample.id in suspects]
        if 2 * len(doubts) > len(own):
            doubted.append(RowFinding.of(entry, doubts[0].reason))
    plain = bench.baseline.embed([segment.recording for segment, _ in drawn])[1]
    places = zip(drawn, _places([sample for _, sample in drawn]), _places(plain), strict=True)
    return doubted, [Point(segment.row, segment.label, *pair) for (segment, _), *pair in places]


def _places(samples: Sequence[Sample]) -> list[tuple[float, float]]:
    flat = project(np.concatenate([sample.embeddings[:1].vectors for sample in samples]))
    return [(round(x, 4), round(y, 4)) for x, y in flat.tolist()]
