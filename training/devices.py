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
def repeatable(seed: int, *, parallel: bool = False) -> Iterator[None]:
    """Seed torch and ask it for deterministic kernels, then put its settings back.

    Unless `parallel`, it has one thread. Small networks run no faster on more, and their sums
    then do not depend on the number of cores.
    """
    # cuBLAS is deterministic only with a fixed workspace.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    mode, threads = torch.get_deterministic_debug_mode(), torch.get_num_threads()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        torch.set_deterministic_debug_mode("warn")
        torch.set_num_threads(threads if parallel else 1)
        try:
            yield
        finally:
            torch.set_deterministic_debug_mode(mode)
            torch.set_num_threads(threads)
