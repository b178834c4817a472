"""The modes of all of a catalog's classes side by side, with the spread that they share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.modes import SHORT_NOISE, Modes, Summary
from slgpn.diagnosis.spread import Metric, Spread, drift_share, pairwise, tilt_share
from slgpn.signals.arrays import Doubles, Indices, Mask

MIN_NOISE_SHARE = 0.3
"""A query is never held to less than this share of the noise of a mode's members: short samples
cannot show what stays the same over a long time."""
GRID_STEPS = 2
"""Metrics are worked out at this many lengths an octave, and as many speed gaps."""
MAX_GAP = 2.0
MAX_VIEWS = 32
ALL = slice(None)


class View(NamedTuple):
    metric: Metric
    centres: Doubles
    """The modes' centres, whitened."""
    separation: float
    """The least squared distance between two classes' largest modes. Infinite with one class."""


class Layout:
    def __init__(
        self, summaries: Sequence[Summary], priors: Doubles, healthy: Mask, calibration: Calibration
    ) -> None:
        """`priors` are the classes' log odds before a query is seen."""
        self.summaries, self.priors, self.is_spectrum = summaries, priors, calibration.is_spectrum
        self.modes = modes = Modes.join([summary.modes for summary in summaries])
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
        self._spread = Spread(
            [summary.windows for summary in summaries],
            [summary.recordings for summary in summaries],
            np.stack([summary.drift for summary in summaries]),
            is_spectrum=self.is_spectrum,
        )
        self._coverage = min(summary.coverage for summary in summaries)
        self._views: dict[tuple[float, float, float, int], View] = {}

    def view(self, noise: float, gap: float, coverage: float = 1.0) -> View:
        """The modes as a query of that noise, speed gap and coverage should see them."""
        window, sample = (
            float(shares @ self.share) / len(self.starts) for shares in self._noise(noise)
        )
        return self._view(window, sample, gap, coverage)

    def unlabelled_view(self, noise: float, gap: float) -> View:
        """Shaped by windows alone. Samples' spread about their modes would hide a wrong label."""
        return self._view(noise, 0.0, gap, 1.0)

    def _view(self, window: float, sample: float, gap: float, coverage: float) -> View:
        share = min(coverage, self._coverage) if self.is_spectrum else 1
        bands = max(int(share * self.modes.centre.shape[1]), 1)
        key = _on_grid(window), _on_grid(sample), _on_grid(min(gap, MAX_GAP)), bands
        view = self._views.get(key)
        if view is None:
            metric = self._spread.metric(*key)
            centres = self.modes.centre @ metric.whitening
            apart = pairwise(centres[self.largest], centres[self.largest])
            np.fill_diagonal(apart, np.inf)
            if len(self._views) >= MAX_VIEWS:
                self._views.clear()
            view = self._views[key] = View(metric, centres, float(apart.min()))
        return view

    def noise_variances(self, metric: Metric, noise: float) -> tuple[Doubles, Doubles]:
        """The squared distances from each mode that window and sample noise give its queries."""
        window, sample = self._noise(noise)
        return window * metric.window[self.owner], sample * metric.sample[self.owner]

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
        outside = np.maximum(np.maximum(self.modes.slowest - speed, speed - self.modes.fastest), 0)
        return np.fmin.reduceat(outside, self.starts)

    def _noise(self, noise: float) -> tuple[Doubles, Doubles]:
        """The shares of window noise and of sample noise between a query and each mode.

        A query varies as the mode's members do. What it has beyond that, by being shorter, varies
        as a window does.
        """
        native = self.modes.native
        total = np.maximum(noise, MIN_NOISE_SHARE * native) + self.modes.noise
        sample = np.where(native > SHORT_NOISE, 0, np.minimum(total, native + self.modes.noise))
        return total - sample, sample


def _on_grid(value: float) -> float:
    return 2 ** (round(GRID_STEPS * math.log2(value)) / GRID_STEPS) if value > 1e-5 else 0.0
