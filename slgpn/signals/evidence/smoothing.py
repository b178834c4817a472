"""Smoothers, tapers and FFTs, along the last axis."""

import math
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from slgpn.signals.arrays import Doubles, Floats

Real = TypeVar("Real", np.float32, np.float64)


def local_median(values: NDArray[Real], width: int) -> NDArray[Real]:
    """The medians of blocks of about `width` values, joined by straight lines."""
    length = values.shape[-1]
    count = max(length // max(width, 1), 1)
    width = length // count
    starts = np.linspace(0, length - width, count).round().astype(np.intp)
    blocks = values[..., starts[:, None] + np.arange(width)]
    medians = np.sort(blocks, axis=-1)[..., width // 2]
    place = np.interp(np.arange(length), starts + (width - 1) / 2, np.arange(count))
    left = place.astype(np.intp)
    slopes = np.diff(medians, axis=-1, append=medians[..., -1:])
    return np.asarray(medians[..., left] + slopes[..., left] * (place - left).astype(values.dtype))


def local_mean(values: Doubles, reach: int) -> Doubles:
    """The mean of the values up to `reach` away. A straight line stays as it is, to its ends."""
    padded = np.pad(values - values[0], (reach + 1, reach), "reflect", reflect_type="odd")
    total, width = np.cumsum(padded), 2 * reach + 1
    return np.asarray(values[0] + (total[width:] - total[:-width]) / width)


def taper(length: int, share: float) -> Floats:
    """A Tukey window, of which `share` is not flat."""
    ramp = max(round(length * share / 2), 1)
    window = np.ones(length, np.float32)
    window[:ramp] = np.sin(np.pi / 2 * (np.arange(ramp) + 0.5) / ramp) ** 2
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
