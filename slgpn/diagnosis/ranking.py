"""From distances to the classes' probabilities, with or without purified prototypes."""

import numpy as np

from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.prototypes import Prototype
from slgpn.diagnosis.purification import purify
from slgpn.diagnosis.spread import pairwise
from slgpn.signals.arrays import Doubles, Mask

TAIL = 0.4
"""Distances follow Student's t. At 0 only their ratios count; towards 1 it is SL-GPN's Gaussian."""
MIN_MEMBERS = 3
"""Fewer unlabelled recordings than this move no class."""
PURIFIED_REACH = 3.0
"""A purified centre draws the queries within this multiple of the steady squared distance."""


class Ranking:
    """Judges by the squared distance that is `expected` from each mode.

    A class is as likely as its best mode, so neither its size nor its variety gives it an edge.
    """

    def __init__(self, layout: Layout, expected: Doubles, sharpness: float) -> None:
        self.layout, self.expected, self.sharpness = layout, expected, sharpness
        self._cores = expected * TAIL / (1 - TAIL)
        self._biases = sharpness * TAIL * np.log(expected) + layout.priors[layout.owner]

    def probabilities(self, distances: Doubles, odds: Doubles | None) -> Doubles:
        """From (n, modes) to (n, classes). `odds` are those of each query's evidence."""
        scores = self._biases - self.sharpness * np.log(distances + self._cores)
        if odds is not None:
            scores += np.log(odds)
        scores = np.maximum.reduceat(scores, self.layout.starts, axis=1)
        weights = np.exp(scores - np.maximum.reduce(scores, axis=1, keepdims=True))
        return np.asarray(weights / np.add.reduce(weights, axis=1, keepdims=True))


class PurifiedRanking:
    """Each class's nearest mode, moved towards the `unlabelled` recordings that fit it (ISSPN).

    `centres` and `unlabelled` are whitened. `steady` is the squared distance that each mode would
    expect at its own speed, and `elsewhere` marks those that were enrolled at another.
    """

    def __init__(
        self,
        labelled: Ranking,
        centres: Doubles,
        unlabelled: Doubles,
        steady: Doubles,
        elsewhere: Mask,
    ) -> None:
        layout, expected = labelled.layout, labelled.expected
        pull = np.sum(1 / (pairwise(unlabelled, centres) + expected), axis=0)
        moved = np.lexsort((-pull, layout.owner))[layout.starts]
        # Labels from another speed count for little against recordings at this one.
        weights = (layout.modes.size * steady / expected)[moved]
        precision = np.full_like(centres[moved], labelled.sharpness / expected[moved].mean())
        purified = purify(Prototype(centres[moved], precision), weights, unlabelled).centre

        distances = pairwise(unlabelled, purified)
        members = distances == distances.min(axis=1, keepdims=True)
        count = members.sum(axis=0)
        total = weights * expected[moved] + np.sum(distances * members, axis=0)
        seen = count >= MIN_MEMBERS
        self._centres, narrowed = centres.copy(), expected.copy()
        self._centres[moved[seen]] = purified[seen]
        narrowed[moved[seen]] = (total / (weights + count))[seen]
        self._ranking = Ranking(layout, np.clip(narrowed, steady, expected), labelled.sharpness)
        self._reach, self._elsewhere = PURIFIED_REACH * steady, elsewhere

    def probabilities(self, whitened: Doubles, labelled: Doubles, odds: Doubles | None) -> Doubles:
        """`labelled` are the queries' distances to the modes as they were enrolled.

        A class that moved to this speed is nearer to all that is recorded at it, so it gains only
        the queries that really match. The rest it loses: it is now known to look otherwise.
        """
        purified = pairwise(whitened, self._centres)
        missed = np.where(self._elsewhere, np.maximum(purified, labelled), labelled)
        distances = np.where(purified <= self._reach, np.minimum(purified, labelled), missed)
        return self._ranking.probabilities(distances, odds)
