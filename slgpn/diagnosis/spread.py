"""How far apart two recordings of one class may lie, and in which directions.

Their difference has three parts. Window noise falls as the recordings get longer. Drift, band by
band, comes with any change of speed, as lines move. Tilt grows with that change. Variances are in
squared natural logarithms of power, and a speed gap is the logarithm of a ratio of speeds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self, TypeVar

import numpy as np

from slgpn.signals.arrays import Doubles, Floats

RealsT = TypeVar("RealsT", Floats, Doubles)

WINDOW_VARIANCE = 0.25
"""Of one window's log power in a band of four bins, for noise."""
WINDOW_TILT = 0.02
"""Tilt between windows, as some hold an impact and others do not."""
PRIOR_ROWS = 8.0
"""The weight of those two figures against measured windows."""
SHRINKAGE_ROWS = 200.0
"""With this many windows, a measured covariance and its stationary part count equally."""

GUESS_ROWS = 4.0
"""The weight of what the other classes show against a class's own rows."""
MAX_CLASS_ROWS = 100.0
"""No class counts for more rows than this in what is shared, whatever its size."""
MAX_LEVERAGE = 0.6

STEADY_DRIFT = 0.02
"""The share of the full drift that is allowed at an unchanged speed."""
HALF_DRIFT_GAP = 0.01
"""By this change of speed, a line in the middle of the spectrum has moved by half a band."""
STEADY_TILT = 6e-4
TILT_PER_GAP = 0.05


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
class Scatter:
    """One class's measured covariance, flattened, and the degrees of freedom behind it."""

    covariance: Floats
    rows: float

    @classmethod
    def of(cls, residuals: Floats, rows: float) -> Self:
        return cls((residuals.T @ residuals).ravel() / max(len(residuals), 1), rows)


class Pool:
    """The covariance that the classes' scatters point to, given a `prior` one."""

    def __init__(self, scatters: Sequence[Scatter], prior: Doubles) -> None:
        self._covariances = np.stack([scatter.covariance for scatter in scatters])
        self._rows = np.minimum([scatter.rows for scatter in scatters], MAX_CLASS_ROWS)
        total, basis = self._rows.sum(), _cosines(len(prior))
        measured = (self._rows.astype(np.float32) @ self._covariances).reshape(prior.shape)
        blend = (measured + PRIOR_ROWS * prior) / (total + PRIOR_ROWS)
        stationary = basis.T * np.vecdot(basis @ blend, basis) @ basis
        shrunk = (measured + SHRINKAGE_ROWS * stationary) / (total + SHRINKAGE_ROWS)
        self.covariance: Doubles = shrunk if total else prior

    def lengths(self, precision: Doubles, weight: float, guess: Doubles | float) -> Doubles:
        """Each class's mean squared distance, where this pool has `weight` in the `precision`.

        A class with few rows leans on its `guess`, scaled by how the guess does for the others.
        """
        own = self._covariances @ precision.astype(np.float32).ravel()
        # The rows that shaped the metric look closer under it than new ones will.
        leverage = weight * len(precision) * own / (self._rows.sum() + SHRINKAGE_ROWS)
        totals = self._rows * own / (1 - np.minimum(leverage, MAX_LEVERAGE))
        scale = (np.sum(totals / guess) + GUESS_ROWS) / (self._rows.sum() + GUESS_ROWS)
        return np.asarray((totals + GUESS_ROWS * scale * guess) / (self._rows + GUESS_ROWS))


@dataclass(frozen=True)
class Metric:
    """A whitening, and the squared length that each part of a difference has under it.

    The arrays have one entry a class.
    """

    whitening: Doubles
    window: Doubles
    sample: Doubles
    drift: Doubles
    tilt: float


class Spread:
    """The covariances that a catalog's classes share. `drifts` has a diagonal for each class."""

    def __init__(
        self,
        windows: Sequence[Scatter],
        samples: Sequence[Scatter],
        drifts: Doubles,
        *,
        is_spectrum: bool,
    ) -> None:
        dim = drifts.shape[1]
        self._windows = Pool(windows, _prior_window(dim, is_spectrum))
        self._samples = Pool(samples, self._windows.covariance)
        self._drifts, self._tilt = drifts, is_spectrum * tilt_covariance(dim)

    def metric(self, window: float, sample: float, gap: float, bands: int) -> Metric:
        """For those shares of the two kinds of noise and a speed `gap`, in the lowest `bands`."""
        covariance = (
            window * self._windows.covariance
            + sample * self._samples.covariance
            + np.diag(drift_share(gap) * self._drifts.mean(axis=0))
            + tilt_share(gap) * self._tilt
        )
        whitening = np.zeros((len(covariance), bands))
        whitening[:bands] = _whitening(covariance[:bands, :bands])
        precision = whitening @ whitening.T
        shared = float(np.vdot(precision, self._windows.covariance))
        windows = self._windows.lengths(precision, window, shared)
        return Metric(
            whitening,
            windows,
            self._samples.lengths(precision, sample, windows),
            self._drifts @ precision.diagonal(),
            float(np.vdot(precision, self._tilt)),
        )


def pairwise(first: RealsT, second: RealsT) -> RealsT:
    """Squared Euclidean distances (n, m) between rows (n, dim) and (m, dim)."""
    distances: RealsT = first @ (-2 * second.T)
    distances += np.vecdot(first, first)[:, None]
    distances += np.vecdot(second, second)
    return np.maximum(distances, 0, out=distances)
