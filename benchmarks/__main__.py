"""`make bench`, or `python -m benchmarks [--seconds N] [PART ...]`."""

import argparse
import os

from benchmarks import commands, endurance, serving
from benchmarks.rig import LOAD_CORE

PARTS = {
    part.__name__: part
    for part in (
        serving.small_requests,
        serving.batches,
        endurance.mixed_load,
        endurance.large_catalog,
        endurance.fleet,
        endurance.replica_lag,
        commands.start_up,
        commands.jobs,
        endurance.memory,
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("parts", nargs="*", help=f"Of {', '.join(PARTS)}. By default all.")
parser.add_argument("--seconds", type=int, default=5, help="The length of each wrk run.")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - PARTS.keys():
    parser.error(f"There is no part {min(unknown)}.")
os.sched_setaffinity(0, {LOAD_CORE})
for name in arguments.parts or PARTS:
    print(name.replace("_", " ").capitalize(), flush=True)
    PARTS[name](arguments.seconds)
