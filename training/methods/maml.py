"""MAML (Finn et al., 2017): weights from which a few gradient steps solve a task."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from slgpn.training.backbones.base import Backbone
from slgpn.training.episodes import Episode
from slgpn.training.methods.base import Method, Weights
from slgpn.training.recipe import Recipe


class Maml(Method):
    """Every class starts from the same row of the head, so their order does not matter."""

    def __init__(self, backbone: Backbone, recipe: Recipe, n_classes: int) -> None:
        super().__init__(backbone, recipe, n_classes)
        self.head = nn.Parameter(torch.zeros(backbone.dim))

    def forward(self, episode: Episode) -> Tensor:
        def logits(weights: Weights, inputs: Tensor) -> Tensor:
            embeddings, _ = self.backbone.embed(inputs, without_head(weights))
            return embeddings @ weights["head"].T

        adapted = self.adapt(
            self.backbone.trainable() | {"head": self.head.expand(episode.n_way, -1)},
            lambda weights: cross_entropy(logits(weights, episode.support), episode.support_labels),
            self.rates(),
        )
        return logits(adapted, episode.query)

    def rates(self) -> Weights | None:
        """A step size for each weight, or None for the recipe's."""
        return None


def without_head(weights: Weights) -> Weights:
    return {name: weight for name, weight in weights.items() if name != "head"}
