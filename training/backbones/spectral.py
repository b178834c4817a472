"""The default backbone: the log spectrum, with a learned residual and precision."""

from torch import Tensor, nn
from torch.nn.functional import softplus

from slgpn.signals.features import FrontEnd
from slgpn.training.backbones.base import Backbone

HIDDEN = 64


class SpectralBackbone(Backbone):
    """Untrained, it is the plain spectrum with equal precisions."""

    name = "spectral"
    front_end = FrontEnd("spectrum")
    dim = front_end.width

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(self.front_end.width, HIDDEN), nn.ReLU())
        self.head = nn.Linear(HIDDEN, 2 * self.dim)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        residual, raw_precision = self.head(self.body(features)).chunk(2, dim=1)
        return (features + residual) / 4, 1 + softplus(raw_precision)
