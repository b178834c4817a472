"""What an embedding's dimensions are, and how they vary before anything has been measured."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from slgpn.diagnosis.bundle import Calibration
from slgpn.signals.arrays import Doubles, Indices, Mask

WINDOW_VARIANCE, FLOOR_VARIANCE = 0.25, 0.06
"""Of one window's log power, for noise: in a band of four bins, and in a band of the floor."""
WINDOW_TILT = 0.02
"""Tilt between windows, as some hold an impact and others do not."""
SHAPES, SHAPE_VARIANCE, SHAPE_KNEE = 60, 2.0, 8.0
"""Classes differ by this many cosines along each part, by less and less beyond the knee."""


@dataclass(frozen=True)
class Axis:
    """A log spectrum and then its floor, each from the lowest band up, or else free features."""

    bands: int
    floor_bands: int = 0
    is_spectrum: bool = True

    @classmethod
    def of(cls, dim: int, calibration: Calibration) -> Self:
        return cls(dim - calibration.floor_bands, calibration.floor_bands, calibration.is_spectrum)

    @property
    def dim(self) -> int:
        return self.bands + self.floor_bands

    @property
    def in_floor(self) -> Mask:
        return np.arange(self.dim) >= self.bands

    @property
    def order(self) -> Indices:
        """Each dimension's place in its own part."""
        return np.arange(self.dim) - self.bands * self.in_floor

    @property
    def counts(self) -> Indices:
        """The size of each dimension's part."""
        return np.where(self.in_floor, self.floor_bands, self.bands)

    @property
    def same_part(self) -> Mask:
        return np.asarray(self.in_floor[:, None] == self.in_floor)

    def covered(self, coverage: float) -> Indices:
        """The dimensions that lie within that share of the bandwidth."""
        share = coverage if self.is_spectrum else 1
        return np.flatnonzero(self.order + 1 <= np.maximum(share * self.counts, 1))


@cache
def tilt_covariance(axis: Axis) -> Doubles:
    """Smooth changes to a log spectrum: broad humps, a slope, and any level."""
    position = axis.order / axis.counts
    squares = (position[:, None] - position) ** 2
    smooth = np.exp(-25 * squares) + 3 * np.exp(-squares / 2) + 100
    return np.asarray(axis.is_spectrum * axis.same_part * smooth)


@cache
def cosines(axis: Axis) -> Doubles:
    """The cosine transform. It diagonalises a covariance that is the same all along each part."""
    basis = axis.same_part * np.cos(np.pi * np.outer(axis.order, (axis.order + 0.5) / axis.counts))
    return np.asarray(basis / np.linalg.norm(basis, axis=1, keepdims=True))


@cache
def broad_shapes(axis: Axis) -> Doubles:
    """Columns: the ways in which one class's spectrum differs from another's, each to scale."""
    variances = SHAPE_VARIANCE * axis.counts / axis.bands / (1 + (axis.order / SHAPE_KNEE) ** 2)
    return np.asarray((cosines(axis).T * np.sqrt(variances))[:, axis.order < SHAPES])


@cache
def prior_window(axis: Axis) -> Doubles:
    variances = np.where(axis.in_floor, FLOOR_VARIANCE, WINDOW_VARIANCE)
    return np.asarray(np.diag(variances) + WINDOW_TILT * tilt_covariance(axis))
