"""What the peers serve: the paper's network on bare ONNX Runtime, or slgpn's default model."""

import os

import numpy as np
import onnxruntime


def paper_network(graph):
    """Standardise, embed, and take the nearest of ten prototypes."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def embed(signals):
        signals = np.asarray(signals, np.float32)
        signals = (signals - signals.mean(1, keepdims=True)) / signals.std(1, keepdims=True)
        return session.run(["embedding"], {"features": signals})[0]

    prototypes = embed(np.random.default_rng(0).standard_normal((10, 1024)))

    def diagnose(signals):
        distances = ((embed(signals)[:, None] - prototypes) ** 2).sum(-1)
        return [{"fault_class": int(nearest)} for nearest in distances.argmin(1)]

    return diagnose


def default_model():
    from slgpn import Catalog, Recording

    catalog = Catalog.from_bundle()
    return lambda signals: catalog.diagnose_batch([Recording(signal, 12_000) for signal in signals])


def chosen():
    graph = os.environ.get("PAPER_GRAPH")
    return paper_network(graph) if graph else default_model()
