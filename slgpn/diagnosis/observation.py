"""The way of a recording up to its embedding: quality check, motion, features, embedder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from slgpn.diagnosis.classes import Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.model import Model
from slgpn.errors import BadSignal
from slgpn.signals.arrays import Floats
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.evidence.result import Analysis
from slgpn.signals.quality import Inspection, inspect
from slgpn.signals.recording import Recording
from slgpn.signals.resampling import resample

# Recordings of one shape are stacked up to this size, which keeps the work in the cache.
STACK_POINTS = 2**17
NO_MOTION = Analysis()
RESAMPLED_BANDWIDTH = 0.88
"""Anti-alias filters, ours and the sensor's, agree up to this share of the lower rate's half."""
SAMPLE_WINDOWS = 8
"""A sample keeps this many of its windows at most, which show how much a short query may vary."""


@dataclass(frozen=True)
class Observation:
    """What was seen in a stack of recordings of one length and rate."""

    positions: list[int]
    """Where each stood among the recordings given."""
    inspection: Inspection
    analyses: list[Analysis]
    usable: list[int]
    """The members of the stack that have a row in `embeddings`."""
    embeddings: Embeddings | None
    signals: Sequence[Floats] | Floats
    """What each of those rows was made from: standardised, at the catalog's rate, in motion."""


def observe(
    recordings: Sequence[Recording], model: Model, rate: float | None, *, spectrum: bool = False
) -> Iterator[Observation]:
    """Check and embed `recordings` at `rate`, or at their own if it is None."""
    shapes: dict[tuple[int, float], list[int]] = defaultdict(list)
    for position, recording in enumerate(recordings):
        shapes[len(recording.samples), recording.sample_rate].append(position)
    for (length, own_rate), positions in shapes.items():
        step = max(STACK_POINTS // max(length, 1), 1)
        for start in range(0, len(positions), step):
            stack = positions[start : start + step]
            yield _observe_stack(recordings, stack, model, rate or own_rate, spectrum)


def _observe_stack(
    recordings: Sequence[Recording], positions: list[int], model: Model, rate: float, spectrum: bool
) -> Observation:
    stack = [recordings[position] for position in positions]
    own_rate = stack[0].sample_rate
    signals = np.array([recording.samples for recording in stack])
    window = model.bundle.front_end.window
    traced = {row for row, recording in enumerate(stack) if recording.has_trace}
    inspection = inspect(signals, own_rate, target_rate=rate, min_points=window, traced=traced)
    analyses = [
        analyse(recording, spectrum=spectrum) if not fault and recording.has_motion else NO_MOTION
        for recording, fault in zip(stack, inspection.faults, strict=True)
    ]
    usable = [
        row
        for row, analysis in enumerate(analyses)
        if not (inspection.faults[row] or analysis.insufficient)
    ]
    if not usable:
        return Observation(positions, inspection, analyses, usable, None, ())
    kept = [analyses[row] for row in usable]
    standardised = inspection.standardised
    signals = resample(
        standardised[usable] if len(usable) < len(stack) else standardised, own_rate, rate
    )
    bandwidth = 1.0 if own_rate == rate else RESAMPLED_BANDWIDTH * min(own_rate / rate, 1)
    if all(analysis.moving is None for analysis in kept):
        kurtosis = [inspection.levels[row][3] for row in usable] if own_rate == rate else None
        embeddings = model.embed(signals, kept, rate, bandwidth=bandwidth, kurtosis=kurtosis)
        return Observation(positions, inspection, analyses, usable, embeddings, signals)
    pairs = [
        (_in_motion(signal, analysis, rate / own_rate, window), analysis)
        for signal, analysis in zip(signals, kept, strict=True)
    ]
    embeddings = Embeddings.join(
        [model.embed(part[None], [analysis], rate, bandwidth=bandwidth) for part, analysis in pairs]
    )
    return Observation(positions, inspection, analyses, usable, embeddings, [p for p, _ in pairs])


def _in_motion(signal: Floats, analysis: Analysis, ratio: float, window: int) -> Floats:
    """The stretches in which the shaft moves, end to end. `signal` was resampled by `ratio`."""
    if analysis.moving is None:
        return signal
    spans = np.rint(analysis.moving * ratio).astype(np.intp)
    joined = np.concatenate([signal[:0], *(signal[start:stop] for start, stop in spans)])
    return joined if len(joined) >= window else signal


def embed_samples(recordings: Sequence[Recording], model: Model, rate: float) -> list[Sample]:
    """Embed `recordings` for a catalog to keep. Raises BadSignal if any cannot be used.

    A sample's first row is the whole recording. A long one's further rows are single windows.
    """
    samples: dict[int, Sample] = {}
    for seen in observe(recordings, model, rate):
        for row, position in enumerate(seen.positions):
            if problem := seen.inspection.faults[row] or seen.analyses[row].insufficient:
                which = f"Recording {position + 1}" if len(recordings) > 1 else "The recording"
                raise BadSignal(
                    f"{which} cannot be used ({problem.code}). {problem.message}", field="signal"
                )
        for row, position in enumerate(seen.positions):
            assert seen.embeddings is not None
            rows = [seen.embeddings[row : row + 1], *_windows(seen.signals[row], model, rate)]
            samples[position] = Sample(recordings[position].fingerprint, Embeddings.join(rows))
    return [samples[position] for position in range(len(recordings))]


def _windows(signal: Floats, model: Model, rate: float) -> list[Embeddings]:
    """Windows spread over `signal` with no overlap, if it holds two."""
    window = model.bundle.front_end.window
    count = min(len(signal) // window, SAMPLE_WINDOWS)
    if count < 2:
        return []
    starts = np.linspace(0, len(signal) - window, count, dtype=np.intp)
    return [model.embed(sliding_window_view(signal, window)[starts], [NO_MOTION] * count, rate)]
