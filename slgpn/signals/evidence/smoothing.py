"""Smoothers, tapers and FFTs, along the last axis."""

import math
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from slgpn.signals.arrays import Doubles, Floats

Real = TypeVar("Real", np.float32, np.float64)
# NumPy transforms this many rows at once, and any that are left over at a fourth of the speed.
FFT_LANES = 4


def local_median(values: NDArray[Real], width: int) -> NDArray[Real]:
    """The medians of blocks of about `width` values, joined by straight lines."""
    length = values.shape[-1]
    count = max(length // max(width, 1), 1)
    width = length // count
    starts = np.linspace(0, length - width, count).round().astype(np.intp)
    medians = np.sort(sliding_window_view(values, width, axis=-1)[..., starts, :])[..., width // 2]
    # Before the first block's middle and after the last one's, the line is level.
    knots = np.concatenate([[0], starts + (width - 1) / 2, [length]])
    heights = np.concatenate([medians[..., :1], medians, medians[..., -1:]], axis=-1)
    spans = np.diff(np.ceil(knots)).astype(np.intp)
    slopes = np.diff(heights) / np.maximum(np.diff(knots), 1).astype(values.dtype)
    lines = np.asarray(slopes.repeat(spans, axis=-1), values.dtype)
    lines *= np.arange(length, dtype=values.dtype) - knots[:-1].astype(values.dtype).repeat(spans)
    lines += heights[..., :-1].repeat(spans, axis=-1)
    return lines


def local_mean(values: Doubles, reach: int) -> Doubles:
    """The mean of the values up to `reach` away. A straight line stays as it is, to its ends."""
    padded = np.pad(values - values[0], (reach + 1, reach), "reflect", reflect_type="odd")
    total, width = np.cumsum(padded), 2 * reach + 1
    return np.asarray(values[0] + (total[width:] - total[:-width]) / width)


def taper(length: int, share: float) -> Floats:
    """A Tukey window, of which `share` is not flat."""
    ramp = max(round(length * share / 2), 1)
    window = np.ones(length, np.float32)
    window[:ramp] = np.sin(np.pi / 2 * np.arange(0.5, ramp, dtype=np.float32) / ramp) ** 2
    window[-ramp:] = window[:ramp][::-1]
    return window


def quick_size(length: int) -> int:
    """A multiple of 32 from `length` up, with no prime factor above 5."""
    return min(
        odd << max(math.ceil(math.log2(max(length, 1) / odd)), 5)
        for odd in (1, 3, 5, 9, 15, 25, 27, 45)
    )


def padded_rfft(rows: Floats, size: int) -> NDArray[np.complex64]:
    """An orthonormal FFT. NumPy's own padding and default scaling make it six times slower."""
    padded = np.zeros((*rows.shape[:-1], size), np.float32)
    padded[..., : rows.shape[-1]] = rows
    return np.fft.rfft(padded, norm="ortho").astype(np.complex64, copy=False)


def windowed_ifft(rows: NDArray[np.complex64], window: Floats) -> NDArray[np.complex64]:
    """The orthonormal inverse FFT of each of `rows`, of shape (n, length), times `window`."""
    count = len(rows)
    # One row alone is no slower than a full set.
    spare = -count % FFT_LANES if count > 1 else 0
    stack = np.empty((count + spare, len(window)), np.complex64)
    np.multiply(rows, window.astype(np.complex64), out=stack[:count])
    stack[count:] = 0
    np.fft.ifft(stack, norm="ortho", out=stack)  # type: ignore[arg-type]
    return stack[:count]
