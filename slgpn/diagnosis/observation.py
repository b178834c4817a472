"""The way of a recording up to its embedding: quality check, motion, features, embedder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from slgpn.diagnosis.classes import Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.model import Model
from slgpn.errors import BadSignal
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.evidence.result import Analysis
from slgpn.signals.quality import Inspection, inspect
from slgpn.signals.recording import Recording
from slgpn.signals.resampling import resample

# Recordings of one shape are stacked up to this size, which keeps the work in the cache.
STACK_POINTS = 2**17
NO_MOTION = Analysis()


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
    inspection = inspect(signals, own_rate, target_rate=rate, min_points=window)
    analyses = [
        analyse(recording, spectrum=spectrum) if not fault and recording.has_motion else NO_MOTION
        for recording, fault in zip(stack, inspection.faults, strict=True)
    ]
    usable = [
        row
        for row, analysis in enumerate(analyses)
        if not (inspection.faults[row] or analysis.insufficient)
    ]
    embeddings = None
    if usable:
        signals = resample(inspection.standardised[usable], own_rate, rate)
        embeddings = model.embed(signals, [analyses[row] for row in usable])
    return Observation(positions, inspection, analyses, usable, embeddings)


def embed_samples(recordings: Sequence[Recording], model: Model, rate: float) -> list[Sample]:
    """Embed `recordings` for a catalog to keep. Raises BadSignal if any cannot be used."""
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
            fingerprint = recordings[position].fingerprint
            samples[position] = Sample(fingerprint, seen.embeddings[row : row + 1])
    return [samples[position] for position in range(len(recordings))]
