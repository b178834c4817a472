"""The default backbone: a learned filter on the log spectrum, and the trust due to each band."""

from importlib import resources

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool1d, conv2d, pad

from slgpn.diagnosis.axis import Axis
from slgpn.diagnosis.bundle import Calibration
from slgpn.signals.features import FrontEnd
from slgpn.training.backbones.base import Backbone
from slgpn.training.recipe import Recipe

CHANNELS = 8
FIRST_KERNEL, KERNEL = 10, 5
# Distances between classes are then near 10, where the softmax of Eq. 19 still has a gradient.
UNIT = 0.125
PRECISION_RANGE = 30.0
STARTING_TRUST = -2.0
WEIGHTS = resources.files("slgpn.training.backbones").joinpath("spectral.npz")


class SpectralBackbone(Backbone):
    """Convolutions along frequency damp the lines that move with speed and keep the resonances.

    The embedding is still a log spectrum, followed by the floor as it came. Its precision is the
    inverse of the variance that another speed brings to each band. The weights start as
    `slgpn.training.pretrain` left them; without `pretrained`, nothing is damped and all precisions
    are equal.
    """

    name = "spectral"
    front_end = FrontEnd("spectrum", floor=True)
    axis = Axis(front_end.bands // 2, front_end.floor_bands)
    dim = axis.dim
    recipe = Recipe(episodes=400, learning_rate=3e-4)
    calibration = Calibration(unit=UNIT, is_spectrum=True, floor_bands=axis.floor_bands)
    position: Tensor

    def __init__(self, *, pretrained: bool = True) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, CHANNELS, (1, FIRST_KERNEL))
        self.head = nn.Conv2d(CHANNELS, 2, (1, KERNEL), padding=(0, KERNEL // 2))
        self.slope = nn.Parameter(torch.zeros(1))
        """How much more the high bands are trusted than the low ones."""
        self.floor_trust = nn.Parameter(torch.zeros(self.axis.floor_bands))
        for weight in self.head.parameters():
            nn.init.zeros_(weight)
        position = torch.linspace(0.03, 1, self.axis.bands).log()
        self.register_buffer("position", position - position.mean(), persistent=False)
        if pretrained:
            with WEIGHTS.open("rb") as file:
                self.load_state_dict({k: torch.tensor(v) for k, v in np.load(file).items()})

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        margin = FIRST_KERNEL // 2 - 1
        spectrum, floor = self._parts(features)
        padded = pad(spectrum[:, None, None, :], (margin, margin, 0, 0), mode="replicate")
        # Kernels that sum to zero see the spectrum's local shape, whatever its level.
        kernels = self.first.weight - self.first.weight.mean(dim=-1, keepdim=True)
        maps = conv2d(padded, kernels, self.first.bias, stride=(1, 2)).relu()
        residual, trust = self.head(maps).flatten(1).chunk(2, dim=1)
        embedding = UNIT * torch.cat([_halved(spectrum) + residual, floor], dim=1)
        bias = torch.cat([self.slope * self.position, self.floor_trust]) + STARTING_TRUST
        trust = pad(trust, (0, self.axis.floor_bands)) + bias
        return embedding, 1 + PRECISION_RANGE * trust.sigmoid()

    @classmethod
    def plain(cls, features: Tensor) -> Tensor:
        """The log spectrum in the embedding's bands, and the floor."""
        spectrum, floor = cls._parts(features)
        return torch.cat([_halved(spectrum), floor], dim=1)

    @classmethod
    def _parts(cls, features: Tensor) -> tuple[Tensor, ...]:
        return features.split_with_sizes([cls.front_end.bands, cls.front_end.floor_bands], dim=1)


def _halved(spectrum: Tensor) -> Tensor:
    return avg_pool1d(spectrum[:, None], 2)[:, 0]
