"""The samples behind each cell of the SL-GPN paper's tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from slgpn.evaluation.manifest import Entry
from slgpn.signals.arrays import Indices
from slgpn.training.papers.signals import pick, signals_of, windows_of
from slgpn.training.papers.trials import Trial, Windows

RATE_HZ = 12_000.0
WINDOW, STRIDE = 1024, 256
TEST_WINDOWS = 200
TRAIN_WINDOWS = 10
QUERY_WINDOWS = 5
TARGET_SHOTS = 5


@dataclass(frozen=True)
class Cell:
    wrong_per_class: int | None = None
    """If None, one label is wrong in all."""
    n_shot: int | None = None
    """A clean support set of this size. If None, the training set with its wrong labels."""
    source: str = "1hp"
    target: str = "1hp"

    def __call__(self, entries: Sequence[Entry], seed: int) -> Trial:
        """Training windows open the source recordings. Test windows begin where those end."""
        rng = np.random.default_rng(seed)
        count = self.n_shot + QUERY_WINDOWS if self.n_shot else TRAIN_WINDOWS
        first_test = count - 1 + WINDOW // STRIDE
        labels = sorted({entry.label for entry in entries})
        needed = (first_test + TEST_WINDOWS - 1) * STRIDE + WINDOW
        source, target = (
            [
                windows_of(signal, length=WINDOW, stride=STRIDE)
                for signal in signals_of(entries, labels, load, rate=RATE_HZ, min_points=needed)
            ]
            for load in (self.source, self.target)
        )
        clean = Windows.of_classes([windows[:count] for windows in source])
        train = support = Windows(clean.signals, self._mislabel(clean.labels, rng))
        if self.n_shot:
            right = train.labels == clean.labels
            support = _shots(Windows(clean.signals[right], clean.labels[right]), self.n_shot, rng)
        test = [pick(windows[first_test:], TEST_WINDOWS, rng) for windows in target]
        return Trial(RATE_HZ, train, support, Windows.of_classes(test))

    def _mislabel(self, labels: Indices, rng: np.random.Generator) -> Indices:
        n_way = labels.max() + 1
        if self.wrong_per_class is None:
            chosen = rng.choice(len(labels), 1)
        else:
            rows = rng.permuted(np.arange(len(labels)).reshape(n_way, -1), axis=1)
            chosen = rows[:, : self.wrong_per_class].ravel()
        wrong = labels.copy()
        wrong[chosen] = (labels[chosen] + rng.integers(1, n_way, len(chosen))) % n_way
        return wrong


class WithTargetSupport(Cell):
    """The paper's own test phase: the prototypes come from labelled windows of the target load."""

    def __call__(self, entries: Sequence[Entry], seed: int) -> Trial:
        target = Cell(wrong_per_class=0, source=self.target, target=self.target)(entries, seed)
        support = _shots(target.train, TARGET_SHOTS, np.random.default_rng(seed))
        return replace(super().__call__(entries, seed), support=support)


def _shots(windows: Windows, count: int, rng: np.random.Generator) -> Windows:
    return Windows.of_classes([pick(np.array(pool), count, rng) for pool in windows.by_class()])
