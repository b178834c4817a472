"""Sorting unknown samples into what would be classes."""

from collections.abc import Sequence

import numpy as np

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import FaultClass, Sample
from slgpn.diagnosis.embeddings import Embeddings

MAX_TRIALS = 16
MAX_ROUNDS = 3


def group_by_likeness(catalog: Catalog, samples: Sequence[Sample]) -> list[list[int]]:
    """Positions in `samples`: the largest group first, and in each the most typical first.

    Likeness is the catalog's own. One sample is enrolled on trial, those that are then classified
    with it join it, and the trial is repeated with them. No distance has to be chosen, so this
    holds under any model. Samples that are left after MAX_TRIALS groups stand alone.
    """
    if not samples:
        return []
    rows = Embeddings.join([sample.embeddings[:1] for sample in samples])
    distances = np.array([np.linalg.norm(rows.vectors - row, axis=1) for row in rows.vectors])
    left, groups = list(range(len(samples))), list[list[int]]()
    while len(left) > 1 and len(groups) < MAX_TRIALS:
        # The sample with the closest neighbour is the likeliest to have a group.
        group = [left[np.sort(distances[np.ix_(left, left)])[:, 1].argmin()]]
        left.remove(group[0])
        for _ in range(MAX_ROUNDS):
            joining = _recognised(catalog, [samples[member] for member in group], rows, left)
            group, left = group + joining, [other for other in left if other not in joining]
            if not joining or not left:
                break
        typical = distances[np.ix_(group, group)].sum(axis=1).argsort(kind="stable")
        groups.append([group[position] for position in typical])
    return sorted([*groups, *([alone] for alone in left)], key=len, reverse=True)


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
