"""What the ONNX graph is fed. Training and serving share this one function."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from slgpn.signals.arrays import Doubles, Floats

POWER_FLOOR = 1e-6
"""Against a signal of unit variance: 60 dB down."""
BINS_PER_BAND = 2
CHUNK_FRAMES = 128
FLOOR_FRAME = 64
"""Points. Most frames this short fall between two impacts."""
FLOOR_FRAMES = 4096
"""So many, spread over a long recording, leave less noise than its moods do."""
FLOOR_GROUP = 4
"""Frames share one logarithm of their product, which float32 can hold for this many."""
FLOOR_CHUNK_POINTS = 2**14
"""Frames of more points than this take memory that is paged in anew for every batch."""
_BAND_MEAN = np.full(2 * BINS_PER_BAND, 1 / BINS_PER_BAND, np.float32)


@dataclass(frozen=True)
class FrontEnd:
    """A model's input: the log spectrum of the whole signal, or its raw windows."""

    kind: Literal["spectrum", "waveform"] = "spectrum"
    window: int = 1024
    bands: int = 240
    """These end at 15/16 of half the rate. Above that, an anti-alias filter leaves little."""
    floor: bool = False
    """Whether the spectrum is followed by its floor: what is heard between the impacts."""

    def __post_init__(self) -> None:
        sizes = isinstance(self.window, int) and isinstance(self.bands, int) and self.window > 0
        if self.floor and (self.kind != "spectrum" or self.window < FLOOR_FRAME * FLOOR_GROUP):
            raise ValueError("Only a spectrum has a floor.")
        if not sizes or not (
            self.kind == "waveform" or (self.kind == "spectrum" and 0 < self.reach <= 1)
        ):
            raise ValueError("No such front end can be computed.")

    @property
    def width(self) -> int:
        return self.bands + self.floor_bands if self.kind == "spectrum" else self.window

    @property
    def floor_bands(self) -> int:
        return int(self.reach * FLOOR_FRAME / 2) if self.floor else 0

    @property
    def reach(self) -> float:
        """Where the bands end, as a share of half the rate."""
        return 2 * BINS_PER_BAND * self.bands / self.window

    def band_centres(self, rate: float) -> Doubles:
        """In Hz."""
        return ((np.arange(self.bands) + 0.5) * BINS_PER_BAND + 0.5) * rate / self.window


def features(signals: Floats, front_end: FrontEnd) -> Floats:
    """Turn standardised `signals` (n, length) into graph inputs (n, frames, width).

    The spectrum averages power before it takes the logarithm, so that a rare impact counts with
    all of its energy. Its mean level is then removed.
    """
    window = front_end.window
    if front_end.kind == "waveform":
        return np.ascontiguousarray(_frames(signals, window, window))
    frames = _frames(signals, window, window // 2)
    count = frames.shape[1]
    if count == 1:
        power = _band_power(frames, front_end)
    else:
        power = np.zeros((len(signals), 1, front_end.bands), np.float32)
        for start in range(0, count, CHUNK_FRAMES):
            chunk = _band_power(frames[:, start : start + CHUNK_FRAMES], front_end)
            power += chunk.sum(axis=1, keepdims=True) / count
    power += POWER_FLOOR
    levels: Floats = np.log(power, out=power)
    levels -= levels.sum(axis=-1, keepdims=True) / front_end.bands
    if not front_end.floor:
        return levels
    return np.concatenate([levels, _floor(signals, front_end.floor_bands)], axis=-1)


def _floor(signals: Floats, bands: int) -> Floats:
    """The mean of short frames' log power (n, 1, bands), less its mean level.

    Here the logarithm comes first, so that the quiet frames count as much as the loud ones.
    """
    length = signals.shape[1]
    if len(signals) > (step := max(FLOOR_CHUNK_POINTS // length, 1)):
        starts = range(0, len(signals), step)
        return np.concatenate([_floor(signals[start : start + step], bands) for start in starts])
    groups = min(2 * length // FLOOR_FRAME, FLOOR_FRAMES) // FLOOR_GROUP
    count = groups * FLOOR_GROUP
    slack = length - FLOOR_FRAME
    if count < FLOOR_FRAMES:
        frames = _view(signals, FLOOR_FRAME, slack // (count - 1), count)
    else:
        frames = _view(signals, FLOOR_FRAME, 1, slack + 1)[:, (slack * _places()).astype(np.intp)]
    parts = frames.copy().reshape(-1, FLOOR_FRAME) @ _short_dft(bands)
    power, sines = np.square(parts, out=parts)
    power += sines
    power += POWER_FLOOR
    logs = np.log(np.multiply.reduce(power.reshape(len(signals), FLOOR_GROUP, -1), axis=1))
    totals = np.add.reduce(logs.reshape(-1, groups, bands), axis=1, keepdims=True)
    totals -= np.add.reduce(totals, axis=-1, keepdims=True) / bands
    return np.asarray(totals / count)


@cache
def _places() -> Doubles:
    """Uneven, from 0 to 1. Even steps would meet a tone of their period at one phase only."""
    steps = np.arange(FLOOR_FRAMES)
    return np.asarray((steps + steps**2 * np.sqrt(2) % 1) / FLOOR_FRAMES)


@cache
def _short_dft(bands: int) -> Floats:
    """Cosines and sines (2, frame, bands) under Hann's window, and deaf to an offset."""
    phase = 2 * np.pi * (np.arange(FLOOR_FRAME)[:, None] + 0.5) / FLOOR_FRAME
    angles, taper = phase * np.arange(1, bands + 1), np.sin(phase / 2) ** 2
    waves = taper * np.stack([np.cos(angles), np.sin(angles)])
    waves -= taper * waves.sum(axis=1, keepdims=True) / taper.sum()
    return np.asarray(waves / np.sqrt(FLOOR_FRAME), np.float32)


def _frames(signals: Floats, window: int, max_hop: int) -> Floats:
    """A view (n, frames, window) of evenly spaced frames that reach from end to end."""
    slack = signals.shape[1] - window
    if slack == 0:
        return signals[:, None]
    hop = slack // -(-slack // max_hop)
    return _view(signals, window, hop, slack // hop + 1)


def _view(signals: Floats, window: int, hop: int, count: int) -> Floats:
    """`sliding_window_view` does the same, in more time than a window's FFT takes."""
    whole = np.ascontiguousarray(signals)
    strides = whole.shape[1] * whole.itemsize, hop * whole.itemsize, whole.itemsize
    return np.ndarray((len(whole), count, window), whole.dtype, whole, strides=strides)


def _band_power(frames: Floats, front_end: FrontEnd) -> Floats:
    # Only with a `norm` does NumPy keep to float32, which is four times as fast.
    spectrum = np.fft.rfft(frames * _taper(front_end.window), norm="ortho")
    parts = spectrum[..., 1 : 1 + BINS_PER_BAND * front_end.bands].view(np.float32)
    squares = np.square(parts).reshape(*frames.shape[:2], front_end.bands, -1)
    power: Floats = squares @ _BAND_MEAN
    return power


@cache
def _taper(window: int) -> Floats:
    """Tukey's window with a flat middle half."""
    position = np.arange(window) + 0.5
    ramp = np.minimum(np.minimum(position, position[::-1]) / (window / 4), 1)
    return np.asarray(np.sin(np.pi / 2 * ramp) ** 2, np.float32)
