"""Demodulation: the envelopes of a tree of frequency bands, sampled at given times."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from slgpn.signals.arrays import Doubles, Floats, Mask
from slgpn.signals.evidence.smoothing import (
    local_median,
    padded_rfft,
    quick_size,
    taper,
    windowed_ifft,
)
from slgpn.signals.recording import Recording

SPLITS = (1, 2, 4, 8)
MAX_LINE_SPLIT = 4
# A band is at least this many times as wide as the fault frequency that it has to carry.
MIN_WIDTH = 2.0
BLOCK_S = 2.0
MIN_BLOCK_POINTS, MAX_BLOCK_POINTS = 2**12, 2**17
MARGIN = 0.025
WHITENING_BINS = 100
LINE_CEILING = 16.0


@dataclass(frozen=True)
class Level:
    """The bandwidth cut into `split` parts, and the bands halfway between them."""

    split: int
    keeps_lines: bool = False
    """Most levels keep only each frequency's phase, which stops gear and inverter tones from
    beating in the envelope. That also hides a defect that hardly slips, so one keeps lines, cut to
    LINE_CEILING times the noise around them."""


@dataclass(frozen=True)
class Bands:
    levels: tuple[Level, ...]
    edges_hz: tuple[tuple[float, float], ...]
    keeps_lines: Mask

    @classmethod
    def carrying(cls, fault_hz: float, sample_rate: float) -> Self:
        """The bands that can hold impacts at `fault_hz`. There may be none."""
        top = sample_rate / 2
        splits = [split for split in SPLITS if top / split >= MIN_WIDTH * fault_hz]
        lines = [Level(min(split, MAX_LINE_SPLIT), keeps_lines=True) for split in splits[-1:]]
        levels = (*map(Level, splits), *lines)
        rows = [(level, step / 2) for level in levels for step in range(2 * level.split - 1)]
        return cls(
            levels,
            tuple((top * at / level.split, top * (at + 1) / level.split) for level, at in rows),
            np.array([level.keeps_lines for level, _ in rows], bool),
        )


def demodulate(recording: Recording, bands: Bands, edges: Doubles) -> tuple[Floats, Floats]:
    """Average over the cells between the rising times `edges`, a block of samples at a time.

    Returns the envelopes (bands, cells), each about 0 on average, and the plain signal (cells,).
    """
    rate, samples = recording.sample_rate, recording.samples
    points = np.clip(edges * rate, 0, len(samples))
    first, stop = math.floor(points[0]), math.ceil(points[-1])
    size = min(max(BLOCK_S * rate, MIN_BLOCK_POINTS), MAX_BLOCK_POINTS)
    bounds = np.linspace(first, stop, max(round((stop - first) / size), 1) + 1).astype(np.intp)
    sums = np.zeros((len(bands.edges_hz) + 1, len(edges) - 1), np.float32)
    for begin, end in pairwise(bounds):
        low = max(int(np.searchsorted(points, begin, side="right")) - 1, 0)
        high = min(int(np.searchsorted(points, end)), len(points) - 1)
        margin = math.ceil(MARGIN * (end - begin))
        start = max(begin - margin, 0)
        block = _standardise(samples[start : end + margin])
        cuts = (np.clip(points[low : high + 1], begin, end) - start) / len(block)
        rows = chain(_envelopes(block, bands.levels), [block[None]])
        sums[:, low:high] += np.concatenate([_integrate(row, cuts) for row in rows]) * len(block)
    sums /= np.maximum(np.diff(points), 1e-6).astype(np.float32)
    return sums[:-1], sums[-1]


def _standardise(block: Floats) -> Floats:
    """Zero mean and a peak of 1, padded to a length whose FFT is quick."""
    wide = np.where(np.isfinite(block), block, 0).astype(np.float64)
    wide -= wide.mean()
    wide *= 1 / (max(wide.max(), -wide.min()) or 1)
    padded = np.zeros(2 * quick_size(math.ceil(len(block) / 2)), np.float32)
    padded[: len(block)] = wide
    padded[: len(block)] *= taper(len(block), 2 * MARGIN)
    return padded


def _envelopes(block: Floats, levels: tuple[Level, ...]) -> Iterator[Floats]:
    spectrum = padded_rfft(block, len(block))[:-1]
    size = np.abs(spectrum) + np.float32(1e-20)
    phases = spectrum * (1 / size)
    lines = phases * np.minimum(size / local_median(size, WHITENING_BINS), LINE_CEILING)
    for level in levels:
        width = len(spectrum) // level.split
        parts = sliding_window_view(lines if level.keeps_lines else phases, width)[:: width // 2]
        envelope = np.abs(windowed_ifft(parts, taper(width, 0.2)))
        envelope /= envelope.mean(axis=1, keepdims=True) + 1e-20
        envelope -= 1
        yield envelope


def _integrate(rows: Floats, cuts: Doubles) -> Floats:
    """The integrals of `rows` between neighbouring `cuts`, where a row runs from 0 to 1."""
    length = rows.shape[1]
    place = cuts * length
    left = np.minimum(place.astype(np.intp), length - 1)
    rest = (left + 1 - place).astype(np.float32)
    total = np.cumsum(rows, axis=1).take(left, axis=1) - rows.take(left, axis=1) * rest
    return np.asarray(np.diff(total, axis=1) / length, np.float32)
