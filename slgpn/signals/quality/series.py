"""Sums over time for one signal of shape (length,), or for a stack of shape (length, n).

With time on the first axis, one signal is a plain vector and its statistics are scalars. On a
short window the time goes into NumPy's calls, not their work, so each case gets its cheapest.
"""

from typing import Any

import numpy as np

from slgpn.signals.arrays import Floats, Mask

# Beyond this, a dot product's running total in float32 loses the small terms.
MAX_DOT_POINTS = 2**16
_ONES = np.ones(MAX_DOT_POINTS, np.float32)


def extremes(series: Floats) -> tuple[Any, Any]:
    if series.ndim == 1:
        return series[series.argmin()], series[series.argmax()]
    return series.min(axis=0), series.max(axis=0)


def total(series: Floats) -> Any:
    if len(series) > MAX_DOT_POINTS:
        return series.sum(axis=0)
    ones = _ONES[: len(series)]
    return ones.dot(series) if series.ndim == 1 else ones @ series


def energy(series: Floats) -> Any:
    if len(series) > MAX_DOT_POINTS:
        return np.square(series).sum(axis=0)
    return series.dot(series) if series.ndim == 1 else np.vecdot(series.T, series.T)


def count(mask: Mask) -> Any:
    if mask.ndim == 1:
        return np.count_nonzero(mask)
    return np.bitwise_count(np.packbits(mask.T, axis=1)).sum(axis=1, dtype=np.uint32)
