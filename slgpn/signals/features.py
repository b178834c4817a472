"""What the ONNX graph is fed. Training and serving share this one function."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from slgpn.signals.arrays import Floats

POWER_FLOOR = 1e-7


@dataclass(frozen=True)
class FrontEnd:
    """A model's input: the log spectrum of the whole signal, or its raw windows."""

    kind: Literal["spectrum", "waveform"] = "spectrum"
    window: int = 1024
    bands: int = 112

    @property
    def width(self) -> int:
        return self.bands if self.kind == "spectrum" else self.window


def features(signals: Floats, front_end: FrontEnd) -> Floats:
    """Turn standardised `signals` (n, length) into graph inputs (n, frames, width)."""
    window = front_end.window
    if front_end.kind == "waveform":
        return np.ascontiguousarray(sliding_window_view(signals, window, axis=1)[:, ::window])
    frames = sliding_window_view(signals, window, axis=1)[:, :: window // 2]
    ramp = np.minimum(np.arange(window) + 0.5, np.arange(window)[::-1] + 0.5) / (window / 4)
    taper = (np.sin(np.pi / 2 * np.minimum(ramp, 1)) ** 2).astype(np.float32)
    spectrum = fft.rfft(frames * taper)[..., 1 : 1 + 4 * front_end.bands]
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1) / window
    levels: Floats = np.log(power.reshape(len(signals), 1, -1, 4).mean(axis=-1) + POWER_FLOOR)
    levels -= levels.mean(axis=-1, keepdims=True)
    return levels
