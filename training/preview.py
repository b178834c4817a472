"""A backbone on the serving path before it is exported."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

import torch

from slgpn.diagnosis.bundle import Bundle, ModelCard
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.packing import calibrated
from slgpn.diagnosis.session import Session
from slgpn.signals.arrays import Floats
from slgpn.signals.recording import Recording
from slgpn.training.backbones.base import Backbone

BATCH = 256


class PreviewModel(Model):
    """A model that a `Catalog` can use, with torch in the place of ONNX Runtime."""

    def __init__(self, backbone: Backbone, sample_rate: float) -> None:
        card = ModelCard("preview", backbone.name)
        self.bundle = Bundle(b"", backbone.front_end, backbone.calibration, card, sample_rate)
        self.id = "preview:1"
        self.session = _TorchSession(backbone.eval())


def enrol(model: Model, classes: Mapping[str, Sequence[Recording]]) -> Catalog:
    catalog = Catalog(model, sample_rate=model.bundle.sample_rate)
    for label, recordings in classes.items():
        catalog = catalog.enroll(label, recordings)
    # As in a trained bundle, the classes set the scale of an embedding that has none of its own.
    calibration = calibrated(model.bundle.calibration, [entry.samples for entry in catalog.classes])
    scaled = copy(model)
    scaled.bundle = replace(model.bundle, calibration=calibration)
    return catalog.changed(model=scaled)


class _TorchSession(Session):
    def __init__(self, backbone: Backbone) -> None:
        self._backbone = backbone

    @torch.no_grad()
    def run(self, inputs: Floats) -> tuple[Floats, Floats]:
        device = next(self._backbone.parameters()).device
        parts = [
            self._backbone(part.to(device)) for part in torch.split(torch.tensor(inputs), BATCH)
        ]
        embeddings, precisions = (
            torch.cat(each).cpu().numpy() for each in zip(*parts, strict=True)
        )
        return embeddings, precisions
