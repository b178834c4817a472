"""Meta-SGD (Li et al., 2017): MAML that also learns a step size for every weight."""

import torch
from torch import nn

from slgpn.training.backbones.base import Backbone
from slgpn.training.methods.base import Weights
from slgpn.training.methods.maml import HEAD, Maml
from slgpn.training.recipe import Recipe


class MetaSgd(Maml):
    def __init__(self, backbone: Backbone, recipe: Recipe, n_classes: int) -> None:
        super().__init__(backbone, recipe, n_classes)
        weights = backbone.trainable() | {HEAD: self.head}
        self._names = list(weights)
        self.step_sizes = nn.ParameterList(
            torch.full_like(weight, recipe.inner_rate) for weight in weights.values()
        )

    def rates(self) -> Weights:
        return dict(zip(self._names, self.step_sizes, strict=True))
