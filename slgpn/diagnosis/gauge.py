"""What a catalog expects of queries of one length and speed, worked out once for all of them."""

from typing import NamedTuple

import numpy as np

from slgpn.diagnosis.agreement import CONFLICT
from slgpn.diagnosis.impacts import ImpactLimit
from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.modes import Points
from slgpn.diagnosis.ranking import PurifiedRanking, Ranking
from slgpn.diagnosis.spread import HALF_DRIFT_GAP, drift_share
from slgpn.diagnosis.tolerance import BROAD, FINE, FREE, Likeness, Reach
from slgpn.signals.arrays import Doubles, Floats, Indices

CONFLICT_NOVELTY = 2.0
"""The least where the evidence names another part than the mode's. Two faults can ring alike."""
EVEN_NOVELTY, EVEN_PER_DRIFT, EVEN_PER_GAP, MAX_EVEN_NOVELTY = 1.1, 0.4, 2.5, 2.4
"""At another speed, a query that is refused is still likely to be of the nearest class."""

UNSTATED_GAP, UNSTATED_RANKING_GAP = 0.004, 0.0095
"""The change of speed that is accepted, and the one that is assumed in ranking the classes, where
the query or the class has no rpm."""
NOISE_SHARPNESS, DRIFT_SHARPNESS = 25.0, 12.0
"""Half the degrees of freedom that noise and drift have in effect. Neighbouring bands move
together, so there are far fewer than there are dimensions."""

MIN_PROBABILITY = 0.8
"""Below this, the nearest class is not far enough ahead to be named."""

UNSTATED_PURIFY_NOVELTY = 5.0
"""Unlabelled recordings count if they are known, or, with no speed to go by, up to this."""
PURIFIED_VOTE = 0.7
"""The labelled prototypes keep the rest of the vote."""


class Reading(NamedTuple):
    """One row a query."""

    probabilities: Doubles
    nearest: Indices
    novelty: Doubles
    backing: Doubles
    """The nearest class's probability by the labelled samples alone."""


class Gauge:
    def __init__(
        self, layout: Layout, unlabelled: Points | None, noise: float, speed: float, coverage: float
    ) -> None:
        # All modes of a class take the gap of its nearest: one at a far speed must not stretch
        # to cover what the one at this speed rejects.
        self.gaps = layout.gaps(speed)
        stated = ~np.isnan(self.gaps)
        gaps = np.where(stated, self.gaps, UNSTATED_GAP)[layout.owner]
        assumed = np.where(stated, self.gaps, UNSTATED_RANKING_GAP)
        gap = float(np.median(assumed))
        view = layout.view(noise, gap, coverage)
        self._layout = layout
        self._fine = Reach(layout, view, noise, gaps, FINE if layout.axis.is_spectrum else FREE)
        self._further: list[Reach | Likeness] = []
        if layout.axis.is_spectrum:
            broad = layout.view(noise, gap, coverage, broad=True)
            self._further = [
                Reach(layout, broad, noise, gaps, BROAD),
                Likeness(layout, noise, gaps, coverage),
            ]
        even = EVEN_NOVELTY + EVEN_PER_DRIFT * drift_share(assumed) + EVEN_PER_GAP * assumed
        self.even_novelty = np.minimum(even, MAX_EVEN_NOVELTY)
        """For each class, the novelty at which a query is as likely to be of no class."""
        modes = layout.modes
        self._impacts = ImpactLimit(modes.top_kurtosis, layout.healthy, noise + modes.noise, gaps)

        noisy = layout.noise_variance(view.metric, noise)
        drifting = layout.drift_variance(view.metric, assumed[layout.owner])
        expected = noisy + drifting
        drifted = np.average(drifting / expected, weights=layout.share)
        sharpness = NOISE_SHARPNESS + (DRIFT_SHARPNESS - NOISE_SHARPNESS) * float(drifted)
        self._ranking = Ranking(layout, expected, sharpness)
        self._purified: PurifiedRanking | None = None
        if unlabelled is not None and len(known := self._known(unlabelled, speed)):
            steady = noisy + layout.drift_variance(view.metric, 0.0)
            self._purified = PurifiedRanking(
                self._ranking, view.centres, known, steady, gaps > HALF_DRIFT_GAP
            )

    def read(self, vectors: Floats, kurtosis: Floats, located: Indices | None) -> Reading:
        """`located` may be None where no query was analysed."""
        layout, whitened = self._layout, self._fine.whiten(vectors)
        distances = self._fine.distances(whitened)
        # Only labelled samples decide what is known, so `refine` cannot teach a new fault.
        novelty = distances / self._fine.limits
        for test in self._further:
            np.maximum(novelty, test.novelty(vectors), out=novelty)
        novelty = np.sqrt(novelty * novelty + self._impacts.squared_excess(kurtosis[:, None]))
        odds = None if located is None else layout.modes.agreement.T[located]
        if odds is not None:
            np.maximum(novelty, CONFLICT_NOVELTY, out=novelty, where=odds <= CONFLICT)
        probabilities = labelled = self._ranking.probabilities(distances, odds)
        novelty = np.minimum.reduceat(novelty, layout.starts, axis=1)
        if self._purified is not None:
            # Nobody vouches for the stream, so an answer that the labels give stands.
            answered = ((novelty <= 1) & (labelled >= MIN_PROBABILITY)).any(axis=1, keepdims=True)
            second = self._purified.probabilities(whitened, distances, odds)
            probabilities = labelled + PURIFIED_VOTE * ~answered * (second - labelled)
        nearest = probabilities.argmax(axis=1)
        chosen = np.arange(len(nearest)), nearest
        return Reading(probabilities, nearest, novelty[chosen], labelled[chosen])

    def _known(self, unlabelled: Points, speed: float) -> Doubles:
        """The unlabelled recordings, whitened, that are from about this speed and of some class."""
        near = np.flatnonzero(~(np.abs(unlabelled.speed - speed) > HALF_DRIFT_GAP))
        vectors = unlabelled.vectors[near]
        reading = self.read(vectors, unlabelled.kurtosis[near], unlabelled.located[near])
        limits = np.where(np.isnan(self.gaps), UNSTATED_PURIFY_NOVELTY, 1)[reading.nearest]
        return self._fine.whiten(vectors[reading.novelty <= limits])
