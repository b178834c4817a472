"""MAML (Finn et al., 2017): weights from which a few gradient steps solve a task."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from slgpn.training.backbones.base import Backbone
from slgpn.training.episodes import Episode
from slgpn.training.methods.base import Method, Weights
from slgpn.training.recipe import Recipe

HEAD = "linear head"
HEAD_GAIN = 3.0
"""The head starts from nothing in each task, so its steps must count for more than the body's."""


class Maml(Method):
    """Every class starts from the same row of the head, so their order does not matter."""

    def __init__(self, backbone: Backbone, recipe: Recipe, n_classes: int) -> None:
        super().__init__(backbone, recipe, n_classes)
        self.head = nn.Parameter(torch.zeros(backbone.dim))

    def forward(self, episode: Episode) -> Tensor:
        def embed(weights: Weights, *parts: Tensor) -> tuple[Tensor, ...]:
            body = {name: weight for name, weight in weights.items() if name != HEAD}
            return self.embed(*parts, weights=body)[0]

        def support_loss(weights: Weights) -> Tensor:
            [support] = embed(weights, episode.support)
            return cross_entropy(logits(weights, support, support), episode.support_labels)

        start = self.backbone.trainable() | {HEAD: self.head.expand(episode.n_way, -1)}
        adapted = self.adapt(start, support_loss, self.rates())
        return logits(adapted, *embed(adapted, episode.support, episode.query))

    def rates(self) -> Weights | None:
        """A step size for each weight, or None for the recipe's."""
        return None


def logits(weights: Weights, support: Tensor, queries: Tensor) -> Tensor:
    """The head on embeddings scaled by the support set, as the original's batch norm scales."""
    mean = support.mean(dim=0)
    spread = (support - mean).square().mean().sqrt()
    return HEAD_GAIN * ((queries - mean) / spread) @ weights[HEAD].T
