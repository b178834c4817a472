from dataclasses import replace

import numpy as np
import pytest
import torch

from slgpn.diagnosis.model import Model
from slgpn.training.backbones.spectral import SpectralBackbone
from slgpn.training.cross_speed import MACHINES, RECIPE, pretrain, simulated_machines
from slgpn.training.machines import BEARINGS, simulated_spectra


def drift_against_separation(backbone, machines):
    """How far another speed moves a bearing, as a share of how far apart the bearings lie."""
    ratios = []
    for machine in machines:
        with torch.no_grad():
            first, second = (backbone(torch.tensor(machine.whole[:, n]))[0] for n in (0, 1))
        distances = torch.cdist(first.diff(), second.diff())
        ratios.append(float(distances.diagonal().mean() / distances.mean()))
    return np.mean(ratios)


def test_the_shipped_weights_beat_the_plain_spectrum_on_unseen_machines():
    machines = [simulated_spectra(MACHINES + n, SpectralBackbone.front_end) for n in range(6)]
    learned = drift_against_separation(SpectralBackbone(), machines)
    assert learned < drift_against_separation(SpectralBackbone(pretrained=False), machines)


def test_the_shipped_graph_holds_the_shipped_weights():
    inputs = simulated_spectra(0, SpectralBackbone.front_end).whole[:, 0]
    with torch.no_grad():
        expected = SpectralBackbone()(torch.tensor(inputs))
    for served, trained in zip(Model.load().session.run(inputs), expected, strict=True):
        assert served == pytest.approx(trained.numpy(), abs=1e-4)


def test_pretraining_is_repeatable_and_moves_the_weights():
    machines, recipe = simulated_machines(2), replace(RECIPE, episodes=3, n_way=2 * BEARINGS)
    first, second = (pretrain(machines, recipe=recipe).head.weight for _ in range(2))
    assert torch.equal(first, second)
    assert first.abs().max() > 0
