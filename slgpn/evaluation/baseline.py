"""The plain method that every figure is set beside: a log spectrum and the nearest class mean."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from slgpn.diagnosis.answer import Status
from slgpn.diagnosis.classes import Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.spread import pairwise
from slgpn.signals.arrays import Floats
from slgpn.signals.features import FrontEnd, features
from slgpn.signals.recording import Recording
from slgpn.signals.resampling import resample

BANDS = 128
_FULL_BAND = FrontEnd(bands=2 * BANDS)


@dataclass(frozen=True)
class BaselineAnswer:
    status: Status
    nearest_class: str | None
    confidence: float
    """1 or 0, as it is answered or not: the baseline has no calibration."""


@dataclass(frozen=True)
class Baseline:
    """Has those methods of a `Catalog` that the protocols use. It learns nothing."""

    sample_rate: float
    radius: float = 6.0
    """A query is unknown beyond this multiple of the samples' mean squared distance from their
    class mean. With one shot there is no such spread, and every query is answered."""
    classes: Mapping[str, Floats] = field(default_factory=dict)
    suspects: Mapping[str, object] = field(default_factory=dict)

    def embed(self, recordings: Sequence[Recording]) -> tuple[float, list[Sample]]:
        samples = []
        for recording in recordings:
            levels, unused = self._levels(recording)[None], np.zeros(1, np.float32)
            rows = Embeddings(levels, np.ones_like(levels), *[unused] * 5)
            samples.append(Sample(recording.fingerprint, rows))
        return self.sample_rate, samples

    def with_samples(self, label: str, samples: Iterable[Sample], rate: float) -> Self:
        rows = [sample.embeddings.vectors for sample in samples]
        if label in self.classes:
            rows.append(self.classes[label])
        return replace(self, classes={**self.classes, label: np.concatenate(rows)})

    def diagnose_batch(self, recordings: Sequence[Recording]) -> list[BaselineAnswer]:
        labels, members = list(self.classes), self.classes.values()
        means = np.stack([rows.mean(axis=0) for rows in members])
        deviations = np.concatenate([rows - rows.mean(axis=0) for rows in members])
        limit = self.radius * np.vecdot(deviations, deviations).mean() or np.inf
        distances = pairwise(np.stack([self._levels(each) for each in recordings]), means)
        return [
            BaselineAnswer("classified" if known else "unknown", labels[nearest], float(known))
            for nearest, known in zip(
                distances.argmin(axis=1), distances.min(axis=1) <= limit, strict=True
            )
        ]

    def _levels(self, recording: Recording) -> Floats:
        centred = recording.samples - recording.samples.mean()
        scaled = centred[None] / (centred.std() or 1)
        signal = resample(scaled, recording.sample_rate, self.sample_rate)
        levels = features(signal, _FULL_BAND).ravel()
        merged: Floats = np.logaddexp(levels[::2], levels[1::2])
        merged -= merged.mean()
        return merged
