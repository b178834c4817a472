from functools import cache

import numpy as np
import pytest
import torch
from torch import nn

from slgpn.evaluation.manifest import Entry
from slgpn.signals.features import FrontEnd
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Machine, simulate
from slgpn.training.backbones import Backbone
from slgpn.training.episodes import Episode

DEFECTS = {"normal": None, "outer": Defect("outer", 10), "inner": Defect("inner", 10)}


class Line(Backbone):
    """Embeds (x, s) as `weight * x`, with the precision s."""

    name, front_end, dim = "line", FrontEnd("waveform", window=2), 1

    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(()))

    def forward(self, features):
        return self.weight * features[:, :1], features[:, 1:]


@pytest.fixture
def line():
    return Line()


@pytest.fixture
def episode():
    """Builds an episode for `Line` from points (x, precision, label)."""

    def build(support, query, unlabelled=()):
        support, query, unlabelled = (
            torch.tensor(points, dtype=torch.float32).view(-1, 1, 3)
            for points in (support, query, unlabelled)
        )
        labels = support[:, 0, 2].long()
        return Episode(
            labels.unique(),
            support[..., :2],
            labels,
            query[..., :2],
            query[:, 0, 2].long(),
            unlabelled[..., :2],
        )

    return build


@pytest.fixture(scope="session")
def recorded():
    """Gives a recording of one simulated machine, in the state that the label names."""

    @cache
    def record(label, points=30_000, *, rate=12_000, seed=0):
        machine = Machine.random(3, bandwidth=6000)
        made = simulate(
            machine, DEFECTS[label], duration=points / rate, sample_rate=rate, seed=seed
        )
        return Recording(np.array(made.samples), rate)

    return record


@pytest.fixture(scope="session")
def listed():
    """Numbers pairs of a label and a recording as the rows of a manifest."""
    return lambda *pairs: [
        Entry(row, f"{row}.npy", label, recording)
        for row, (label, recording) in enumerate(pairs, start=2)
    ]
