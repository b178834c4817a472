"""CPU time and peak memory of reading each file format, and the time of the quality check.

Run `python -m benchmarks.formats [FORMAT...]`, on Linux.
"""

import json
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np

from slgpn.cli.output import print_table
from slgpn.signals.files import formats
from slgpn.signals.quality import inspect

SIZES_MB = (1, 100)
MAX_POINTS = 20_000_000


def measure(name: str) -> None:
    """Print the cost of reading the file `name`, as the process that parses it would bear it."""
    path, choice = Path(name), formats.Choice(MAX_POINTS)
    with path.open("rb") as stream:
        kind = formats.identify(stream.read(formats.HEAD_BYTES), name)
        __import__(f"slgpn.signals.files.{kind}")
        start = time.process_time()
        if kind in formats.ISOLATED:
            recording = formats.from_path(kind, path, choice)
        else:
            recording = formats.from_stream(kind, stream, choice)
    seconds = time.process_time() - start
    status = Path("/proc/self/status").read_text()  # getrusage would count the parent's peak.
    peak_mb = int(status.split("VmHWM:")[1].split()[0]) // 1000
    print(json.dumps([len(recording.samples), round(seconds, 3), peak_mb]))


def format_rows(wanted: list[str]) -> list[list[object]]:
    from benchmarks.sample_files import WRITERS

    rng, rows = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "signal")
        for name in wanted or WRITERS:
            bytes_a_point = len(WRITERS[name](rng.normal(size=50_000))) / 50_000
            for size in SIZES_MB:
                path.write_bytes(WRITERS[name](rng.normal(size=int(size * 1e6 / bytes_a_point))))
                code = f"from benchmarks.formats import measure; measure({str(path)!r})"
                rows.append(
                    [name, size, *json.loads(subprocess.check_output([sys.executable, "-c", code]))]
                )
    return rows


def quality_rows() -> list[list[object]]:
    rng, rows = np.random.default_rng(0), []
    for count, length, calls in ((1, 10_000_000, 1), (128, 1024, 10), (1, 1024, 300)):
        signals = rng.standard_normal((count, length), np.float32)
        seconds = timeit.repeat(
            lambda signals=signals: inspect(signals, 12e3, target_rate=12e3, min_points=1024),
            timer=time.process_time,
            number=calls,
            repeat=10,
        )
        rows.append([count, length, round(min(seconds) / calls / count * 1e6, 1)])
    return rows


def main() -> None:
    print_table(["Signals", "Points", "µs a signal"], quality_rows(), title="Quality check")
    headers = ["Format", "File MB", "Points", "CPU s", "Peak MB"]
    print_table(headers, format_rows(sys.argv[1:]), title="Reading, after imports")


if __name__ == "__main__":
    main()
