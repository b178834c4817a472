"""How far apart two recordings of one class may lie, and in which directions.

Their difference has three parts. Window noise falls as the recordings get longer. Drift, band by
band, comes with any change of speed, as lines move. Tilt grows with that change. Variances are in
squared natural logarithms of power, and a speed gap is the logarithm of a ratio of speeds.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from slgpn.signals.arrays import Doubles, Floats

WINDOW_VARIANCE = 0.25
"""Of one window's log power in a band of four bins, for noise."""
WINDOW_TILT = 0.02
"""Tilt between windows, as some hold an impact and others do not."""
PRIOR_ROWS = 8.0
"""The weight of those two figures against measured windows."""
SHRINKAGE_ROWS = 200.0
"""With this many windows, a measured covariance and its stationary part count equally."""

STEADY_DRIFT = 0.02
"""The share of the full drift that is allowed at an unchanged speed."""
HALF_DRIFT_GAP = 0.01
"""By this change of speed, a line in the middle of the spectrum has moved by half a band."""
STEADY_TILT = 2e-4
TILT_PER_GAP = 0.3


def drift_share(gap: Doubles | float) -> Doubles | float:
    return STEADY_DRIFT + gap**2 / (gap**2 + HALF_DRIFT_GAP**2)


def tilt_share(gap: Doubles | float) -> Doubles | float:
    return STEADY_TILT + TILT_PER_GAP * gap**2


@cache
def tilt_covariance(dim: int) -> Doubles:
    """Smooth changes to a log spectrum: broad humps, a slope, and any level."""
    position = np.arange(dim) / dim
    squares = (position[:, None] - position) ** 2
    return np.asarray(np.exp(-25 * squares) + 3 * np.exp(-squares / 2) + 100)


@cache
def _cosines(dim: int) -> Doubles:
    """The cosine transform. It diagonalises a covariance that is the same all along the axis."""
    basis = np.cos(np.pi / dim * np.outer(np.arange(dim), np.arange(dim) + 0.5))
    return np.asarray(basis / np.linalg.norm(basis, axis=1, keepdims=True))


def _prior_window(dim: int, is_spectrum: bool) -> Doubles:
    return WINDOW_VARIANCE * np.eye(dim) + is_spectrum * WINDOW_TILT * tilt_covariance(dim)


def _whitening(covariance: Doubles) -> Doubles:
    """Rows times this have a mean square of 1 as their squared length."""
    return np.asarray(np.linalg.inv(np.linalg.cholesky(covariance)).T / np.sqrt(len(covariance)))


@cache
def prior_whitening(dim: int, is_spectrum: bool) -> Floats:
    """The metric for single windows before any has been measured."""
    return _whitening(_prior_window(dim, is_spectrum)).astype(np.float32)


@dataclass(frozen=True)
class Metric:
    """A whitening, and the squared length that each part of a difference has under it."""

    whitening: Floats
    window: Doubles
    """For one window of each class."""
    drift: Doubles
    """For each class."""
    tilt: float


@dataclass(frozen=True)
class Spread:
    """The covariances that a catalog's classes share."""

    window: Doubles
    drift: Doubles
    """Each class's, on the diagonal."""
    tilt: Doubles
    scatters: Floats
    """Each class's own window covariance, flattened."""
    rows: Doubles
    """How many windows each of those counts for."""

    @classmethod
    def pooled(cls, scatters: Floats, rows: Doubles, drift: Doubles, *, is_spectrum: bool) -> Self:
        dim, total = drift.shape[1], rows.sum()
        measured = (rows.astype(np.float32) @ scatters).reshape(dim, dim)
        window = (measured + PRIOR_ROWS * _prior_window(dim, is_spectrum)) / (total + PRIOR_ROWS)
        basis = _cosines(dim)
        stationary = basis.T * np.vecdot(basis @ window, basis) @ basis
        window = (measured + SHRINKAGE_ROWS * stationary) / (total + SHRINKAGE_ROWS)
        return cls(window, drift, is_spectrum * tilt_covariance(dim), scatters, rows)

    def metric(self, noise: float, gap: float, bands: int) -> Metric:
        """For `noise` times one window's variance and a speed `gap`, in the lowest `bands`."""
        covariance = noise * self.window + tilt_share(gap) * self.tilt
        covariance += np.diag(drift_share(gap) * self.drift.mean(axis=0))
        whitening = np.zeros((len(covariance), bands))
        whitening[:bands] = _whitening(covariance[:bands, :bands])
        precision = whitening @ whitening.T
        own = self.scatters @ precision.astype(np.float32).ravel()
        # The windows that shaped the metric look closer under it than new ones will.
        leverage = noise * bands * own / (self.rows.sum() + SHRINKAGE_ROWS)
        totals = self.rows * own / (1 - np.minimum(leverage, 0.6))
        expected = np.vdot(precision, self.window)
        shared = (totals.sum() + PRIOR_ROWS * expected) / (self.rows.sum() + PRIOR_ROWS)
        return Metric(
            whitening.astype(np.float32),
            (totals + PRIOR_ROWS * shared) / (self.rows + PRIOR_ROWS),
            self.drift @ precision.diagonal(),
            float(np.vdot(precision, self.tilt)),
        )


def pairwise(first: Floats, second: Floats) -> Floats:
    """Squared Euclidean distances (n, m) between rows (n, dim) and (m, dim)."""
    distances: Floats = first @ (-2 * second.T)
    distances += np.vecdot(first, first)[:, None]
    distances += np.vecdot(second, second)
    return np.maximum(distances, 0, out=distances)
