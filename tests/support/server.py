"""A real `slgpn serve` process on a free loopback port."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(**settings):
    """This process's variables without any slgpn setting, and then `settings`."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("SLGPN_")}
    own = {f"SLGPN_{name.upper()}": str(value) for name, value in settings.items()}
    return kept | own | {"PYTHONPATH": str(ROOT)}


def eventually(condition, timeout=20):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(0.03)
    return value


class Server:
    def __init__(self, data_dir, *, prefix=(), verify=True, **settings):
        self.data_dir, self.port, self.prefix = Path(data_dir), free_port(), prefix
        self.settings = {"data_dir": data_dir, **settings}
        scheme = "https" if "tls_certificate" in settings else "http"
        self.url = f"{scheme}://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=60, verify=verify, trust_env=False)
        self.log_file = self.data_dir.with_name(f"server-{self.port}.log")
        self.process = None

    def launch(self):
        command = [*self.prefix, sys.executable, "-m", "slgpn", "serve", "--port", str(self.port)]
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                command, env=environment(**self.settings), stderr=log, start_new_session=True
            )
        return self

    def wait(self):
        def answers():
            assert self.process.poll() is None, self.log_file.read_text()
            with suppress(httpx.TransportError):
                return self.http.get("/health/live").is_success

        eventually(answers, timeout=90)
        return self

    def start(self):
        return self.launch().wait()

    def kill(self):
        """`kill -9`, workers included."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def close(self):
        if self.process.poll() is None:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(5)
        self.kill()
        self.http.close()

    def logs(self):
        return [json.loads(line) for line in self.log_file.read_text().splitlines()]
