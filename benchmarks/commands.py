"""Start-up, the command line, Python, and the jobs on long recordings."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import slgpn
from benchmarks.endurance import class_windows, fill, long_recording
from benchmarks.rig import median_ms, memory_mb, show, slgpn_server, windows
from tests.support.machine import RATE
from tests.support.server import environment


def command_s(data_dir, *arguments, repeats=5):
    command = [sys.executable, "-m", "slgpn", *map(str, arguments)]
    options = {"env": environment(data_dir=data_dir), "check": True, "capture_output": True}
    return f"{median_ms(lambda _: subprocess.run(command, **options), repeats) / 1000:.2f} s"


def start_up(_):
    start = time.perf_counter()
    with slgpn_server() as server, tempfile.TemporaryDirectory() as folder:
        show("Start to ready, making the registry", f"{time.perf_counter() - start:.2f} s")
        restart = median_ms(lambda _: (server.kill(), server.start()), 5)
        show("Start to ready (target 2 s)", f"{restart / 1000:.2f} s")
        for number, window in enumerate(windows(1000)):
            np.save(Path(folder, f"{number}.npy"), window)
        diagnose = ("diagnose", "--sample-rate", RATE)
        show("slgpn --help (target 0.3 s)", command_s(server.data_dir, "--help"))
        show(
            "slgpn diagnose, one file (target 2 s)",
            command_s(server.data_dir, *diagnose, f"{folder}/0.npy"),
        )
        show(
            "slgpn diagnose, 1,000 files", command_s(server.data_dir, *diagnose, folder, repeats=1)
        )
        show(
            "The same with --url",
            command_s(server.data_dir, *diagnose, folder, "--url", server.url, repeats=1),
        )


def jobs(_):
    long, catalog = long_recording(), slgpn.Catalog.from_bundle()
    batch = [slgpn.Recording(window, RATE) for window in windows(256)]
    show("Python: one window", f"{median_ms(lambda _: catalog.diagnose(batch[0]), 500):.2f} ms")
    show("Python: 256 windows", f"{median_ms(lambda _: catalog.diagnose_batch(batch), 20):.1f} ms")
    with slgpn_server() as server, slgpn.Client(server.url) as client:
        fresh = class_windows(0, 100)
        enrolment = median_ms(
            lambda n: client.enroll("new", fresh[5 * n : 5 * n + 5], catalog="default"), 20
        )
        show(
            "HTTP: enrol five windows in the default catalog (target 50 ms)", f"{enrolment:.0f} ms"
        )
        client.enroll("outer", long.cut(0, 51_200), catalog="wide")
        took = median_ms(lambda _: client.diagnose(long, catalog="wide"), 5)
        show(
            "HTTP: 60 s at 51.2 kHz with evidence (targets 1 s, 400 MB)",
            f"{took / 1000:.2f} s, {memory_mb(server, 'VmHWM'):.0f} MB at the peak",
        )
        fill(client, "site", 10, 100)
        unlabelled = class_windows(1, 600)[100:]
        show(
            "HTTP: refine with 500 windows",
            f"{median_ms(lambda _: client.refine(unlabelled, catalog='site'), 1):.0f} ms",
        )
        for seed in range(8):
            client.enroll("outer", long.cut(seed + 1, len(long.samples)), catalog="wide")
        took = command_s(
            server.data_dir, "backup", file := server.data_dir.with_name("backup"), repeats=1
        )
        show(f"slgpn backup of {file.stat().st_size / 2**20:.0f} MB", took)
