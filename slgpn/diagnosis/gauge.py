"""What a catalog expects of queries of one length and speed, worked out once for all of them."""

from dataclasses import dataclass

import numpy as np

from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.modes import Points
from slgpn.diagnosis.prototypes import Prototype
from slgpn.diagnosis.purification import purify
from slgpn.diagnosis.spread import pairwise
from slgpn.signals.arrays import Doubles, Floats, Indices

NOISE_TOLERANCE = 2.4
DRIFT_TOLERANCE = 3.0
"""A class accepts these multiples of the squared distances that noise and drift explain."""
NOISE_MARGIN, CONTRAST_SHARE = 1.5, 0.5
"""But no more than this multiple of the noise and this share of the way to a flat spectrum."""
UNSTATED_GAP = 0.002
"""The change of speed that is allowed for where the query or the class has no rpm."""
UNSTATED_METRIC_GAP = 0.005
TAIL = 0.25
NOISE_SHARPNESS, DRIFT_SHARPNESS = 25.0, 12.0
"""Half the degrees of freedom that noise and drift have in effect: neighbouring bands move
together, so there are far fewer than there are dimensions."""
EVIDENCE_POWER = 0.25
NEIGHBOUR_GAP = 0.02
"""Unlabelled recordings speak for queries within this change of speed."""
PURIFY_NOVELTY = 2.0
NSHOT = 1.0


@dataclass(frozen=True)
class Reading:
    """One row a query."""

    probabilities: Doubles
    nearest: Indices
    novelty: Doubles


class Gauge:
    def __init__(
        self,
        layout: Layout,
        noise: float,
        speed: float,
        coverage: float,
        priors: Doubles,
        unlabelled: Points | None,
    ) -> None:
        """`priors` are the classes' log odds before the query is seen."""
        self.gaps = layout.gaps(speed)
        stated = ~np.isnan(self.gaps)
        gaps = np.where(stated, self.gaps, UNSTATED_GAP)
        typical = np.median(np.where(stated, self.gaps, UNSTATED_METRIC_GAP))
        metric, self._centres = layout.metric(noise, float(typical), coverage)
        self._layout, self._whitening = layout, metric.whitening
        noise_part = layout.noise_variance(metric, noise)
        drift_part = layout.drift_variance(metric, gaps[layout.owner])
        expected = noise_part + drift_part
        contrast = np.sum((self._centres + layout.origin @ metric.whitening) ** 2, axis=1)
        self._limits = np.minimum(
            NOISE_TOLERANCE * noise_part + DRIFT_TOLERANCE * drift_part,
            NOISE_MARGIN * noise_part + CONTRAST_SHARE * contrast,
        )
        drifting = np.average(drift_part / expected, weights=layout.share)
        self._sharpness = NOISE_SHARPNESS + (DRIFT_SHARPNESS - NOISE_SHARPNESS) * drifting
        self._core = expected * TAIL / (1 - TAIL)
        self._bias = self._sharpness * TAIL * np.log(expected) + priors[layout.owner]
        self._odds = np.log(layout.modes.agreement.T)
        self._expected, self._steady = expected, noise_part
        self._purified = None
        if unlabelled is not None:
            self._purified = self._purify(unlabelled, speed)

    def read(self, vectors: Floats, located: Indices | None) -> Reading:
        """`located` is None where no query was analysed."""
        starts = self._layout.starts
        whitened = (vectors - self._layout.origin) @ self._whitening
        distances = pairwise(whitened, self._centres)
        novelty = distances / self._limits
        if self._purified is not None:
            distances = np.minimum(
                distances, pairwise(whitened, self._purified)[:, self._layout.owner]
            )
        scores = self._bias - self._sharpness * np.log(distances + self._core)
        if located is not None:
            scores += self._odds[located]
            novelty *= np.exp(-EVIDENCE_POWER * self._odds[located])
        scores = np.maximum.reduceat(scores, starts, axis=1)
        nearest = scores.argmax(axis=1)
        chosen = np.arange(len(nearest)), nearest
        odds = np.exp(scores - scores[chosen][:, None])
        odds /= odds.sum(axis=1, keepdims=True)
        return Reading(odds, nearest, np.minimum.reduceat(novelty, starts, axis=1)[chosen])

    def _purify(self, unlabelled: Points, speed: float) -> Floats | None:
        """A further centre for each class, drawn towards the unlabelled recordings near `speed`."""
        near = ~(np.abs(unlabelled.speed - speed) > NEIGHBOUR_GAP)
        if not near.any():
            return None
        layout, vectors = self._layout, unlabelled.vectors[near]
        fitting = self.read(vectors, unlabelled.located[near]).novelty <= PURIFY_NOVELTY
        if not fitting.any():
            return None
        whitened = (vectors[fitting] - layout.origin) @ self._whitening
        nearness = np.sum(1 / (pairwise(whitened, self._centres) + self._core), axis=0)
        chosen = np.lexsort((-nearness, layout.owner))[layout.starts]
        expected = float(self._expected[chosen].mean())
        precision = np.full_like(self._centres[chosen], self._sharpness / expected)
        n_shot = (
            np.clip(self._steady[chosen] / self._expected[chosen], 0.1, 1)
            * layout.modes.size[chosen]
            * NSHOT
        )
        purified = purify(Prototype(self._centres[chosen], precision), n_shot, whitened)
        return np.asarray(purified.centre, np.float32)
