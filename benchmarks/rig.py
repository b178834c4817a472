"""The server on one core and the load on the other."""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np

from tests.support.machine import RATE, recording
from tests.support.server import Server

SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]
ON_SERVER_CORE = ("taskset", "-c", str(SERVER_CORE))
JSON, BINARY = "application/json", "application/octet-stream"
SCRIPT = """
wrk.method = "POST"
wrk.body = io.open("%s", "rb"):read("*a")
wrk.headers["Content-Type"] = "%s"
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50), latency:percentile(99),
        e.status + e.connect + e.read + e.write + e.timeout)
end
"""


class Load(NamedTuple):
    requests: int
    rate: float
    median_ms: float
    p99_ms: float


def windows(count, kind="outer", seed=0):
    return (
        recording(kind, seed, duration=count * 1024 / RATE + 0.1)
        .samples[: count * 1024]
        .reshape(count, 1024)
    )


def window_json(**fields):
    """Six decimals, as a collector writes them."""
    signal = np.round(windows(1)[0].astype(float) / windows(1).std() * 0.3, 6).tolist()
    return json.dumps({"signal": signal, "sample_rate": RATE, **fields}).encode()


def wrk(url, body, *, connections, seconds, kind=JSON):
    """Any failed request fails the benchmark."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "body").write_bytes(body)
        Path(folder, "post.lua").write_text(SCRIPT % (Path(folder, "body"), kind))
        options = f"-t1 -c{connections} -d{seconds}s --timeout 30s -s {folder}/post.lua".split()
        output = subprocess.check_output(["wrk", *options, url], text=True)
    requests, duration, median, p99, errors = map(float, output.splitlines()[-1].split())
    if errors:
        raise SystemExit(f"{errors:.0f} requests to {url} failed:\n{output}")
    return Load(int(requests), requests / duration * 1e6, median / 1000, p99 / 1000)


@contextmanager
def slgpn_server(**settings):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Server(Path(folder, "data"), prefix=ON_SERVER_CORE, **settings).launch()) as server,
    ):
        yield server.wait()


@contextmanager
def peer(command, url, environment):
    process = subprocess.Popen(
        [*ON_SERVER_CORE, *command],
        env=os.environ | environment,
        start_new_session=True,
        stdout=subprocess.DEVNULL,
    )
    try:
        for _ in range(600):
            with suppress(httpx.TransportError):
                if httpx.post(
                    url, content=window_json(), headers={"Content-Type": JSON}, timeout=30
                ).is_success:
                    break
            time.sleep(0.1)
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def memory_mb(server, field="VmRSS"):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) / 1024


def median_ms(work, repeats):
    """`work` is given the number of the repeat."""
    times = []
    for number in range(repeats):
        start = time.perf_counter()
        work(number)
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


def show(name, value):
    print(f"  {name:<64}{value}", flush=True)
