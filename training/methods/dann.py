"""DaNN (Ghifary et al., 2014): a classifier that embeds labelled and unlabelled data alike."""

import torch
from torch import Tensor

from slgpn.training.episodes import Episode
from slgpn.training.methods.cnn import Cnn

DISCREPANCY_WEIGHT = 0.25


class Dann(Cnn):
    def loss(self, episode: Episode) -> Tensor:
        (*labelled, unlabelled), _ = self.embed(episode.support, episode.query, episode.unlabelled)
        source = torch.cat(labelled)
        discrepancy = mean_discrepancy(source, unlabelled)
        return self.batch_loss(source, episode) + DISCREPANCY_WEIGHT * discrepancy


def mean_discrepancy(source: Tensor, target: Tensor) -> Tensor:
    """The squared MMD under a Gaussian kernel as wide as the mean squared distance."""
    points = torch.cat([source, target])
    distances = (points[:, None] - points).square().sum(dim=2)
    kernel = torch.exp(-distances / distances.detach().mean())
    count = len(source)
    within = kernel[:count, :count].mean() + kernel[count:, count:].mean()
    return within - 2 * kernel[:count, count:].mean()
