"""Binary formats are read in a child process, with bounded time and memory.

SciPy, HDF5 and Polars can crash the interpreter on a damaged file, and a few changed bytes can
make any of the libraries loop or allocate without end. Here that costs one error message. A
child serves one file after another, and leaves when it has been idle for a while.

A request is a line of JSON. The answer is a line of JSON, then the recording as an .npz file.
"""

import atexit
import faulthandler
import io
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from slgpn import errors
from slgpn.signals.files import formats, npz
from slgpn.signals.recording import Recording

IDLE_SECONDS = 20.0
BASE_SECONDS, BYTES_A_SECOND = 30.0, 2**20
BASE_MEMORY_BYTES, MEMORY_A_FILE_BYTE, MEMORY_A_POINT = 2**29, 4, 80
# A child that has read this much is let go, so that it does not sit on the memory.
RETIRE_BYTES = 2**24
CHILD_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    "HDF5_PLUGIN_PRELOAD": "::",  # A file cannot have HDF5 load a filter library.
}

_idle: list[tuple[float, subprocess.Popen[bytes]]] = []
_lock = threading.Lock()


def read_isolated(kind: str, path: Path, choice: formats.Choice) -> Recording:
    request = {"kind": kind, "path": str(path.absolute()), "choice": asdict(choice)}
    child, reusable = _take_child(), False
    assert child.stdin is not None
    assert child.stdout is not None
    try:
        child.stdin.write(json.dumps(request).encode() + b"\n")
        child.stdin.flush()
        answer = json.loads(child.stdout.readline())
        data = child.stdout.read(answer.get("size", 0))
        reusable = len(data) + path.stat().st_size < RETIRE_BYTES
    except (OSError, ValueError) as error:
        raise formats.damaged() from error
    finally:
        if reusable:
            with _lock:
                _idle.append((time.monotonic(), child))
        else:
            _stop(child)
    if "error" in answer:
        raise getattr(errors, answer["error"])(answer["message"], field=answer["field"])
    return formats.from_stream("npz", io.BytesIO(data), formats.Choice(choice.max_points))


def _take_child() -> subprocess.Popen[bytes]:
    with _lock:
        while _idle:
            since, child = _idle.pop()
            # Well before its own deadline, so that it cannot leave with a request under way.
            if time.monotonic() - since < IDLE_SECONDS / 2 and child.poll() is None:
                return child
            _stop(child)
    environment = {**os.environ, **CHILD_SETTINGS, "PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )
    except OSError as error:
        raise errors.Unavailable(f"The file reader cannot start: {error.strerror}.") from error
    if child.stdout is None or not child.stdout.readline():
        _stop(child)
        raise errors.Unavailable("The file reader stopped as it started. Check the free memory.")
    return child


def _stop(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop()[1])


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


def serve() -> None:
    """The child's loop. faulthandler's watchdog ends it even inside a library's C code."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Some of the libraries print.
    answers.write(b"ready\n")
    while True:
        answers.flush()
        faulthandler.dump_traceback_later(IDLE_SECONDS, exit=True)
        if not (line := sys.stdin.buffer.readline()):
            return
        request = json.loads(line)
        path, choice = Path(request["path"]), formats.Choice(**request["choice"])
        size = path.stat().st_size
        faulthandler.dump_traceback_later(BASE_SECONDS + size / BYTES_A_SECOND, exit=True)
        _cap_memory(
            BASE_MEMORY_BYTES + MEMORY_A_FILE_BYTE * size + MEMORY_A_POINT * choice.max_points
        )
        answers.writelines(_answer(request["kind"], path, choice))


def _answer(kind: str, path: Path, choice: formats.Choice) -> list[bytes]:
    try:
        data = npz.to_bytes(formats.from_path(kind, path, choice))
    except ImportError as error:
        failure: errors.SlgpnError = errors.SetupError(
            f"The library for this format cannot be loaded ({error.name}). Install slgpn again."
        )
    except errors.SlgpnError as error:
        failure = error
    else:
        return [json.dumps({"size": len(data)}).encode(), b"\n", data]
    answer = {"error": type(failure).__name__, "message": str(failure), "field": failure.field}
    return [json.dumps(answer).encode(), b"\n"]


def _cap_memory(limit: int) -> None:
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        ceiling = sys.maxsize if hard == resource.RLIM_INFINITY else hard
        resource.setrlimit(resource.RLIMIT_DATA, (min(limit, ceiling), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
