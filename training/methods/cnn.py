"""The plain classifier of both papers: CNN, and with inner steps CNN-FT."""

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import cross_entropy

from slgpn.training.backbones.base import Backbone
from slgpn.training.episodes import Episode
from slgpn.training.methods.base import Method, Weights
from slgpn.training.recipe import Recipe


class Cnn(Method):
    """Trains on an episode as on any batch. Before it answers, it fine-tunes its last layer."""

    def __init__(self, backbone: Backbone, recipe: Recipe, n_classes: int) -> None:
        super().__init__(backbone, recipe, n_classes)
        self.head = nn.Linear(backbone.dim, n_classes)

    def forward(self, episode: Episode) -> Tensor:
        (support, queries), _ = self.embed(episode.support, episode.query)

        def logits(weights: Weights, embeddings: Tensor) -> Tensor:
            every_class: Tensor = functional_call(self.head, dict(weights), embeddings)
            return every_class[:, episode.classes]

        tuned = self.adapt(
            dict(self.head.named_parameters()),
            lambda weights: cross_entropy(logits(weights, support), episode.support_labels),
        )
        return logits(tuned, queries)

    def loss(self, episode: Episode) -> Tensor:
        (support, queries), _ = self.embed(episode.support, episode.query)
        return self.batch_loss(torch.cat([support, queries]), episode)

    def batch_loss(self, embeddings: Tensor, episode: Episode) -> Tensor:
        """Cross-entropy for the `embeddings` of the support set followed by the queries."""
        labels = torch.cat([episode.support_labels, episode.query_labels])
        return cross_entropy(self.head(embeddings), episode.classes[labels])
