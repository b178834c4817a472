"""The score that stops training early."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from slgpn.signals.arrays import Floats
from slgpn.signals.features import FrontEnd
from slgpn.training.episodes import Episode, SegmentPool, segment_features
from slgpn.training.methods.base import Method

SUPPORT_WINDOWS = 20
QUERY_WINDOWS = 40


class Validation:
    """One fixed episode: training windows as its support set, held-out ones as its queries."""

    def __init__(
        self,
        train: Sequence[Sequence[Floats]],
        held_out: Sequence[Sequence[Floats]],
        front_end: FrontEnd,
    ) -> None:
        support = _windows(train, SUPPORT_WINDOWS, front_end)
        query = _windows(held_out, QUERY_WINDOWS, front_end)
        self._episode = Episode(torch.arange(len(train)), *support, *query, support[0][:0])

    def __call__(self, method: Method) -> float:
        """The mean probability given to the stated label, with equal weight for each class.

        Unlike a log loss it is bounded, so that a few wrong labels cannot outvote the rest.
        """
        labels = self._episode.query_labels
        right = method.predict(self._episode)[torch.arange(len(labels)), labels]
        weights = 1 / labels.bincount()[labels]
        return float(right @ weights / weights.sum())


def _windows(
    classes: Sequence[Sequence[Floats]], count: int, front_end: FrontEnd
) -> tuple[Tensor, Tensor]:
    windows, labels = [], []
    for label, signals in enumerate(classes):
        if signals:
            windows.append(SegmentPool(signals, front_end.window).spread(count))
            labels += [label] * len(windows[-1])
    return segment_features(np.concatenate(windows), front_end), torch.tensor(labels)
