"""An ONNX Runtime session on the device that was asked for, and never silently on another."""

import logging
import os
from types import ModuleType
from typing import Any, Literal, TypeAlias

import numpy as np

from slgpn.errors import DeviceFailure, InvalidBundle, SetupError
from slgpn.signals.arrays import Floats

Device: TypeAlias = Literal["auto", "cpu", "cuda"]

INPUT, OUTPUTS = "features", ["embedding", "precision"]
CUDA = "CUDAExecutionProvider"
# TF32 and searched convolution algorithms would make results differ from the CPU's.
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}
# CUDA plans each new shape afresh, so its batches are padded to one of these.
CUDA_BATCH_SIZES = (1, 8, 64, 512)
CPU_CHUNK_VALUES = 2**15

log = logging.getLogger(__name__)


def runtime() -> ModuleType:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError as error:
        raise SetupError(
            'ONNX Runtime is not installed. In the slgpn checkout, run `pip install ".[cpu]"`, '
            'or `pip install ".[gpu]"` for CUDA.'
        ) from error
    onnxruntime.set_default_logger_severity(4)
    module: ModuleType = onnxruntime
    return module


class Session:
    """Maps features (n, width) to embeddings and their precisions, both (n, dim)."""

    def __init__(self, graph: bytes, width: int, device: Device = "cpu") -> None:
        self.failure: str | None = None
        """Why the last run failed, until one succeeds."""
        self._width = width
        self.device: Literal["cpu", "cuda"] = "cpu"
        if device != "cpu":
            try:
                self._start_cuda(graph)
                return
            except SetupError as error:
                if device == "cuda":
                    raise
                log.info("Using the CPU. %s", error)
        self.device = "cpu"
        try:
            self._session = _open(graph, "CPUExecutionProvider")
            self.run(np.zeros((2, width), np.float32))
        except SetupError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no other base class.
            raise InvalidBundle(f"The bundle's graph does not run: {str(error)[:300]}") from error

    def run(self, inputs: Floats) -> tuple[Floats, Floats]:
        on_cuda = self.device == "cuda"
        chunk = CUDA_BATCH_SIZES[-1] if on_cuda else max(CPU_CHUNK_VALUES // self._width, 1)
        if len(inputs) > chunk:
            parts = [self.run(inputs[i : i + chunk]) for i in range(0, len(inputs), chunk)]
            return np.concatenate([p[0] for p in parts]), np.concatenate([p[1] for p in parts])
        count = len(inputs)
        if on_cuda:
            size = next(size for size in CUDA_BATCH_SIZES if size >= count)
            inputs = np.pad(inputs, ((0, size - count), (0, 0)))
        try:
            embeddings, precisions = self._session.run(OUTPUTS, {INPUT: inputs})
        except Exception as error:
            self.failure = f"The model failed on {self.device}: {str(error)[:300]}"
            raise DeviceFailure(self.failure) from error
        self.failure = None
        return embeddings[:count], precisions[:count]

    def _start_cuda(self, graph: bytes) -> None:
        if CUDA not in runtime().get_available_providers():
            raise SetupError("This ONNX Runtime has no CUDA support: that is the `gpu` extra.")
        advice = "Check the GPU and its driver with nvidia-smi."
        try:
            runtime().preload_dlls()
            self._session, self.device = _open(graph, (CUDA, CUDA_OPTIONS)), "cuda"
            # Without a GPU the runtime still lists CUDA, and then builds a CPU session.
            if CUDA not in self._session.get_providers():
                raise DeviceFailure("ONNX Runtime could not load it")
            for size in CUDA_BATCH_SIZES:
                self.run(np.zeros((size, self._width), np.float32))
        except Exception as error:
            raise SetupError(f"CUDA does not work here ({str(error)[:300]}). {advice}") from error


def _open(graph: bytes, provider: str | tuple[str, dict[str, str]]) -> Any:
    options = runtime().SessionOptions()
    # The default pool is sized for the host, not the container, and spins while idle.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return runtime().InferenceSession(graph, options, providers=[provider], enable_fallback=False)
