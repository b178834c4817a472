"""The checks that a bundle from outside must pass before it is served."""

import numpy as np

from slgpn.diagnosis.bundle import Bundle
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import clean_label, label_key
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.observation import embed_samples
from slgpn.errors import DeviceFailure, InvalidBundle
from slgpn.signals.recording import Recording, check_rate

MAX_WINDOW_POINTS = 2**16


def vet(data: bytes) -> Bundle:
    """Format and checksums, a graph of standard operators that holds its weights, a trial run."""
    bundle = Bundle.from_bytes(data)
    _check_graph(bundle.graph)
    try:
        _check_settings(bundle)
        with np.errstate(all="ignore"):
            _try_out(Model(bundle))
    except (
        ArithmeticError,
        AttributeError,
        DeviceFailure,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        raise InvalidBundle(f"The bundle failed its trial run: {str(error)[:300]}") from error
    return bundle


def _check_graph(data: bytes) -> None:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load_model_from_string(data)
    except DecodeError as error:
        raise InvalidBundle("The bundle's embedder is not an ONNX graph.") from error
    graph = model.graph
    attributes = [attribute for node in graph.node for attribute in node.attribute]
    if model.functions or any(node.domain not in ("", "ai.onnx") for node in graph.node):
        raise InvalidBundle("The graph uses custom operators. Export it with standard ones only.")
    if any(attribute.HasField("g") or attribute.graphs for attribute in attributes):
        raise InvalidBundle("The graph holds loops or branches. Export a feed-forward network.")
    sparse = [*graph.sparse_initializer, *(attribute.sparse_tensor for attribute in attributes)]
    tensors = [
        *graph.initializer,
        *(tensor for attribute in attributes for tensor in (attribute.t, *attribute.tensors)),
        *(tensor for pair in sparse for tensor in (pair.values, pair.indices)),
    ]
    if any(t.external_data or t.data_location == onnx.TensorProto.EXTERNAL for t in tensors):
        raise InvalidBundle("The graph refers to external data. Export it with its weights inside.")


def _check_settings(bundle: Bundle) -> None:
    from pydantic import TypeAdapter

    for part in (bundle.card, bundle.front_end, bundle.calibration):
        TypeAdapter(type(part)).validate_python(vars(part))
    check_rate(bundle.sample_rate, "sample_rate")
    if not 0 < max(bundle.front_end.window, bundle.front_end.width) <= MAX_WINDOW_POINTS:
        raise ValueError(f"its window may have {MAX_WINDOW_POINTS} points at most")
    labels = {label_key(clean_label(entry.label)) for entry in bundle.classes}
    if len(labels) < len(bundle.classes):
        raise ValueError("two of its classes share a label")
    if not all(isinstance(entry.healthy, bool) and entry.samples for entry in bundle.classes):
        raise ValueError("a class has no samples, or does not say whether it is healthy")


def _try_out(model: Model) -> None:
    rate, window = model.bundle.sample_rate, model.bundle.front_end.window
    noise = np.random.default_rng(0).standard_normal((3, 4 * window))
    recordings = [Recording(signal, rate) for signal in noise]
    together = embed_samples(recordings, model, rate)[0].embeddings
    alone = embed_samples(recordings[:1], model, rate)[0].embeddings
    if not (np.isfinite(together.vectors).all() and (together.precisions > 0).all()):
        raise ValueError("its embeddings are not finite, or its precisions not positive")
    if not np.allclose(together.vectors, alone.vectors, rtol=1e-3, atol=1e-3):
        raise ValueError("an embedding depends on what else is in the batch")
    catalog = Catalog(model).with_model_classes()
    if catalog.classes and not np.isfinite(catalog.diagnose(recordings[0]).confidence):
        raise ValueError("its classes give no finite confidence")
