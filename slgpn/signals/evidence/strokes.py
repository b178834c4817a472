"""The search on a slow or swinging bearing, whose defect is struck at the same angles each stroke.

Strokes are laid over each other by angle, and the result is folded at each trial order. The two
directions are kept apart: backlash and the defect's two edges shift one against the other.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from slgpn.signals.arrays import Floats
from slgpn.signals.evidence.envelopes import Bands, demodulate
from slgpn.signals.evidence.patterns import RPM_TOLERANCE, Match, Pattern, Search
from slgpn.signals.evidence.result import PARTS
from slgpn.signals.evidence.smoothing import local_median, padded_rfft, quick_size
from slgpn.signals.evidence.track import Stretch, Track
from slgpn.signals.recording import Recording

THRESHOLD = 5.5
CELLS_PER_PASS = 48
HARMONICS = 14
PHASES = 64
PADDING = 8
# A cell counts for at most this many standard deviations, so one knock cannot make a pattern.
CEILING = 4.0
# Balls creep, so only this many passes are taken to keep their angles.
GROUP_PASSES = 64
MAX_PIECES = 256
# What the best phase of a fold scores on noise.
BEST_OF_NOISE = 1.9
# That figure is not exact, so the score stops growing with more groups than this.
MAX_GAIN_GROUPS = 6


@dataclass(frozen=True)
class _Piece:
    first: int
    """The first cell, counted from the angle 0."""
    values: Floats

    @property
    def stop(self) -> int:
        return self.first + int(self.values.shape[1])


def search(recording: Recording, track: Track, bands: Bands, patterns: list[Pattern]) -> Search:
    cells_per_turn = CELLS_PER_PASS * max(pattern.order for pattern in patterns)
    pieces = _pieces(recording, track, bands, cells_per_turn)
    # A tacho tells no direction, so its strokes cannot be laid over each other.
    groups = _group(pieces) if recording.tach is None else [[piece] for _, piece in pieces]
    span = max((_span(group) for group in groups), default=CELLS_PER_PASS)
    size = quick_size(PADDING * span)
    bins_per_order, turns = size / cells_per_turn, span / cells_per_turn
    tolerance = 0.0 if recording.rpm is None else RPM_TOLERANCE
    # A fold has no use for sidebands, so each part needs only one of its patterns.
    plain = {pattern.part: pattern for pattern in reversed(patterns)}.values()
    trials = {
        pattern: pattern.trials(tolerance, 0.25 / (turns * HARMONICS))
        for pattern in plain
        if pattern.repeats_in(turns)
    }
    z = {p: np.zeros((len(bands.edges_hz), len(orders))) for p, orders in trials.items()}
    powers = np.zeros((len(bands.edges_hz), size * HARMONICS // CELLS_PER_PASS), np.float32)
    counts = [sum(piece.values.shape[1] for piece in group) for group in groups]
    gain = MAX_GAIN_GROUPS / max(len(groups), MAX_GAIN_GROUPS)
    for group, count in zip(groups, counts, strict=True):
        spectrum, share = _spectrum(group, size), count / sum(counts)
        powers += share * np.abs(spectrum[:, : powers.shape[1]]) ** 2
        for pattern, orders in trials.items():
            bins = np.rint(orders[:, None] * np.arange(HARMONICS + 1) * bins_per_order)
            best = _fold(spectrum[:, bins.astype(np.intp)])
            z[pattern] += math.sqrt(share * gain) * (best - BEST_OF_NOISE)
    matches = []
    for pattern, scores in z.items():
        band, trial = divmod(int(scores.argmax()), scores.shape[1])
        matches.append(Match(pattern, float(scores.max()), float(trials[pattern][trial]), band))
    return Search(matches, dict.fromkeys(PARTS, THRESHOLD), powers, bins_per_order, turns)


def _fold(harmonics: NDArray[np.complex64]) -> Floats:
    """The height of the folded profile at its best phase, from its harmonics on the last axis.

    Impacts raise many harmonics and a gear's swell only one or two, so none counts for more than
    the third tallest.
    """
    sizes = np.abs(harmonics) + 1e-9
    limited = harmonics * np.minimum(np.sort(sizes, axis=-1)[..., -3:-2] / sizes, 1)
    profile = np.fft.irfft(limited, PHASES, norm="forward")
    return np.asarray(profile.max(axis=-1) / math.sqrt(2 * HARMONICS), np.float32)


def _pieces(
    recording: Recording, track: Track, bands: Bands, cells_per_turn: float
) -> Iterator[tuple[bool, _Piece]]:
    """Each stretch's direction, and its envelopes as z-scores over rising angle."""
    for stretch, first, stop in islice(_cuts(track, cells_per_turn), MAX_PIECES):
        step = 1 if stretch.forward else -1
        edges = stretch.when(np.arange(first, stop + 1)[::step] / cells_per_turn)
        values = demodulate(recording, bands, edges)[0][:, ::step]
        values = values - local_median(values, 2 * CELLS_PER_PASS)
        values /= 1.48 * local_median(np.abs(values), 4 * CELLS_PER_PASS) + 1e-6
        values = np.clip(values, -CEILING, CEILING)
        yield stretch.forward, _Piece(first, values - values.mean(axis=1, keepdims=True))


def _cuts(track: Track, cells_per_turn: float) -> Iterator[tuple[Stretch, int, int]]:
    """Ranges of cells, each from one pass to one group long."""
    longest = GROUP_PASSES * CELLS_PER_PASS
    for stretch in track.stretches:
        low, high = sorted(stretch.turns[[0, -1]] * cells_per_turn)
        for first in range(math.ceil(low), math.floor(high) - CELLS_PER_PASS, longest):
            yield stretch, first, min(first + longest, math.floor(high))


def _group(pieces: Iterator[tuple[bool, _Piece]]) -> list[list[_Piece]]:
    groups, latest = list[list[_Piece]](), dict[bool, list[_Piece]]()
    limit = GROUP_PASSES * CELLS_PER_PASS
    for forward, piece in pieces:
        group = latest.get(forward, [])
        cells = sum(member.values.shape[1] for member in (*group, piece))
        if not group or max(cells, _span([*group, piece])) > limit:
            groups.append(group := [])
            latest[forward] = group
        group.append(piece)
    return groups


def _span(group: list[_Piece]) -> int:
    return max(piece.stop for piece in group) - min(piece.first for piece in group)


def _spectrum(group: list[_Piece], size: int) -> NDArray[np.complex64]:
    """The spectrum of the pieces' sum, with phases about its middle and a noise power of 1."""
    middle = min(piece.first for piece in group) + _span(group) // 2
    profile, energy = np.zeros((len(group[0].values), size), np.float32), np.float32(1e-6)
    for piece in group:
        profile[:, np.arange(piece.first - middle, piece.stop - middle)] += piece.values
        energy = energy + np.square(piece.values).sum(axis=1, keepdims=True)
    spectrum = padded_rfft(profile, size) * math.sqrt(size)
    # Cells shorter than a band's ringing are not independent, which lifts the floor.
    power = np.abs(spectrum[:, : size * HARMONICS // CELLS_PER_PASS]) ** 2
    floor = np.maximum(local_median(power, power.shape[1] // 3) / math.log(2), energy)
    floor = np.pad(floor, ((0, 0), (0, spectrum.shape[1] - floor.shape[1])), "edge")
    return np.asarray(spectrum / np.sqrt(floor), np.complex64)
