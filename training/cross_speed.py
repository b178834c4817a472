"""SL-GPN episodes that cross speeds on simulated machines, for the spectral backbone."""

import numpy as np
import torch
from torch import Tensor

from slgpn.diagnosis.axis import tilt_covariance
from slgpn.training.backbones.spectral import UNIT, SpectralBackbone
from slgpn.training.devices import repeatable
from slgpn.training.episodes import Episode
from slgpn.training.loop import Report, fit
from slgpn.training.machines import BEARINGS, WINDOWS, Spectra, simulated_spectra
from slgpn.training.methods.sl_gpn import SlGpn
from slgpn.training.recipe import Recipe

MACHINES = 400
EPISODE_MACHINES = 6
RECIPE = Recipe(
    episodes=800, n_way=EPISODE_MACHINES * BEARINGS, n_shot=1, n_query=2, learning_rate=1e-2
)
SHARPNESS = 6.0
RESIDUAL_COST = 0.3
"""Keeps the embedding near the spectrum: real machines differ in ways that no simulation has."""
TILT_DISCOUNT = 0.03


class CrossSpeed(SlGpn):
    """One shot a class. Its queries are a recording at the other speed, then a single window.

    As in serving, distances discount level and tilt and have heavy tails. A likelihood term makes
    each precision the inverse of the variance that the other speed brings.
    """

    _untilt: Tensor

    def __init__(self, backbone: SpectralBackbone, recipe: Recipe) -> None:
        super().__init__(backbone, recipe, recipe.n_way)
        covariance = np.eye(backbone.dim) + TILT_DISCOUNT * tilt_covariance(backbone.axis)
        values, vectors = np.linalg.eigh(covariance)
        root = vectors / np.sqrt(values) @ vectors.T
        self.register_buffer("_untilt", torch.tensor(root / UNIT, dtype=torch.float32))

    def loss(self, episode: Episode) -> Tensor:
        (support, queries), (precisions, _) = self.embed(episode.support, episode.query)
        squares = ((queries @ self._untilt)[:, None] - support @ self._untilt) ** 2
        weights = precisions / precisions.log().mean(dim=1, keepdim=True).exp()
        log_p = (-SHARPNESS * (squares * weights).mean(dim=2).log()).log_softmax(dim=1)
        self.soft_labels.record(log_p, episode.query_labels, episode.classes)
        drift = squares[::2].diagonal().T.detach()
        likelihood = (drift * precisions - precisions.log()).mean()
        residual = support / UNIT - SpectralBackbone.plain(episode.support[:, 0])
        return (
            self.soft_labels.loss(log_p, episode.query_labels, episode.classes)
            + likelihood
            + RESIDUAL_COST * residual.square().mean()
        )


def pretrain(
    machines: list[Spectra], *, recipe: Recipe = RECIPE, seed: int = 0, report: Report | None = None
) -> SpectralBackbone:
    rng = np.random.default_rng(seed)

    def draw() -> Episode:
        grids = []
        for number in rng.choice(len(machines), recipe.n_way // BEARINGS, replace=False):
            machine, speed = machines[number], rng.integers(2)
            window = machine.windows[:, speed, rng.integers(WINDOWS)]
            grids.append(
                np.stack([machine.whole[:, speed], machine.whole[:, 1 - speed], window], 1)
            )
        inputs = torch.from_numpy(np.concatenate(grids))[:, :, None]
        return Episode.from_grid(torch.arange(recipe.n_way), inputs, n_shot=1, n_query=2)

    with repeatable(seed):
        backbone = SpectralBackbone(pretrained=False)
        fit(CrossSpeed(backbone, recipe), draw, report=report)
    return backbone


def simulated_machines(count: int = MACHINES, *, report: Report | None = None) -> list[Spectra]:
    machines = []
    for seed in range(count):
        machines.append(simulated_spectra(seed, SpectralBackbone.front_end))
        if report:
            report(seed + 1, count, "simulating")
    return machines
