"""The network of SL-GPN's Table 2, on raw samples."""

from torch import Tensor, nn
from torch.nn.functional import softplus

from slgpn.signals.features import FrontEnd
from slgpn.training.backbones.base import Backbone
from slgpn.training.backbones.convolution import convolution_block
from slgpn.training.recipe import Recipe

POOLING = 4 * 4 * 2 * 2
# Distances start near 1, where the softmax of Eq. 19 still has a gradient.
EMBEDDING_SCALE = 0.1


class PaperBackbone(Backbone):
    """The 288 outputs are split evenly between the embedding and its precision."""

    name = "paper"
    front_end = FrontEnd("waveform")
    dim = 144
    recipe = Recipe(episodes=1000, n_shot=3, n_query=3, rotate=True)

    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.Sequential(
            convolution_block(1, 32, kernel=9, pool=4),
            convolution_block(32, 64, kernel=6, pool=4),
            convolution_block(64, 128, kernel=4, pool=2),
            convolution_block(128, 256, kernel=4, pool=2),
        )
        self.head = nn.Linear(256 * self.front_end.window // POOLING, 2 * self.dim)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.blocks(features[:, None, None, :])
        embedding, raw_precision = self.head(maps.flatten(1)).chunk(2, dim=1)
        return EMBEDDING_SCALE * embedding, 1 + softplus(raw_precision)
