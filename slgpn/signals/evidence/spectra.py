"""The envelope spectra of a turning shaft, over shaft orders."""

import math
from dataclasses import dataclass

import numpy as np

from slgpn.signals.arrays import Doubles, Floats, Indices
from slgpn.signals.evidence.envelopes import Bands, demodulate
from slgpn.signals.evidence.smoothing import local_median, padded_rfft, quick_size, taper
from slgpn.signals.evidence.track import Stretch, Track
from slgpn.signals.recording import Recording

# Slip smears a defect's lines over more turns than this, so longer recordings are averaged.
SEGMENT_TURNS = 64
MAX_SEGMENTS = 512
MAX_CELLS = 2**15
CELLS_PER_CYCLE = 2.5
PADDING = 2
TAPER = 0.3
FLOOR_ORDERS = 4.0
MIN_FLOOR_LINES = 48


@dataclass(frozen=True)
class Spectra:
    """Powers in multiples of the noise floor's."""

    envelopes: Floats
    """Of shape (bands, bins)."""
    plain: Floats
    """Of the signal itself, where the shaft's own lines show best."""
    bins_per_order: float
    turns: float
    """In one segment. Lines closer than one over this are not resolved."""
    segments: int

    def bins(self, orders: Doubles) -> Indices:
        return np.minimum(
            np.rint(np.abs(orders) * self.bins_per_order), len(self.plain) - 1
        ).astype(np.intp)


def order_spectra(recording: Recording, track: Track, bands: Bands, top_order: float) -> Spectra:
    """Welch's average over equal lengths of travel, so that the speed may vary."""
    longest = max(stretch.travel for stretch in track.stretches)
    limit = min(SEGMENT_TURNS, MAX_CELLS / (CELLS_PER_CYCLE * top_order))
    turns = min(longest, limit)
    cells = quick_size(math.ceil(turns * CELLS_PER_CYCLE * top_order))
    window, count = taper(cells, TAPER), math.ceil(top_order * turns * PADDING) + 1
    power = np.zeros((len(bands.edges_hz) + 1, count), np.float32)
    segments = _segments(track, turns)
    for stretch, offset in segments:
        way = np.linspace(offset, offset + turns, cells + 1) * (1 if stretch.forward else -1)
        rows = np.vstack(demodulate(recording, bands, stretch.when(stretch.turns[0] + way)))
        rows -= rows.mean(axis=1, keepdims=True)
        power += np.abs(padded_rfft(rows * window, PADDING * cells)[:, :count]) ** 2
    floor = local_median(power, round(PADDING * max(FLOOR_ORDERS * turns, MIN_FLOOR_LINES)))
    # The Wilson-Hilferty ratio of median to mean, for an average of noise powers.
    power *= (1 - 1 / (9 * len(segments))) ** 3 / (floor + 1e-20)
    return Spectra(power[:-1], power[-1], PADDING * turns, turns, len(segments))


def _segments(track: Track, turns: float) -> list[tuple[Stretch, float]]:
    """Stretches, each with an offset in turns. Past MAX_SEGMENTS, they are spread evenly."""
    stretches = [stretch for stretch in track.stretches if stretch.travel >= turns]
    stretches = stretches[:: math.ceil(len(stretches) / MAX_SEGMENTS)]
    segments = []
    for stretch in stretches:
        # The ends overlap rather than leave out more than a quarter of a segment.
        count = min(math.ceil(stretch.travel / turns - 0.25), MAX_SEGMENTS // len(stretches))
        segments += [(stretch, offset) for offset in np.linspace(0, stretch.travel - turns, count)]
    return segments
