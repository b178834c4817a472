"""Sorting unknown samples into what would be classes."""

from collections.abc import Sequence

import numpy as np

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import FaultClass, Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.signals.arrays import Floats

MAX_TRIALS = 16
MAX_ROUNDS = 3
GAP = 1.5
"""Clumps part where they lie this many times further apart than a typical sample's neighbour."""
GAP_GROWTH = 1 / 6
"""Neighbours come ever closer as a group grows, so its gap is at least this power of its size."""


def group_by_likeness(catalog: Catalog, samples: Sequence[Sample]) -> list[list[int]]:
    """Positions in `samples`: the largest group first, and in each the most typical first.

    Likeness is the catalog's own. One sample is enrolled on trial, those that are then classified
    with it join it, and the trial is repeated with them. A class on trial has no rival among the
    other faults and takes in too much, so its group is then cut at its gaps: one fault in two
    groups costs a click, while two faults in one group cost a wrong label. Neither step depends on
    the model's scale. Samples that are left after MAX_TRIALS groups stand alone.
    """
    if not samples:
        return []
    rows = Embeddings.join([sample.embeddings[:1] for sample in samples])
    distances = np.array([np.linalg.norm(rows.vectors - row, axis=1) for row in rows.vectors])
    left, groups = list(range(len(samples))), list[list[int]]()
    for _ in range(MAX_TRIALS):
        if len(left) < 2:
            break
        # The sample with the closest neighbour is the likeliest to have a group.
        group = [left[np.sort(distances[np.ix_(left, left)])[:, 1].argmin()]]
        left.remove(group[0])
        for _ in range(MAX_ROUNDS):
            joining = _recognised(catalog, [samples[member] for member in group], rows, left)
            group, left = group + joining, [other for other in left if other not in joining]
            if not joining or not left:
                break
        groups += [[group[at] for at in part] for part in _clumps(distances[np.ix_(group, group)])]
    return sorted([*groups, *([alone] for alone in left)], key=len, reverse=True)


def _clumps(distances: Floats) -> list[list[int]]:
    """Cut by average linkage. In each clump, the one nearest to all the others comes first."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(distances) == 1:
        return [[0]]
    tree = linkage(distances[np.triu_indices_from(distances, 1)], "average")
    gap = max(GAP, len(distances) ** GAP_GROWTH)
    numbers = fcluster(tree, gap * float(np.median(np.sort(distances)[:, 1])), "distance")
    clumps = (np.flatnonzero(numbers == number) for number in np.unique(numbers))
    return [own[distances[np.ix_(own, own)].sum(axis=1).argsort()].tolist() for own in clumps]


def _recognised(
    catalog: Catalog, members: Sequence[Sample], rows: Embeddings, candidates: list[int]
) -> list[int]:
    confirmed = tuple(Sample(member.id, member.embeddings, confirmed=True) for member in members)
    trial = catalog.with_class(FaultClass("", catalog.last_code + 1, False, confirmed))
    assert trial.classifier is not None
    verdicts = trial.classifier.classify(rows[np.array(candidates)])
    return [
        candidate
        for candidate, nearest, reason in zip(
            candidates, verdicts.nearest, verdicts.reasons, strict=True
        )
        if reason is None and nearest == len(catalog.classes)
    ]
