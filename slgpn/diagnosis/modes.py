"""A class as a few Gaussian prototypes: one for each speed, bearing or sensor that it holds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from slgpn.diagnosis import agreement
from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.classes import Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.prototypes import gaussian_prototype
from slgpn.diagnosis.spread import (
    HALF_DRIFT_GAP,
    STEADY_DRIFT,
    pairwise,
    prior_whitening,
)
from slgpn.signals.arrays import Doubles, Floats, Indices

WINDOW_POINTS = 1024
MODE_RADIUS = 2.5
"""Two samples share a mode up to this multiple of the squared distance that noise explains."""
MIN_MODE_LIMIT = 16
"""A class may have this many modes, or the square root of its number of samples."""
MAX_SCATTER_SAMPLES = 128
MIN_RPM = 1e-3


@dataclass(frozen=True)
class Points:
    """Whole recordings, one a row, in the units of `slgpn.diagnosis.spread`."""

    vectors: Floats
    noise: Doubles
    """The share of one window's variance that is left at each one's length."""
    speed: Doubles
    """The logarithm of the rpm, or NaN."""
    located: Indices

    @classmethod
    def of(cls, rows: Embeddings, calibration: Calibration) -> Self:
        return cls(
            rows.vectors / np.float32(calibration.unit),
            WINDOW_POINTS / rows.points.astype(np.float64),
            np.log(np.maximum(rows.rpm, MIN_RPM), dtype=np.float64),
            rows.located.astype(np.intp),
        )


@dataclass(frozen=True)
class Modes:
    """One row a mode."""

    centre: Floats
    noise: Doubles
    """The share of one window's variance that is left in the centre."""
    finest: Doubles
    """The same for its longest member."""
    excess: Doubles
    """The share of the full drift by which its members differ beyond their noise."""
    slowest: Doubles
    fastest: Doubles
    size: Doubles
    agreement: Doubles
    """The odds of each of the envelope analysis's findings, given those on its members."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Summary:
    """All that a classifier needs of one class's samples. It depends on no other class."""

    samples: Sequence[Sample]
    points: Points
    mode_of: Indices
    modes: Modes
    scatter: Floats
    """The covariance of one window, flattened."""
    rows: float
    """The degrees of freedom behind it."""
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
    whitening = prior_whitening(dim, calibration.is_spectrum)
    whitened = (points.vectors - points.vectors[0]) @ whitening
    drift = calibration.drift * np.mean(1 / wholes.precisions, axis=0, dtype=np.float64)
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
    short = (points.noise > 0.5) & (size[mode_of] > 1)
    lone_windows = deviations[short][:: math.ceil(len(samples) / (8 * MAX_SCATTER_SAMPLES))]
    rows = len(residuals) + min(freedom[short].sum(), len(lone_windows))
    residuals = np.concatenate([residuals, lone_windows], dtype=np.float32)

    squares = np.sum((deviations.astype(np.float32) @ whitening) ** 2, axis=1)
    beyond = np.where(short, 0, squares - window * points.noise) * freedom / full_drift
    modes = Modes(
        centres,
        1 / total,
        np.array([points.noise[rows].min() for rows in members]),
        np.maximum(np.bincount(mode_of, beyond), 0) / np.maximum(size - 1, 1),
        np.array([np.fmin.reduce(points.speed[rows]) for rows in members]),
        np.array([np.fmax.reduce(points.speed[rows]) for rows in members]),
        size,
        np.stack([agreement.odds_given(points.located[rows]) for rows in members]),
    )
    scatter = (residuals.T @ residuals).ravel() / max(len(residuals), 1)
    coverage = float(wholes.coverage.min())
    return Summary(samples, points, mode_of, modes, scatter, float(rows), drift, coverage)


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
