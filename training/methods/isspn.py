"""ISSPN: ProtoNet with a standardised distance, and prototypes purified by unlabelled data."""

import torch
from torch import Tensor

from slgpn.diagnosis.prototypes import Prototype, squared_distances
from slgpn.diagnosis.purification import standardising_precision
from slgpn.training.episodes import Episode
from slgpn.training.methods.base import Method, class_shares, purified

SHARPNESS = 4.0
"""The mean over the dimensions, in place of their sum, is too soft for a softmax without it."""


class Isspn(Method):
    def forward(self, episode: Episode) -> Tensor:
        (support, unlabelled, queries), _ = self.embed(
            episode.support, episode.unlabelled, episode.query
        )
        means = class_shares(episode) @ support
        precision = standardising_precision(torch.cat([support, unlabelled]))
        prototypes = Prototype(means, precision.expand_as(means) * SHARPNESS / self.backbone.dim)
        distances: Tensor = squared_distances(queries, purified(prototypes, episode, unlabelled))
        return -distances
