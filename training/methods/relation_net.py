"""RelationNet (Sung et al., 2018): a second network learns how alike two embeddings are."""

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss, one_hot

from slgpn.training.backbones.base import Backbone
from slgpn.training.episodes import Episode
from slgpn.training.methods.base import Method, class_shares
from slgpn.training.recipe import Recipe

HIDDEN = 64


class RelationNet(Method):
    """The relation module is dense where the original convolves: its inputs are vectors."""

    def __init__(self, backbone: Backbone, recipe: Recipe, n_classes: int) -> None:
        super().__init__(backbone, recipe, n_classes)
        self.relation = nn.Sequential(
            nn.Linear(2 * backbone.dim, HIDDEN),
            nn.BatchNorm1d(HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, 1),
        )

    def forward(self, episode: Episode) -> Tensor:
        (support, queries), _ = self.embed(episode.support, episode.query)
        means = class_shares(episode) @ support
        pairs = torch.cat(
            [means.expand(len(queries), -1, -1), queries[:, None].expand(-1, episode.n_way, -1)],
            dim=2,
        )
        scores: Tensor = self.relation(pairs.flatten(0, 1))
        return scores.view(-1, episode.n_way)

    def loss(self, episode: Episode) -> Tensor:
        targets = one_hot(episode.query_labels, episode.n_way).float()
        return mse_loss(self(episode).sigmoid(), targets)
