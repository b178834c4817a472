"""The modes of all of a catalog's classes side by side, with the spread that they share."""

from collections.abc import Sequence

import numpy as np

from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.modes import Modes, Summary
from slgpn.diagnosis.spread import Metric, Spread, drift_share, tilt_share
from slgpn.signals.arrays import Doubles, Floats

MAX_CLASS_ROWS = 100.0
"""No class counts for more windows than this in the shared spread, whatever its size."""
MIN_NOISE_SHARE = 0.3
"""A query is never held to less than this share of the noise of a mode's longest member: short
samples cannot show what stays the same over a long time."""
GRID_STEPS = 2
"""Metrics are worked out at this many lengths an octave, and as many speed gaps."""


class Layout:
    def __init__(self, summaries: Sequence[Summary], calibration: Calibration) -> None:
        self.summaries = summaries
        self.modes = modes = Modes.join([summary.modes for summary in summaries])
        counts = [len(summary.modes.size) for summary in summaries]
        self.owner = np.repeat(np.arange(len(counts)), counts)
        """Each mode's class."""
        self.starts = np.cumsum([0, *counts[:-1]])
        """Each class's first mode."""
        self.share = modes.size / np.add.reduceat(modes.size, self.starts)[self.owner]
        """The share of its class's samples that each mode holds."""
        self.origin: Floats = modes.centre.mean(axis=0)
        """Distances are worked out about this point, to keep float32 exact enough."""
        # A mode with few members cannot show its own excess, and borrows the others'.
        freedom = modes.size - 1
        typical = np.median(modes.excess[freedom > 0]) if freedom.any() else 0.0
        self.excess = (freedom * modes.excess + typical) / modes.size
        self._spread = Spread.pooled(
            np.stack([summary.scatter for summary in summaries]),
            np.minimum([summary.rows for summary in summaries], MAX_CLASS_ROWS),
            np.stack([summary.drift for summary in summaries]),
            is_spectrum=calibration.is_spectrum,
        )
        self._coverage = min(summary.coverage for summary in summaries)
        self._is_spectrum = calibration.is_spectrum
        self._metrics: dict[tuple[float, float, int], tuple[Metric, Floats]] = {}

    def metric(self, noise: float, gap: float, coverage: float = 1.0) -> tuple[Metric, Floats]:
        """The metric for such a query, and the centres under it."""
        total = float(np.average(self._noise(noise), weights=self.share))
        share = min(coverage, self._coverage) if self._is_spectrum else 1
        gap = _on_grid(min(gap, 2)) if gap > 1e-3 else 0.0
        key = _on_grid(total), gap, max(int(share * len(self.origin)), 1)
        if key not in self._metrics:
            metric = self._spread.metric(*key)
            self._metrics[key] = metric, (self.modes.centre - self.origin) @ metric.whitening
        return self._metrics[key]

    def noise_variance(self, metric: Metric, noise: float) -> Doubles:
        """The squared distance from each mode that noise alone gives a query of its class."""
        return self._noise(noise) * metric.window[self.owner]

    def drift_variance(self, metric: Metric, gap: Doubles | float) -> Doubles:
        """What a speed `gap` adds to that, with the variety among the mode's members."""
        return (drift_share(gap) + self.excess) * metric.drift[self.owner] + tilt_share(
            gap
        ) * metric.tilt

    def gaps(self, speed: float) -> Doubles:
        """How far `speed` is from the speeds of each class. NaN where either is not known."""
        outside = np.maximum(np.maximum(self.modes.slowest - speed, speed - self.modes.fastest), 0)
        return np.fmin.reduceat(outside, self.starts)

    def _noise(self, noise: float) -> Doubles:
        return np.maximum(noise, MIN_NOISE_SHARE * self.modes.finest) + self.modes.noise


def _on_grid(value: float) -> float:
    return float(2 ** (round(GRID_STEPS * np.log2(value)) / GRID_STEPS))
