"""Prototypes fitted to a catalog's samples, and the verdicts that they give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.classes import FaultClass, Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.prototypes import (
    Prototype,
    gaussian_prototype,
    log_probabilities,
    squared_distances,
)
from slgpn.signals.finding import Finding

UNLIKE = Finding(
    "unlike_any_class",
    "The recording is like no enrolled class. Have it looked at, then enrol it under its label.",
)


@dataclass(frozen=True)
class Verdicts:
    """One entry a query."""

    probabilities: list[list[float]]
    nearest: list[int]
    """The position of the nearest class."""
    confidence: list[float]
    novelty: list[float]
    reasons: list[Finding | None]
    """Why the query is unknown. None exactly where the novelty is at most 1."""


@dataclass(frozen=True)
class Suspicion:
    """Why a sample's label is doubted."""

    fits: str | None
    """The label of the class that it fits better, if there is one."""
    reason: Finding


class Classifier:
    """A pure function of the classes, of which there is at least one, and the unlabelled samples.

    `previous` only saves work: the result is the same without it.
    """

    def __init__(
        self,
        classes: Sequence[FaultClass],
        unlabelled: Sequence[Sample],
        calibration: Calibration,
        *,
        previous: "Classifier | None" = None,
    ) -> None:
        rows = [Embeddings.join([s.embeddings for s in c.inherited + c.samples]) for c in classes]
        centres, precisions = zip(
            *(gaussian_prototype(r.vectors, r.precisions) for r in rows), strict=True
        )
        self._prototypes = Prototype(np.stack(centres), np.stack(precisions))
        own = [squared_distances(r.vectors, self._prototypes)[:, i] for i, r in enumerate(rows)]
        self._radius = calibration.radius * max(float(np.concatenate(own).mean()), 1e-3)
        self.suspects: Mapping[str, Suspicion] = {}
        """By sample id."""
        self.confusable: Sequence[tuple[str, str]] = ()
        """Pairs of labels whose classes cannot be told apart."""

    def classify(self, queries: Embeddings) -> Verdicts:
        distances = squared_distances(queries.vectors, self._prototypes).astype(np.float64)
        probabilities = np.exp(log_probabilities(distances))
        novelty = np.maximum(distances.min(axis=1), 0) / self._radius
        return Verdicts(
            probabilities.tolist(),
            distances.argmin(axis=1).tolist(),
            (probabilities.max(axis=1) / (1 + novelty**4)).tolist(),
            novelty.tolist(),
            [UNLIKE if value > 1 else None for value in novelty],
        )
