"""A spectrum that ends far below half the sample rate, as after upsampling."""

from functools import lru_cache

import numpy as np

from slgpn.signals.arrays import Floats, Mask
from slgpn.signals.quality.flaw import Flaw, flaw
from slgpn.signals.quality.series import energy

FRAME_POINTS, MAX_FRAME_POINTS, MAX_FRAMES = 1024, 16_384, 16
# Shares of the needed band: where the screen listens, and the highest end that is a fault.
PROBES = (0.66, 0.72, 0.78, 0.84)
MAX_EDGE = 0.55
# The power density at the probes, with white noise at 1, below which a signal is looked at.
SCREEN = 10 ** (-48 / 10)
# The fall from the octave below an edge to the octave above it. Machines fall by much less.
CLIFF_DB = 52.0
TRANSITION = 1.25
MIN_EDGE_BINS = 12


def screen(series: Floats, band: float) -> Mask:
    """Which of the standardised `series`, of shape (length, ...), are silent high in `band`.

    `band` is the share of the spectrum that the model needs. Only the first frame is heard.
    """
    size = min(len(series), _frame(band))
    heard = series[:size].T.dot(_probes(size, band))
    tripped: Mask = energy(heard.T) < SCREEN
    return tripped


def check(standardised: Floats, rate: float, band: float) -> list[Flaw]:
    size = min(len(standardised), 4 * _frame(band))
    frames = standardised[: len(standardised) // size * size].reshape(-1, size)
    spectra = np.fft.rfft(frames[:: -(-len(frames) // MAX_FRAMES)] * _window(size))
    power = (spectra.real**2 + spectra.imag**2).sum(axis=0, dtype=np.float64)
    top = band * size / 2
    edges = np.arange(MIN_EDGE_BINS, int(MAX_EDGE * top))
    if not len(edges):
        return []
    totals = np.cumsum(10 * np.log10(power + 1e-30))
    start = (TRANSITION * edges).astype(int)
    stop = np.minimum(2 * start, int(0.9 * top))
    below = (totals[edges] - totals[edges // 2]) / (edges - edges // 2)
    falls = below - (totals[stop] - totals[start]) / (stop - start)
    if falls.max() < CLIFF_DB:
        return []
    edge = float(f"{edges[falls.argmax()] * rate / size:.2g}")
    return [
        flaw(
            "low_bandwidth",
            f"The signal holds nothing above about {edge:g} Hz, of the {band * rate / 2:g} Hz "
            "needed. It was upsampled or filtered: send it as recorded, or use a catalog with a "
            "lower sample rate.",
        )
    ]


def _frame(band: float) -> int:
    return min(int(FRAME_POINTS / band), MAX_FRAME_POINTS)


@lru_cache(maxsize=16)
def _window(size: int) -> Floats:
    """Unit energy, with leakage some 90 dB down."""
    window = np.kaiser(size, 12)
    return (window / np.linalg.norm(window)).astype(np.float32)


@lru_cache(maxsize=16)
def _probes(size: int, band: float) -> Floats:
    phases = np.pi * band * np.outer(np.arange(size), PROBES)
    waves = np.hstack([np.cos(phases), np.sin(phases)]) / np.sqrt(len(PROBES))
    return np.asfortranarray(waves * _window(size)[:, None], dtype=np.float32)
