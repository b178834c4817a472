"""How far apart two recordings of one class may lie, and in which directions.

Their difference has several parts. Noise falls as the recordings get longer. Drift, band by band,
comes with any change of speed, as lines move. Tilt grows with that change. Variances are in
squared natural logarithms of power, and a speed gap is the logarithm of a ratio of speeds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self, TypeVar

import numpy as np

from slgpn.diagnosis.axis import Axis, broad_shapes, cosines, prior_window, tilt_covariance
from slgpn.signals.arrays import Doubles, Floats, Indices

RealsT = TypeVar("RealsT", Floats, Doubles)

PRIOR_ROWS = 8.0
"""The weight of the prior covariance against measured windows."""
SHRINKAGE_ROWS = 300.0
"""With this many windows, a measured covariance and its stationary part count equally."""

GUESS_ROWS = 4.0
"""The weight of what the other classes show against a class's own rows."""
MAX_CLASS_ROWS = 100.0
"""No class counts for more rows than this in what is shared, whatever its size."""
MAX_LEVERAGE = 0.6

STEADY_DRIFT = 0.02
"""The share of the full drift that is allowed at an unchanged speed."""
HALF_DRIFT_GAP = 0.01
"""By this change of speed, a line in the middle of the spectrum has moved by half a band. Drift
sets in steeply around it, so that a tacho's error opens no room for a new fault."""
STEADY_TILT = 6e-4
TILT_PER_GAP = 0.025


def drift_share(gap: Doubles | float) -> Doubles | float:
    return STEADY_DRIFT + gap**4 / (gap**4 + HALF_DRIFT_GAP**4)


def tilt_share(gap: Doubles | float) -> Doubles | float:
    return STEADY_TILT + TILT_PER_GAP * gap**2


def _whitening(covariance: Doubles) -> Doubles:
    """Rows times this have a mean square of 1 as their squared length."""
    return np.asarray(np.linalg.inv(np.linalg.cholesky(covariance)).T / np.sqrt(len(covariance)))


@cache
def prior_whitening(axis: Axis) -> Floats:
    """The metric for single windows before any has been measured."""
    return _whitening(prior_window(axis)).astype(np.float32)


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

    def __init__(self, scatters: Sequence[Scatter], prior: Doubles, basis: Doubles) -> None:
        self._covariances = np.stack([scatter.covariance for scatter in scatters])
        self._rows = np.minimum([scatter.rows for scatter in scatters], MAX_CLASS_ROWS)
        total = self._rows.sum()
        measured = (self._rows.astype(np.float32) @ self._covariances).reshape(prior.shape)
        blend = (measured + PRIOR_ROWS * prior) / (total + PRIOR_ROWS)
        stationary = basis.T * np.vecdot(basis @ blend, basis) @ basis
        shrunk = (measured + SHRINKAGE_ROWS * stationary) / (total + SHRINKAGE_ROWS)
        self.covariance: Doubles = shrunk if total else prior

    def flattery(self, precision: Doubles, weight: float) -> Doubles:
        """How much closer each class's rows look than new ones will, for having shaped `precision`.

        This pool has `weight` in it.
        """
        rows = self._rows.sum() + SHRINKAGE_ROWS
        leverage = weight * len(precision) * self._own(precision) / rows
        return np.asarray(1 / (1 - np.minimum(leverage, MAX_LEVERAGE)))

    def lengths(self, precision: Doubles, flattery: Doubles, guess: Doubles | float) -> Doubles:
        """Each class's mean squared distance.

        A class with few rows leans on its `guess`, scaled by how the guess does for the others.
        """
        totals = self._rows * self._own(precision) * flattery
        scale = (np.sum(totals / guess) + GUESS_ROWS) / (self._rows.sum() + GUESS_ROWS)
        return np.asarray((totals + GUESS_ROWS * scale * guess) / (self._rows + GUESS_ROWS))

    def _own(self, precision: Doubles) -> Floats:
        return np.asarray(self._covariances @ precision.astype(np.float32).ravel())


class Shares(NamedTuple):
    """How much of each part a difference holds."""

    window: float
    sample: float
    length: float
    gap: float


@dataclass(frozen=True)
class Metric:
    """A whitening, and the squared length that each part of a difference has under it.

    The arrays have one entry a class.
    """

    whitening: Doubles
    window: Doubles
    sample: Doubles
    length: Doubles
    drift: Doubles
    tilt: float
    flattery: tuple[Doubles, Doubles]
    """Of the windows and of the samples: see `Pool.flattery`."""


class Spread:
    """The covariances that a catalog's classes share. `drifts` has a diagonal for each class."""

    def __init__(
        self, windows: Sequence[Scatter], samples: Sequence[Scatter], drifts: Doubles, axis: Axis
    ) -> None:
        self._windows = Pool(windows, prior_window(axis), cosines(axis))
        self._samples = Pool(samples, self._windows.covariance, cosines(axis))
        self._drifts, self._axis = drifts, axis
        # A long recording's spectrum leans to its loudest windows. Its floor is their plain mean.
        self._length = self._windows.covariance * np.outer(~axis.in_floor, ~axis.in_floor)

    def metric(self, shares: Shares, bands: Indices) -> Metric:
        """Under which every direction within those `bands` varies alike."""
        covariance = (
            shares.window * self._windows.covariance
            + shares.sample * self._samples.covariance
            + shares.length * self._length
            + np.diag(drift_share(shares.gap) * self._drifts.mean(axis=0))
            + tilt_share(shares.gap) * tilt_covariance(self._axis)
        )
        whitening = np.zeros((len(covariance), len(bands)))
        whitening[bands] = _whitening(covariance[np.ix_(bands, bands)])
        precision = whitening @ whitening.T
        flattery = (
            self._windows.flattery(precision, shares.window),
            self._samples.flattery(precision, shares.sample),
        )
        return self._measured(whitening, precision, flattery)

    def broad(self, fine: Metric) -> Metric:
        """`fine`, with each direction weighed by how much classes differ in it beside the noise.

        Its squared distance is the log likelihood ratio of a new class against the enrolled one.
        In a short recording most directions hold only noise, which would drown the others.
        """
        bands = fine.whitening.shape[1]
        shapes = fine.whitening.T @ broad_shapes(self._axis)
        weighed = shapes @ _whitening(shapes.T @ shapes + np.eye(shapes.shape[1]) / bands)
        whitening = fine.whitening @ (weighed * np.sqrt(bands) / np.linalg.norm(weighed))
        # The fine precision stands twice in this one, and flatters twice.
        windows, samples = fine.flattery
        return self._measured(whitening, whitening @ whitening.T, (windows**2, samples**2))

    def _measured(
        self, whitening: Doubles, precision: Doubles, flattery: tuple[Doubles, Doubles]
    ) -> Metric:
        shared = float(np.vdot(precision, self._windows.covariance))
        windows = self._windows.lengths(precision, flattery[0], shared)
        return Metric(
            whitening,
            windows,
            self._samples.lengths(precision, flattery[1], windows),
            windows / shared * np.vdot(precision, self._length),
            self._drifts @ precision.diagonal(),
            float(np.vdot(precision, tilt_covariance(self._axis))),
            flattery,
        )


def pairwise(first: RealsT, second: RealsT) -> RealsT:
    """Squared Euclidean distances (n, m) between rows (n, dim) and (m, dim)."""
    distances: RealsT = first @ (-2 * second.T)
    distances += np.vecdot(first, first)[:, None]
    distances += np.vecdot(second, second)
    return np.maximum(distances, 0, out=distances)
