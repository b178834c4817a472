"""A class as a few Gaussian prototypes: one for each speed, bearing or sensor that it holds."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from slgpn.diagnosis import agreement
from slgpn.diagnosis.axis import Axis
from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.classes import Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.prototypes import gaussian_prototype
from slgpn.diagnosis.spread import (
    HALF_DRIFT_GAP,
    STEADY_DRIFT,
    Scatter,
    pairwise,
    prior_whitening,
)
from slgpn.signals.arrays import Doubles, Floats, Indices, Mask

WINDOW_POINTS = 1024
MODE_RADIUS = 3.5
"""Two samples share a mode up to this multiple of the squared distance that noise explains."""
MIN_MODE_LIMIT = 16
"""A class may have this many modes, or the square root of its number of samples."""
MAX_SCATTER_SAMPLES = 128
MAX_SCATTER_ROWS = 1024
SHORT_NOISE = 0.5
"""Above this, a sample holds fewer than two windows."""
MIN_RPM = 1e-3
ALL = slice(None)


@dataclass(frozen=True)
class Points:
    """Whole recordings, one a row, in the units of `slgpn.diagnosis.spread`."""

    vectors: Floats
    noise: Doubles
    """The share of one window's variance that is left at each one's length."""
    speed: Doubles
    """The logarithm of the rpm, or NaN."""
    located: Indices
    kurtosis: Floats

    @classmethod
    def of(cls, rows: Embeddings, calibration: Calibration) -> Self:
        return cls(
            rows.vectors / np.float32(calibration.unit),
            WINDOW_POINTS / rows.points.astype(np.float64),
            np.log(np.maximum(rows.rpm, MIN_RPM), dtype=np.float64),
            rows.located.astype(np.intp),
            rows.kurtosis,
        )


@dataclass(frozen=True)
class Modes:
    """One row a mode."""

    centre: Floats
    noise: Doubles
    """The share of one window's variance that is left in the centre."""
    native: Doubles
    """The same for one of its members."""
    slowest: Doubles
    fastest: Doubles
    size: Doubles
    agreement: Doubles
    """The odds of each of the envelope analysis's findings, given those on its members."""
    top_kurtosis: Doubles
    median_kurtosis: Doubles

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def gaps(
        self, slowest: Doubles | float, fastest: Doubles | float, rows: Indices | slice = ALL
    ) -> Doubles:
        """How far that range of speeds is from each mode's. NaN where either is not known."""
        return np.maximum(np.maximum(self.slowest[rows] - fastest, slowest - self.fastest[rows]), 0)


@dataclass(frozen=True)
class Summary:
    """All that a classifier needs of one class's samples. It depends on no other class."""

    samples: Sequence[Sample]
    points: Points
    mode_of: Indices
    modes: Modes
    windows: Scatter
    """How single windows vary."""
    recordings: Scatter
    """How longer samples vary about their mode, scaled up to the length of a window."""
    drift: Doubles
    """The variance that another speed brings to each dimension."""
    coverage: float
    """The least of its samples'."""


def whole_rows(samples: Sequence[Sample]) -> Embeddings:
    rows = Embeddings.join([sample.embeddings for sample in samples])
    if len(rows) == len(samples):
        return rows
    return rows[np.cumsum([0, *(len(sample.embeddings) for sample in samples[:-1])])]


def summarise(samples: Sequence[Sample], calibration: Calibration) -> Summary:
    wholes = whole_rows(samples)
    points = Points.of(wholes, calibration)
    dim = points.vectors.shape[1]
    whitening = prior_whitening(Axis.of(dim, calibration))
    whitened = (points.vectors - points.vectors[0]) @ whitening
    drift = calibration.drift * np.asarray((1 / wholes.precisions).mean(axis=0), np.float64)
    full_drift = float(np.vecdot(whitening, whitening) @ drift)

    residuals = _window_residuals(samples, dim) / np.float32(calibration.unit)
    if len(residuals):
        window = (np.sum((residuals @ whitening) ** 2) + 1) / (len(residuals) + 1)
    else:
        window = _neighbour_variance(whitened, points.noise)
    mode_of = _group(whitened, window * points.noise + STEADY_DRIFT * full_drift, points.speed)

    members = [np.flatnonzero(mode_of == mode) for mode in range(mode_of.max() + 1)]
    weights = (1 / points.noise).astype(np.float32)
    precisions = wholes.precisions * weights[:, None]
    centres = np.stack(
        [gaussian_prototype(points.vectors[rows], precisions[rows]).centre for rows in members]
    )
    total = np.bincount(mode_of, weights)
    size = np.bincount(mode_of).astype(np.float64)
    # A sample lies nearer to a centre that it helped to make.
    freedom = 1 - weights / total[mode_of]
    deviations = (points.vectors - centres[mode_of]) / np.sqrt(np.maximum(freedom, 1e-3))[:, None]
    deviations = (deviations / np.sqrt(points.noise)[:, None]).astype(np.float32)

    def scatter(chosen: Mask, known: Floats) -> Scatter:
        rows = np.flatnonzero(chosen & (size[mode_of] > 1))
        rows = rows[:: len(rows) // MAX_SCATTER_ROWS + 1]
        return Scatter.of(
            np.concatenate([known, deviations[rows]]), len(known) + freedom[rows].sum()
        )

    modes = Modes(
        centres,
        1 / total,
        size / total,
        np.array([np.fmin.reduce(points.speed[rows]) for rows in members]),
        np.array([np.fmax.reduce(points.speed[rows]) for rows in members]),
        size,
        np.stack([agreement.odds_given(points.located[rows]) for rows in members]),
        np.array([points.kurtosis[rows].max() for rows in members], np.float64),
        np.array([statistics.median(points.kurtosis[rows].tolist()) for rows in members]),
    )
    short = points.noise > SHORT_NOISE
    return Summary(
        samples,
        points,
        mode_of,
        modes,
        scatter(short, residuals),
        scatter(~short, residuals[:0]),
        drift,
        float(wholes.coverage.min()),
    )


def _window_residuals(samples: Sequence[Sample], dim: int) -> Floats:
    """How windows differ from their own recording, which no wrong label can spoil."""
    long = [sample.embeddings for sample in samples if len(sample.embeddings) > 1]
    residuals = [
        (rows.vectors[1:] - rows.vectors[0]) / np.sqrt(1 - rows.points[1] / rows.points[0])
        for rows in long[:: len(long) // MAX_SCATTER_SAMPLES + 1]
    ]
    return np.concatenate([np.empty((0, dim), np.float32), *residuals])


def _neighbour_variance(whitened: Floats, noise: Doubles) -> float:
    """One window's variance, judged by how near each sample's nearest neighbour is."""
    step = len(whitened) // MAX_SCATTER_SAMPLES + 1
    some = whitened[::step]
    distances = pairwise(some, some) / (noise[::step, None] + noise[::step])
    np.fill_diagonal(distances, np.inf)
    return max(float(np.median(distances.min(axis=1))), 1) if len(some) > 2 else 1.0


def _group(whitened: Floats, variances: Doubles, speed: Doubles) -> Indices:
    """Each sample's mode. The farthest sample founds the next one, so that a rare one is kept."""
    lengths = np.vecdot(whitened, whitened)

    def remoteness(seed: int) -> Doubles:
        distances = lengths + lengths[seed] - 2 * (whitened @ whitened[seed])
        apart = np.abs(speed - speed[seed]) > HALF_DRIFT_GAP
        return np.asarray(distances / (variances + variances[seed]) + MODE_RADIUS * apart)

    nearest = remoteness(int(pairwise(whitened, whitened.mean(axis=0)[None]).argmin()))
    mode_of = np.zeros(len(whitened), np.intp)
    for mode in range(1, max(MIN_MODE_LIMIT, math.isqrt(len(whitened)))):
        if nearest.max() <= MODE_RADIUS:
            break
        candidate = remoteness(int(nearest.argmax()))
        mode_of[candidate < nearest] = mode
        nearest = np.minimum(nearest, candidate)
    return np.unique(mode_of, return_inverse=True)[1]
