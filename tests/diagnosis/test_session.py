"""The CUDA path's logic, against a stand-in for the provider: no GPU is involved."""

import numpy as np
import pytest

from slgpn.diagnosis import session
from slgpn.diagnosis.bundle import Bundle, shipped_bundle
from slgpn.diagnosis.session import CUDA, CUDA_BATCH_SIZES, Session
from slgpn.errors import SetupError

BUNDLE = Bundle.from_bytes(shipped_bundle())
WIDTH = BUNDLE.front_end.width


@pytest.fixture
def pretend(monkeypatch):
    """The runtime lists CUDA, and its sessions run on the CPU while naming the given provider."""
    real_open, batches = session._open, []

    def install(provider):
        class Spy:
            def __init__(self, graph, _):
                self.real = real_open(graph, "CPUExecutionProvider")

            def get_providers(self):
                return [provider]

            def run(self, outputs, inputs):
                batches.append(len(inputs[session.INPUT]))
                return self.real.run(outputs, inputs)

        monkeypatch.setattr(session, "_open", Spy)
        monkeypatch.setattr(session.runtime(), "get_available_providers", lambda: [CUDA])
        monkeypatch.setattr(session.runtime(), "preload_dlls", lambda: None)
        return batches

    return install


def test_a_silent_fall_back_to_the_cpu_is_noticed(pretend):
    pretend("CPUExecutionProvider")
    assert Session(BUNDLE.graph, WIDTH, "auto").device == "cpu"
    with pytest.raises(SetupError, match="CUDA does not work"):
        Session(BUNDLE.graph, WIDTH, "cuda")


def test_cuda_runs_only_the_sizes_that_it_warmed_and_padding_changes_nothing(pretend):
    inputs = np.random.default_rng(0).standard_normal((1100, WIDTH), np.float32)
    expected = Session(BUNDLE.graph, WIDTH).run(inputs)
    batches = pretend(CUDA)
    on_cuda = Session(BUNDLE.graph, WIDTH, "auto")
    assert (on_cuda.device, batches) == ("cuda", list(CUDA_BATCH_SIZES))
    np.testing.assert_allclose(on_cuda.run(inputs), expected, rtol=1e-4, atol=1e-5)
    on_cuda.run(inputs[:3])
    assert batches[len(CUDA_BATCH_SIZES) :] == [512, 512, 512, 8]
