"""What a catalog expects of queries of one length and speed, worked out once for all of them."""

from typing import NamedTuple

import numpy as np

from slgpn.diagnosis.agreement import CONFLICT
from slgpn.diagnosis.impacts import ImpactLimit
from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.modes import Points
from slgpn.diagnosis.ranking import PurifiedRanking, Ranking
from slgpn.diagnosis.spread import HALF_DRIFT_GAP, drift_share
from slgpn.signals.arrays import Doubles, Floats, Indices

WINDOW_TOLERANCE, SAMPLE_TOLERANCE, DRIFT_TOLERANCE = 1.85, 2.8, 2.5
"""A mode accepts these multiples of the squared distances that are expected. Long recordings get
more than windows, since a machine's slow moods, which are what is left in them, have long tails."""
ROOM_SHARE, MAX_ROOM = 0.5, 2.5
"""Where classes lie far apart, it accepts half the squared distance of the closest two, up to
this further multiple of what is expected of long recordings."""
NOISE_MARGIN, CONTRAST_SHARE = 1.1, 0.5
"""Whatever the speed, it accepts no more than this multiple of the noise plus this share of the
squared distance to a flat spectrum. A tone and most other machines lie beyond that."""
FEATURE_SHARE, FEATURE_ERRORS = 0.45, 5.0
"""A query must show this share of a mode's peaks and troughs, if they stand so many standard
errors clear of the noise."""
CONFLICT_NOVELTY = 3.0
"""The factor on the novelty where the evidence names another part than the mode's."""
EVEN_NOVELTY, EVEN_NOVELTY_PER_DRIFT = 1.1, 0.8
"""At another speed, a query that is refused is still likely to be of the nearest class."""

UNSTATED_GAP, UNSTATED_RANKING_GAP = 0.0015, 0.02
"""The change of speed that is accepted, and the one that is assumed in ranking the classes, where
the query or the class has no rpm. The latter is for one window, and falls with the noise."""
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
        assumed = np.where(stated, self.gaps, UNSTATED_RANKING_GAP * noise**0.5)
        view = layout.view(noise, float(np.median(assumed)), coverage)
        self._layout, self._whitening, self._centres = layout, view.metric.whitening, view.centres
        self._contrasts = np.vecdot(view.centres, view.centres)

        window, sample = layout.noise_variances(view.metric, noise)
        noisy, drifting = window + sample, layout.drift_variance(view.metric, gaps)
        tolerance = WINDOW_TOLERANCE + (SAMPLE_TOLERANCE - WINDOW_TOLERANCE) * (sample / noisy) ** 2
        limits = tolerance * noisy + DRIFT_TOLERANCE * drifting
        self._limits = np.clip(ROOM_SHARE * view.separation, limits, limits + MAX_ROOM * sample)
        self._margins = NOISE_MARGIN * noisy if layout.is_spectrum else self._limits
        self.even_novelty = EVEN_NOVELTY + EVEN_NOVELTY_PER_DRIFT * np.array(drift_share(assumed))
        """For each class, the novelty at which a query is as likely to be of no class."""
        self._features, self._marks = _feature_test(layout, noise, coverage)
        modes = layout.modes
        self._impacts = ImpactLimit(modes.top_kurtosis, layout.healthy, noise + modes.noise, gaps)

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
        layout, exact = self._layout, vectors.astype(np.float64)
        whitened = exact @ self._whitening
        contrasts = np.vecdot(whitened, whitened)[:, None]
        distances = np.abs(contrasts + self._contrasts - 2 * (whitened @ self._centres.T))
        caps = self._margins + CONTRAST_SHARE * np.maximum(contrasts, self._contrasts)
        # Only labelled samples decide what is known, so `refine` cannot teach a new fault.
        novelty = distances / np.minimum(self._limits, caps)
        novelty = np.sqrt(novelty * novelty + self._impacts.squared_excess(kurtosis[:, None]))
        np.maximum(novelty, self._marks - exact @ self._features, out=novelty)
        odds = None if located is None else layout.modes.agreement.T[located]
        if odds is not None:
            novelty[odds <= CONFLICT] *= CONFLICT_NOVELTY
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
        return np.asarray(vectors[reading.novelty <= limits] @ self._whitening)


def _feature_test(layout: Layout, noise: float, coverage: float) -> tuple[Doubles, Doubles]:
    """Weights (dim, modes) and marks: a query that falls over 1 short of a mark is featureless.

    A single window is so noisy that plain noise lies within reach of a smooth class. Along the
    one direction of the class's own peaks and troughs, the two are still far apart.
    """
    metric, centres, _ = layout.view(noise, 1.0, coverage)
    noisy, lengths = layout.noise_variance(metric, noise), np.vecdot(centres, centres)
    contrast = np.maximum(lengths - noisy * layout.modes.noise / (noise + layout.modes.noise), 0)
    error = np.sqrt(lengths * noisy / centres.shape[1]) + np.finfo(np.float32).tiny
    scale = layout.is_spectrum / np.maximum((1 - FEATURE_SHARE) * contrast, FEATURE_ERRORS * error)
    return metric.whitening @ centres.T * scale, contrast * scale
