"""One JSON object a line on standard error, written by a thread so that no request waits for it."""

import atexit
import logging
import sys
import threading
import time
from collections import deque
from datetime import UTC, datetime
from typing import Any

import orjson

FLUSH_INTERVAL_S = 0.1
MAX_WAITING_LINES = 20_000
"""If nothing reads the log, the oldest lines are dropped and the service goes on."""

_waiting: deque[dict[str, Any]] = deque(maxlen=MAX_WAITING_LINES)
_writing = threading.Lock()


def write(entry: dict[str, Any]) -> None:
    """`entry` has a `time` in seconds since 1970, a `level` and a `message`."""
    _waiting.append(entry)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage().encode(errors="replace").decode()
        entry = {"time": record.created, "level": record.levelname.lower(), "message": message}
        if record.exc_info:
            entry["traceback"] = logging.Formatter().formatException(record.exc_info)
        if request_id := getattr(record, "request_id", None):
            entry["request_id"] = request_id
        write(entry)


def configure(level: str) -> None:
    root = logging.getLogger()
    if any(isinstance(handler, _Handler) for handler in root.handlers):
        return
    root.handlers, root.level = [_Handler()], logging.WARNING
    logging.captureWarnings(True)
    for name in ("slgpn", "uvicorn.error"):
        logging.getLogger(name).setLevel(level.upper())
    # Java's client asks for HTTP/2 on every request. Declining that is no cause for a warning.
    logging.getLogger("uvicorn.error").addFilter(
        lambda record: not str(record.msg).startswith(("Unsupported upgrade", "No supported WebS"))
    )
    threading.Thread(target=_keep_flushing, name="log", daemon=True).start()
    atexit.register(flush)


def flush() -> None:
    if not _writing.acquire(timeout=1):
        return
    try:
        entries = [_waiting.popleft() for _ in range(len(_waiting))]
        for entry in entries:
            entry["time"] = datetime.fromtimestamp(entry["time"], UTC)
        option = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
        lines = [orjson.dumps(entry, option=option) for entry in entries]
        # In pieces of whole lines that a pipe does not split, since workers share the stream.
        with open(sys.stderr.fileno(), "wb", buffering=4096, closefd=False) as stream:
            stream.writelines(lines)
    except OSError:
        pass  # A full disk or a closed pipe must not stop diagnoses.
    finally:
        _writing.release()


def _keep_flushing() -> None:
    while True:
        time.sleep(FLUSH_INTERVAL_S)
        if _waiting:
            flush()
