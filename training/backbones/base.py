"""What every backbone is."""

from collections.abc import Mapping
from typing import ClassVar

from torch import Tensor, nn
from torch.func import functional_call

from slgpn.diagnosis.bundle import Calibration
from slgpn.diagnosis.prototypes import gaussian_prototype
from slgpn.signals.features import FrontEnd
from slgpn.training.recipe import Recipe


class Backbone(nn.Module):
    """`forward` maps features (n, width) to embeddings and their precisions, both (n, dim)."""

    name: ClassVar[str]
    front_end: ClassVar[FrontEnd]
    dim: ClassVar[int]
    recipe: ClassVar[Recipe] = Recipe()
    """How `slgpn train` trains it."""
    calibration: ClassVar[Calibration] = Calibration()
    parallel: ClassVar[bool] = False
    """Whether it is large enough to train faster on several threads."""

    def trainable(self) -> dict[str, Tensor]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def embed(
        self, inputs: Tensor, weights: Mapping[str, Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        """One row a segment of `inputs` (n, frames, width), its frames merged as in serving.

        `weights` stand in for the parameters of the same names.
        """
        flat = inputs.flatten(0, 1)
        outputs = self(flat) if weights is None else functional_call(self, dict(weights), flat)
        if inputs.shape[1] == 1:
            return outputs[0], outputs[1]
        return gaussian_prototype(*(output.unflatten(0, inputs.shape[:2]) for output in outputs))
