from copy import deepcopy

import onnx
import pytest
import torch

from slgpn.errors import InvalidBundle
from slgpn.training.backbones import PaperBackbone
from slgpn.training.devices import repeatable
from slgpn.training.export import OPSET, check_graph, export_graph


@pytest.fixture(scope="module")
def exported():
    with repeatable(0):
        backbone, probe = PaperBackbone(), torch.randn(5, 1024)
    backbone(probe)  # Moves the batch statistics off their starting values.
    return export_graph(backbone, probe), backbone, probe


def test_the_paper_backbone_has_the_layers_of_table_2():
    shapes = [tuple(weight.shape) for weight in PaperBackbone().parameters() if weight.ndim > 1]
    convolutions = [(32, 1, 1, 9), (64, 32, 1, 6), (128, 64, 1, 4), (256, 128, 1, 4)]
    assert shapes == [*convolutions, (288, 256 * 1024 // (4 * 4 * 2 * 2))]


def test_the_graph_is_whole_with_a_dynamic_batch_and_the_pinned_opset(exported):
    model = onnx.load_from_string(exported[0])
    onnx.checker.check_model(model)
    assert [entry.version for entry in model.opset_import] == [OPSET]
    assert model.graph.input[0].type.tensor_type.shape.dim[0].dim_param
    assert not any(weight.external_data for weight in model.graph.initializer)


def test_the_graph_names_no_source_file(exported):
    assert b"paper.py" not in exported[0]
    assert b"site-packages" not in exported[0]


@pytest.mark.parametrize(("row", "output"), [(0, "embedding"), (-1, "precision")])
def test_a_graph_that_differs_from_torch_is_refused(exported, row, output):
    graph, backbone, probe = exported
    other = deepcopy(backbone)
    other.head.bias.data[row] += 0.01
    with pytest.raises(InvalidBundle, match=f"disagree on the {output}"):
        check_graph(graph, other, probe)
