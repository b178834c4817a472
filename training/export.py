"""From a torch backbone to an ONNX graph that is known to give the same numbers."""

import logging
import warnings

import numpy as np
import torch
from torch import Tensor

from slgpn.diagnosis.session import INPUT, OUTPUTS, Session
from slgpn.errors import InvalidBundle
from slgpn.training.backbones.base import Backbone

# The exporter's default may be newer than ONNX Runtime accepts.
OPSET = 18
TOLERANCE = 1e-4
"""The largest difference between ONNX Runtime and torch, as a share of the largest output."""


def export_graph(backbone: Backbone, probe: Tensor) -> bytes:
    """The graph of `backbone`, on the CPU, checked against it on real features (n, width)."""
    backbone.eval()
    # The exporter remarks on torchvision and on its own internals.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            backbone,
            (torch.zeros(2, backbone.front_end.width),),
            input_names=[INPUT],
            output_names=OUTPUTS,
            dynamic_shapes=({0: "batch"},),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # These hold stack traces, and with them the paths of the machine that trained.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    data: bytes = model.SerializeToString(deterministic=True)
    check_graph(data, backbone, probe)
    return data


def check_graph(graph: bytes, backbone: Backbone, probe: Tensor) -> None:
    """Raise InvalidBundle unless both agree on `probe`, in a batch and on a single row."""
    session = Session(graph, backbone.front_end.width)
    for inputs in (probe, probe[:1]):
        with torch.no_grad():
            expected = [output.numpy() for output in backbone(inputs)]
        for name, ours, theirs in zip(OUTPUTS, expected, session.run(inputs.numpy()), strict=True):
            error = np.abs(ours - theirs).max() / np.abs(ours).max()
            if not error <= TOLERANCE:
                raise InvalidBundle(
                    f"ONNX Runtime and torch disagree on the {name} by {error:.2g} of its size, so "
                    "no bundle was written. Install the versions in constraints.txt."
                )
