"""From distances to the classes' probabilities, with or without purified prototypes."""

import numpy as np

from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.prototypes import Prototype
from slgpn.diagnosis.purification import purify
from slgpn.diagnosis.spread import pairwise
from slgpn.signals.arrays import Doubles, Mask

TAIL = 0.25
"""Distances follow Student's t. At 0 only their ratios count; towards 1 it is SL-GPN's Gaussian."""


class Ranking:
    """Whitened `centres`, and the squared distance that is `expected` from each.

    A class is as likely as its best mode, so neither its size nor its variety gives it an edge.
    """

    def __init__(
        self, layout: Layout, centres: Doubles, expected: Doubles, sharpness: float
    ) -> None:
        self.layout, self.centres, self.expected = layout, centres, expected
        self.sharpness = sharpness
        self._cores = expected * TAIL / (1 - TAIL)
        self._biases = sharpness * TAIL * np.log(expected) + layout.priors[layout.owner]

    def distances(self, whitened: Doubles) -> Doubles:
        """To each mode, (n, modes): to the nearer of its centres if it has two."""
        shape = (len(whitened), -1, len(self.expected))
        return np.asarray(pairwise(whitened, self.centres).reshape(shape).min(axis=1))

    def probabilities(self, distances: Doubles, odds: Doubles | None) -> Doubles:
        """`odds` are those of each query's evidence under each mode."""
        scores = self._biases - self.sharpness * np.log(distances + self._cores)
        if odds is not None:
            scores += np.log(odds)
        scores = np.maximum.reduceat(scores, self.layout.starts, axis=1)
        weights = np.exp(scores - np.maximum.reduce(scores, axis=1, keepdims=True))
        return np.asarray(weights / np.add.reduce(weights, axis=1, keepdims=True))


def purified(ranking: Ranking, unlabelled: Doubles, steady: Doubles, elsewhere: Mask) -> Ranking:
    """Move each class's nearest mode towards the whitened `unlabelled` recordings (ISSPN).

    A mode that was enrolled `elsewhere` in speed gives way to its purified self, which may then be
    as narrow as `steady`. Any other stays beside it.
    """
    layout, expected = ranking.layout, ranking.expected
    pull = np.sum(1 / (ranking.distances(unlabelled) + expected), axis=0)
    moved = np.lexsort((-pull, layout.owner))[layout.starts]
    # Labels from another speed count for little against recordings at this one.
    weights = (layout.modes.size * steady / expected)[moved]
    start = ranking.centres[moved]
    precision = np.full_like(start, ranking.sharpness / expected[moved].mean())
    centres = ranking.centres.copy()
    centres[moved] = purify(Prototype(start, precision), weights, unlabelled).centre

    distances = pairwise(unlabelled, centres[moved])
    members = distances == distances.min(axis=1, keepdims=True)
    total = weights * expected[moved] + np.sum(distances * members, axis=0)
    narrowed = expected.copy()
    narrowed[moved] = np.clip(
        total / (weights + members.sum(axis=0)), steady[moved], expected[moved]
    )
    kept = np.where(elsewhere[:, None], centres, ranking.centres)
    return Ranking(layout, np.concatenate([centres, kept]), narrowed, ranking.sharpness)
