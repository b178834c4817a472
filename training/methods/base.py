"""What every few-shot method is."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeAlias

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot

from slgpn.diagnosis.prototypes import Prototype
from slgpn.diagnosis.purification import purify
from slgpn.training.backbones.base import Backbone
from slgpn.training.episodes import Episode
from slgpn.training.recipe import Recipe

Weights: TypeAlias = Mapping[str, Tensor]

QUERY_BATCH = 500


class Method(nn.Module):
    """`forward` maps an episode to logits (n_query, n_way), and never reads the query labels."""

    def __init__(self, backbone: Backbone, recipe: Recipe, n_classes: int) -> None:
        super().__init__()
        self.backbone, self.recipe = backbone, recipe

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def loss(self, episode: Episode) -> Tensor:
        return cross_entropy(self(episode), episode.query_labels)

    def end_epoch(self) -> None:
        """Called after every `recipe.epoch` episodes."""

    @torch.no_grad()
    def predict(self, episode: Episode) -> Tensor:
        """Probabilities (n_query, n_way) in evaluation, on the CPU, for any number of queries."""
        self.eval()
        episode = episode.to(self.device)
        parts = torch.split(episode.query, QUERY_BATCH)
        logits = [self(replace(episode, query=part)) for part in parts]
        return torch.cat(logits).softmax(dim=1).cpu()

    def embed(
        self, *parts: Tensor, weights: Weights | None = None
    ) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...]]:
        """Each part's embeddings, and each part's precisions, from one batch."""
        sizes = [len(part) for part in parts]
        embeddings, precisions = self.backbone.embed(torch.cat(parts), weights)
        return torch.split(embeddings, sizes), torch.split(precisions, sizes)

    def adapt(
        self, weights: Weights, loss: Callable[[Weights], Tensor], rates: Weights | None = None
    ) -> Weights:
        """The inner loop, SL-GPN Eq. 22. In training the outer gradient flows through it."""
        if not self.training:
            weights = {name: weight.detach().requires_grad_() for name, weight in weights.items()}
        with torch.enable_grad():
            for _ in range(self.recipe.inner_steps):
                gradients = torch.autograd.grad(
                    loss(weights),
                    list(weights.values()),
                    create_graph=self.training,
                    materialize_grads=True,
                )
                weights = {
                    name: weight - (rates[name] if rates else self.recipe.inner_rate) * gradient
                    for (name, weight), gradient in zip(weights.items(), gradients, strict=True)
                }
        return weights


def class_shares(episode: Episode) -> Tensor:
    """Each support sample's share of each class, as (n_way, n_support). A row sums to 1."""
    members = one_hot(episode.support_labels, episode.n_way).T
    return members / members.sum(dim=1, keepdim=True)


def purified(prototypes: Prototype, episode: Episode, unlabelled: Tensor) -> Prototype:
    """`prototypes` of the episode's support set, moved by the `unlabelled` embeddings."""
    n_shot = one_hot(episode.support_labels, episode.n_way).sum(dim=0)
    return purify(prototypes, n_shot, unlabelled)
