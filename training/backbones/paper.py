"""The network of SL-GPN's Table 2, on raw samples."""

from torch import Tensor, nn
from torch.nn.functional import softplus

from slgpn.signals.features import FrontEnd
from slgpn.training.backbones.base import Backbone
from slgpn.training.backbones.convolution import Block, ConvolutionStack
from slgpn.training.recipe import Recipe

BLOCKS = (Block(32, 9, 4), Block(64, 6, 4), Block(128, 4, 2), Block(256, 4, 2))
FLATTENED = 256 * 16
# Distances start near 1, where the softmax of Eq. 19 still has a gradient.
EMBEDDING_SCALE = 0.1


class PaperBackbone(Backbone):
    """The 288 outputs are split evenly between the embedding and its precision."""

    name = "paper"
    front_end = FrontEnd("waveform")
    dim = 144
    recipe = Recipe(episodes=600, n_shot=2, n_query=2, rotate=True)
    parallel = True

    def __init__(self) -> None:
        super().__init__()
        self.blocks = ConvolutionStack(BLOCKS)
        self.head = nn.Linear(FLATTENED, 2 * self.dim)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        embedding, raw_precision = self.head(self.blocks(features)).chunk(2, dim=1)
        return EMBEDDING_SCALE * embedding, 1 + softplus(raw_precision)
