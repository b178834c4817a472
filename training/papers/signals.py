"""A manifest's recordings as the papers use them: one signal for each class and condition."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from slgpn.errors import BadSignal, InvalidInput
from slgpn.evaluation.manifest import Entry
from slgpn.evaluation.usable import problem_with
from slgpn.signals.arrays import Floats
from slgpn.training.dataset import name, signal_at


def signals_of(
    entries: Sequence[Entry],
    labels: Sequence[str],
    condition: str | None,
    *,
    rate: float,
    min_points: int,
) -> list[Floats]:
    """For each of `labels`, its first recording at `condition`, standardised and at `rate`."""
    signals = []
    for label in labels:
        entry = next((e for e in entries if (e.label, e.condition) == (label, condition)), None)
        if entry is None:
            raise InvalidInput(
                f"The experiment needs a recording with the label {label!r} and the condition "
                f"{condition!r}. Add its row to the manifest.",
                field="condition",
            )
        if problem := problem_with(entry.recording, rate, min_points):
            raise BadSignal(f"{name(entry)} cannot be used ({problem.code}). {problem.message}")
        signals.append(signal_at(entry.recording, rate))
    return signals


def windows_of(signal: Floats, *, length: int, stride: int) -> Floats:
    return sliding_window_view(signal, length)[::stride]


def pick(windows: Floats, count: int, rng: np.random.Generator) -> Floats:
    return windows[rng.choice(len(windows), count, replace=False)]
