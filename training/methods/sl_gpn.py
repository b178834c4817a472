"""SL-GPN: Gaussian prototypes trained with online soft labels."""

from torch import Tensor

from slgpn.diagnosis.prototypes import (
    Prototype,
    gaussian_prototype,
    log_probabilities,
    squared_distances,
)
from slgpn.training.backbones.base import Backbone
from slgpn.training.episodes import Episode
from slgpn.training.methods.base import Method, Weights, class_shares, purified
from slgpn.training.recipe import Recipe
from slgpn.training.soft_labels import OnlineSoftLabels


class SlGpn(Method):
    """With `recipe.inner_steps`, the weights first adapt to each support set (Eq. 22-26).

    That holds in evaluation too, where it is the paper's test-time fine-tuning.
    """

    def __init__(self, backbone: Backbone, recipe: Recipe, n_classes: int) -> None:
        super().__init__(backbone, recipe, n_classes)
        self.soft_labels = OnlineSoftLabels(n_classes, alpha=recipe.alpha)

    def forward(self, episode: Episode) -> Tensor:
        def support_loss(weights: Weights) -> Tensor:
            log_p = self._classify(episode, episode.support, weights)
            return self.soft_labels.loss(log_p, episode.support_labels, episode.classes)

        weights = None
        if self.recipe.inner_steps:
            weights = self.adapt(self.backbone.trainable(), support_loss)
        return self._classify(episode, episode.query, weights)

    def loss(self, episode: Episode) -> Tensor:
        log_p = self(episode)
        self.soft_labels.record(log_p, episode.query_labels, episode.classes)
        return self.soft_labels.loss(log_p, episode.query_labels, episode.classes)

    def end_epoch(self) -> None:
        self.soft_labels.end_epoch()

    def _classify(self, episode: Episode, inputs: Tensor, weights: Weights | None) -> Tensor:
        (support, unlabelled, queries), (precisions, *_) = self.embed(
            episode.support, episode.unlabelled, inputs, weights=weights
        )
        prototypes = class_prototypes(support, precisions, class_shares(episode))
        prototypes = purified(prototypes, episode, unlabelled)
        log_p: Tensor = log_probabilities(squared_distances(queries, prototypes))
        return log_p


def class_prototypes(embeddings: Tensor, precisions: Tensor, shares: Tensor) -> Prototype:
    """Eq. 16 for every class at once, from each sample's `shares` (n_way, n) of each class."""
    return gaussian_prototype(embeddings, len(embeddings) * shares[..., None] * precisions)
