"""The samples behind each cell of the ISSPN paper's two experiments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slgpn.evaluation.manifest import Entry
from slgpn.training.papers.signals import pick, signals_of, windows_of
from slgpn.training.papers.trials import Trial, Windows

RATE_HZ = 25_600.0
WINDOW = 2048
TRAIN_STRIDE, TEST_STRIDE = 1024, 256
MAX_UNLABELLED = 5
MIN_POINTS = 56 * WINDOW
"""Enough for 200 test windows in the second half of a recording."""


@dataclass(frozen=True)
class Cell:
    labels: tuple[str, ...]
    conditions: tuple[str | None, ...]
    n_labelled: int
    """For each class at each condition, as is `n_test`."""
    n_test: int

    def __call__(self, entries: Sequence[Entry], seed: int) -> Trial:
        """Labelled and unlabelled windows come from the first half, test windows from the other."""
        rng = np.random.default_rng(seed)
        by_condition = [
            signals_of(entries, self.labels, condition, rate=RATE_HZ, min_points=MIN_POINTS)
            for condition in self.conditions
        ]
        labelled, unlabelled, test = [], [], []
        for signals in zip(*by_condition, strict=True):
            chosen, spare, later = [], [], []
            for signal in signals:
                first, second = np.array_split(signal, 2)
                early = rng.permutation(windows_of(first, length=WINDOW, stride=TRAIN_STRIDE))
                chosen.append(early[: self.n_labelled])
                spare.append(early[self.n_labelled :])
                late = windows_of(second, length=WINDOW, stride=TEST_STRIDE)
                later.append(pick(late, self.n_test, rng))
            labelled.append(np.concatenate(chosen))
            unlabelled.append(pick(np.concatenate(spare), MAX_UNLABELLED, rng))
            test.append(np.concatenate(later))
        train = Windows.of_classes(labelled)
        return Trial(RATE_HZ, train, train, Windows.of_classes(test), np.stack(unlabelled, axis=1))
