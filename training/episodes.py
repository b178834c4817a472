"""N-way K-shot episodes, drawn from labelled signals."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from slgpn.evaluation.usable import evenly
from slgpn.signals.arrays import Floats, Indices
from slgpn.signals.features import FrontEnd, features
from slgpn.training.recipe import Recipe


@dataclass(frozen=True)
class Episode:
    """Inputs have the shape (n, frames, width). A label is a position in `classes`."""

    classes: Tensor
    """The data set's number for each class of the episode."""
    support: Tensor
    support_labels: Tensor
    query: Tensor
    query_labels: Tensor
    unlabelled: Tensor

    @classmethod
    def from_grid(cls, classes: Tensor, inputs: Tensor, *, n_shot: int, n_query: int) -> Self:
        """Deal `inputs` (n_way, n, frames, width) into support, query and unlabelled rest."""
        rest = inputs.shape[1] - n_shot - n_query
        support, query, unlabelled = (
            part.flatten(0, 1) for part in torch.split(inputs, [n_shot, n_query, rest], dim=1)
        )
        ways = torch.arange(len(classes))
        support_labels, query_labels = (ways.repeat_interleave(n) for n in (n_shot, n_query))
        return cls(classes, support, support_labels, query, query_labels, unlabelled)

    @property
    def n_way(self) -> int:
        return len(self.classes)

    def to(self, device: torch.device) -> Self:
        return type(self)(*(getattr(self, field.name).to(device) for field in fields(self)))


def standardise(signals: Floats) -> Floats:
    """Zero mean and unit variance along the last axis. A flat stretch becomes zeros."""
    centred = signals - signals.mean(axis=-1, keepdims=True, dtype=np.float64)
    spread = np.maximum(centred.std(axis=-1, keepdims=True), np.finfo(np.float64).tiny)
    scaled: Floats = (centred / spread).astype(np.float32)
    return scaled


def segment_features(segments: Floats, front_end: FrontEnd) -> Tensor:
    """The graph inputs (n, frames, width) for `segments` (n, length), each scaled on its own."""
    return torch.tensor(features(standardise(segments), front_end))


class SegmentPool:
    """One class's signals, divided into slots that each hold a segment and never overlap."""

    def __init__(self, signals: Sequence[Floats], length: int) -> None:
        starts, ends, offset = [], [], 0
        for signal in signals:
            edges = offset + np.linspace(0, len(signal), len(signal) // length + 1, dtype=np.intp)
            starts.append(edges[:-1])
            ends.append(edges[1:])
            offset += len(signal)
        self._segments = sliding_window_view(np.concatenate(signals), length)
        self._starts = np.concatenate(starts)
        self._slack = np.concatenate(ends) - self._starts - length

    def __len__(self) -> int:
        return len(self._starts)

    def spread(self, count: int) -> Floats:
        """At most `count` segments, evenly spread over the signals."""
        return self._segments[self._starts[evenly(len(self), count)]]

    def draw(self, n_shot: int, n_other: int, rng: np.random.Generator) -> Floats:
        """Support segments, then others. Too few slots are reused, each on its own side."""
        slots = rng.choice(len(self), min(n_shot + n_other, len(self)), replace=False)
        cut = max(len(slots) * n_shot // (n_shot + n_other), 1)
        others = slots[cut:] if len(slots) > 1 else slots
        slots = np.concatenate([np.resize(slots[:cut], n_shot), np.resize(others, n_other)])
        starts: Indices = self._starts[slots] + rng.integers(self._slack[slots] + 1)
        return self._segments[starts]


class EpisodeSampler:
    """Called for an episode. Each class is as likely as any other, whatever its size."""

    def __init__(
        self, signals: Sequence[Sequence[Floats]], front_end: FrontEnd, recipe: Recipe, *, seed: int
    ) -> None:
        """`signals` has a list for each class. None is shorter than the front end's window."""
        shortest = min(len(signal) for members in signals for signal in members)
        length = min(recipe.segment_windows * front_end.window, shortest)
        self._pools = [SegmentPool(members, length) for members in signals]
        self._front_end, self._recipe = front_end, recipe
        self._rng = np.random.default_rng(seed)

    def __call__(self) -> Episode:
        recipe, rng = self._recipe, self._rng
        classes = rng.permutation(len(self._pools))[: recipe.n_way]
        n_other = recipe.n_query + recipe.n_unlabelled
        segments = np.concatenate(
            [self._pools[number].draw(recipe.n_shot, n_other, rng) for number in classes]
        )
        if recipe.rotate:
            count, length = segments.shape
            rotations = sliding_window_view(np.tile(segments, 2), length, axis=1)
            segments = rotations[np.arange(count), rng.integers(length, size=count)]
        inputs = torch.unflatten(segment_features(segments, self._front_end), 0, (len(classes), -1))
        return Episode.from_grid(
            torch.from_numpy(classes), inputs, n_shot=recipe.n_shot, n_query=recipe.n_query
        )
