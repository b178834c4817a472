"""Where training runs, and how it is made repeatable there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from slgpn.diagnosis.session import Device
from slgpn.errors import SetupError


def choose_device(device: Device) -> torch.device:
    if device != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if device == "cuda":
        raise SetupError(
            f"torch {torch.__version__} finds no CUDA device. Check the GPU with nvidia-smi and "
            "install a CUDA build of torch, or use --device cpu."
        )
    return torch.device("cpu")


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed torch and hold it to deterministic kernels, then put both back as they were."""
    # cuBLAS is deterministic only with a fixed workspace.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    was_deterministic = torch.are_deterministic_algorithms_enabled()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        torch.use_deterministic_algorithms(True)
        try:
            yield
        finally:
            torch.use_deterministic_algorithms(was_deterministic)
