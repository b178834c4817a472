"""Bundles made by changing the shipped one, so that no test has to train."""

from dataclasses import replace

import numpy as np
import onnx
from onnx import helper, numpy_helper

from slgpn.diagnosis.bundle import Bundle, shipped_bundle


def variant(name="field", *, classes=slice(None), edit=None):
    """`edit` changes the ONNX model in place."""
    bundle = Bundle.from_bytes(shipped_bundle())
    model = onnx.load_model_from_string(bundle.graph)
    if edit:
        edit(model)
    card = replace(bundle.card, name=name)
    graph = model.SerializeToString()
    return replace(bundle, card=card, graph=graph, classes=bundle.classes[classes]).to_bytes()


def scale_embedding(model, factor):
    """With a factor of 0, every recording looks the same."""
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = ["unscaled" if name == "embedding" else name for name in names]
    model.graph.initializer.append(numpy_helper.from_array(np.float32(factor), "factor"))
    model.graph.node.append(helper.make_node("Mul", ["unscaled", "factor"], ["embedding"]))
