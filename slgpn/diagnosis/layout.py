"""The modes of all of a catalog's classes side by side, with the spread that they share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slgpn.diagnosis.axis import Axis
from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.modes import ALL, SHORT_NOISE, Modes, Summary
from slgpn.diagnosis.spread import Metric, Shares, Spread, drift_share, pairwise, tilt_share
from slgpn.signals.arrays import Doubles, Floats, Indices, Mask

LENGTH_SHARE = 0.3
"""A query that is longer than a mode's members differs from their mean by this share of their
noise, however many they are: short samples cannot show what is rare and loud."""
GRID_STEPS = 2
"""Metrics are worked out at this many lengths an octave, and as many speed gaps."""
MAX_GAP = 2.0
FAR_GAP = 1.4
MAX_VIEWS = 64


class View(NamedTuple):
    metric: Metric
    whitening: Floats
    """The metric's, in the type that is twice as fast."""
    centres: Doubles
    """The modes' centres, whitened."""
    separation: Doubles
    """The squared distance from each class's largest mode to the nearest other class's. Infinite
    with one class."""


class Layout:
    def __init__(
        self, summaries: Sequence[Summary], priors: Doubles, healthy: Mask, calibration: Calibration
    ) -> None:
        """`priors` are the classes' log odds before a query is seen."""
        self.summaries, self.priors = summaries, priors
        self.modes = modes = Modes.join([summary.modes for summary in summaries])
        self.axis = Axis.of(modes.centre.shape[1], calibration)
        counts = [len(summary.modes.size) for summary in summaries]
        self.owner = np.repeat(np.arange(len(counts)), counts)
        """Each mode's class."""
        self.healthy = healthy[self.owner]
        """Whether each mode's class is."""
        self.starts = np.cumsum([0, *counts[:-1]])
        """Each class's first mode."""
        self.share = modes.size / np.add.reduceat(modes.size, self.starts)[self.owner]
        """The share of its class's samples that each mode holds."""
        self.largest = np.lexsort((-modes.size, self.owner))[self.starts]
        """Each class's largest mode."""
        self.rows = np.array([summary.windows.rows for summary in summaries])[self.owner]
        """How many windows have shown how much each mode's class varies."""
        self._spread = Spread(
            [summary.windows for summary in summaries],
            [summary.recordings for summary in summaries],
            np.stack([summary.drift for summary in summaries]),
            self.axis,
        )
        self._coverage = min(summary.coverage for summary in summaries)
        self._views: dict[tuple[Shares, int, bool, bool], View] = {}

    def view(self, noise: float, gap: float, coverage: float = 1.0, *, broad: bool = False) -> View:
        """The modes as a query of that noise, speed gap and coverage should see them."""
        return self._view(Shares(*self._typical(noise), gap), coverage, broad)

    def far_view(self, noise: float, coverage: float, *, floor: bool) -> View:
        """What is left of the modes when no change of speed may count."""
        return self._view(Shares(*self._typical(noise), FAR_GAP), coverage, True, floor)

    def unlabelled_view(self, noise: float, gap: float) -> View:
        """Shaped by windows alone. Samples' spread about their modes would hide a wrong label."""
        return self._view(Shares(noise, 0.0, 0.0, gap), 1.0, False)

    def _view(self, shares: Shares, coverage: float, broad: bool, floor: bool = True) -> View:
        bands = self.axis.covered(min(coverage, self._coverage))
        bands = bands if floor else bands[bands < self.axis.bands]
        shares = Shares(*map(_on_grid, shares._replace(gap=min(shares.gap, MAX_GAP))))
        view = self._views.get(key := (shares, len(bands), broad, floor))
        if view is None:
            if broad:
                metric = self._spread.broad(self._view(shares, coverage, False, floor).metric)
            else:
                metric = self._spread.metric(shares, bands)
            centres = self.modes.centre @ metric.whitening
            apart = pairwise(centres[self.largest], centres[self.largest])
            np.fill_diagonal(apart, np.inf)
            if len(self._views) >= MAX_VIEWS:
                self._views.clear()
            view = self._views[key] = View(
                metric, metric.whitening.astype(np.float32), centres, apart.min(axis=1)
            )
        return view

    def noise_variances(self, metric: Metric, noise: float) -> tuple[Doubles, Doubles]:
        """The squared distances from each mode that window and sample noise give its queries."""
        window, sample, length = self._noise(noise)
        short = window * metric.window[self.owner] + length * metric.length[self.owner]
        return short, sample * metric.sample[self.owner]

    def noise_variance(self, metric: Metric, noise: float) -> Doubles:
        window, sample = self.noise_variances(metric, noise)
        return window + sample

    def drift_variance(
        self, metric: Metric, gap: Doubles | float, modes: Indices | slice = ALL
    ) -> Doubles:
        """What a speed `gap` adds to that, for those `modes`."""
        return drift_share(gap) * metric.drift[self.owner[modes]] + tilt_share(gap) * metric.tilt

    def gaps(self, speed: float) -> Doubles:
        """How far `speed` is from the speeds of each class. NaN where either is not known."""
        return np.fmin.reduceat(self.modes.gaps(speed, speed), self.starts)

    def _noise(self, noise: float) -> tuple[Doubles, Doubles, Doubles]:
        """The shares of window noise, sample noise and length between a query and each mode.

        A query varies as the mode's members do. What it has beyond that, by being shorter, varies
        as a window does.
        """
        native, total = self.modes.native, noise + self.modes.noise
        sample = np.where(native > SHORT_NOISE, 0, np.minimum(total, native + self.modes.noise))
        return total - sample, sample, LENGTH_SHARE * np.maximum(native - noise, 0)

    def _typical(self, noise: float) -> tuple[float, float, float]:
        """Those shares over all the classes."""
        window, sample, length = np.array(self._noise(noise)) @ self.share / len(self.starts)
        return window, sample, length


def _on_grid(value: float) -> float:
    return 2 ** (round(GRID_STEPS * math.log2(value)) / GRID_STEPS) if value > 1e-5 else 0.0
