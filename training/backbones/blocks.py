"""ISSPN's encoder: convolution blocks of one type, on raw samples."""

import torch
from torch import Tensor

from slgpn.signals.features import FrontEnd
from slgpn.training.backbones.base import Backbone
from slgpn.training.backbones.convolution import Block, ConvolutionStack
from slgpn.training.recipe import Recipe

CHANNELS = (16, 16, 32, 32, 32)
KERNEL, POOL = 7, 4


class BlockEncoder(Backbone):
    """The paper's table of sizes is lost, so these are ours. It learns no precision."""

    name = "blocks"
    front_end = FrontEnd("waveform", window=2048)
    dim = CHANNELS[-1] * front_end.window // POOL ** len(CHANNELS)
    recipe = Recipe(episodes=200, n_shot=2, n_query=3, rotate=True, learning_rate=3e-3, halvings=3)

    def __init__(self) -> None:
        super().__init__()
        self.blocks = ConvolutionStack([Block(channels, KERNEL, POOL) for channels in CHANNELS])

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        embedding = self.blocks(features)
        return embedding, torch.ones_like(embedding)
