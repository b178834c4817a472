"""A recording of any length as curves of a few thousand points, for drawing."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from slgpn.signals.arrays import Doubles, Floats

MAX_FRAME_POINTS = 4096
MIN_FRAME_POINTS = 256
FRAMES_WANTED = 8
CHUNK_FRAMES = 64
RANGE_DB = 140


def outline(samples: Floats, columns: int) -> tuple[int, Floats, Floats]:
    """The points a column, and each column's lowest and highest. What is not finite counts as 0."""
    step = max(math.ceil(len(samples) / columns), 1)
    starts, finite = np.arange(0, len(samples), step), _finite(samples)
    return step, np.minimum.reduceat(finite, starts), np.maximum.reduceat(finite, starts)


def density_db(samples: Floats, rate: float) -> tuple[Doubles, Doubles]:
    """Welch's estimate of the power density, without 0 Hz: frequencies, and levels in dB."""
    wanted = 2 ** (len(samples) // FRAMES_WANTED).bit_length()
    width = min(max(wanted, MIN_FRAME_POINTS), MAX_FRAME_POINTS, len(samples))
    if width < 4:
        return np.empty(0), np.empty(0)
    frames = sliding_window_view(_finite(samples), width)[:: width // 2]
    taper, power = np.hanning(width), np.zeros(width // 2)
    for start in range(0, len(frames), CHUNK_FRAMES):
        chunk = frames[start : start + CHUNK_FRAMES].astype(np.float64)
        chunk -= chunk.mean(axis=1, keepdims=True)
        power += (np.abs(np.fft.rfft(chunk * taper)[:, 1:]) ** 2).sum(axis=0)
    power *= 2 / (rate * len(frames) * (taper**2).sum())
    floor = power.max() * 10 ** (-RANGE_DB / 10) or 10 ** (-RANGE_DB / 10)
    hz = np.arange(1, len(power) + 1, dtype=np.float64) * (rate / width)
    return hz, 10 * np.log10(np.maximum(power, floor))


def _finite(samples: Floats) -> Floats:
    return np.nan_to_num(samples, nan=0, posinf=0, neginf=0)
