"""ProtoNet (Snell et al., 2017): the nearest class mean."""

import torch
from torch import Tensor

from slgpn.diagnosis.prototypes import Prototype, squared_distances
from slgpn.training.episodes import Episode
from slgpn.training.methods.base import Method, class_shares


class ProtoNet(Method):
    def forward(self, episode: Episode) -> Tensor:
        (support, queries), _ = self.embed(episode.support, episode.query)
        means = class_shares(episode) @ support
        distances: Tensor = squared_distances(queries, Prototype(means, torch.ones_like(means)))
        return -distances
