"""Networks that turn features into an embedding and its precision."""

from slgpn.training.backbones.base import Backbone
from slgpn.training.backbones.paper import PaperBackbone
from slgpn.training.backbones.spectral import SpectralBackbone

__all__ = ["BACKBONES", "Backbone", "PaperBackbone", "SpectralBackbone"]

BACKBONES: dict[str, type[Backbone]] = {
    backbone.name: backbone for backbone in (SpectralBackbone, PaperBackbone)
}
