"""Small requests beside heavy work, a large catalog, and memory over a million requests."""

import itertools
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

import slgpn
from benchmarks.rig import median_ms, memory_mb, show, slgpn_server, window_json, wrk
from slgpn.records.assets import Sensor
from slgpn.signals.simulator import Defect, Machine, simulate
from tests.support.bundles import variant
from tests.support.machine import RATE


def long_recording():
    machine = Machine.random(1, bandwidth=25_600)
    return simulate(machine, Defect("outer"), None, duration=60, sample_rate=51_200, seed=0)


def class_windows(number, count):
    """Windows of one of many simulated classes."""
    defect = Defect(("outer", "inner", "ball")[number % 3], snr_db=5, seed=number)
    whole = simulate(
        Machine.random(number // 10),
        defect,
        None,
        duration=count * 1024 / RATE + 0.1,
        sample_rate=RATE,
        seed=number,
    )
    return [slgpn.Recording(whole.samples[i * 1024 : (i + 1) * 1024], RATE) for i in range(count)]


def fill(client, catalog, classes, samples):
    for number in range(classes):
        client.enroll(f"class {number}", class_windows(number, samples), catalog=catalog)


def mixed_load(seconds):
    long, fresh, done, jobs = (
        long_recording(),
        iter(class_windows(0, 2000)),
        threading.Event(),
        Counter(),
    )
    with slgpn_server() as server, slgpn.Client(server.url) as client:
        client.enroll("outer", replace(long, samples=long.samples[:51_200]), catalog="wide")
        fill(client, "site", 10, 50)
        client.models.register(variant())
        models = itertools.cycle(["field", "base"])
        work = {
            "recordings of 60 s": lambda: client.diagnose(long, catalog="wide"),
            "enrolments": lambda: client.enroll("class 0", [next(fresh)], catalog="site"),
            "promotions": lambda: client.models.promote("site", next(models), force=True),
        }

        def repeat(name):
            while not done.wait(0.1):
                work[name]()
                jobs[name] += 1

        with ThreadPoolExecutor(len(work)) as pool:
            running = pool.map(repeat, work)
            try:
                load = wrk(
                    f"{server.url}/diagnose", window_json(), connections=4, seconds=3 * seconds
                )
            finally:
                done.set()
            list(running)
    show(
        "Small requests on 4 connections (target: p99 under 25 ms)",
        f"p99 {load.p99_ms:.1f} ms, {load.rate:.0f} requests/s",
    )
    show("Meanwhile", ", ".join(f"{count} {name}" for name, count in jobs.items()))


def large_catalog(seconds):
    figures = []
    for classes in (10, 100):
        with slgpn_server() as server, slgpn.Client(server.url) as client:
            fill(client, "site", classes, 100)
            size = sum(file.stat().st_size for file in server.data_dir.iterdir()) / 2**20
            url, extra = f"{server.url}/diagnose", class_windows(0, 200)[100:]
            diagnosis = wrk(
                url, window_json(catalog="site"), connections=1, seconds=seconds
            ).median_ms
            enrolment = median_ms(
                lambda n, extra=extra: client.enroll(
                    "class 0", extra[5 * n : 5 * n + 5], catalog="site"
                ),
                20,
            )
            memory = memory_mb(server)
            server.kill()
            start = time.perf_counter()
            server.start()
            restart = time.perf_counter() - start
        figures.append((diagnosis, enrolment))
        show(
            f"{classes} classes of 100 samples",
            f"diagnosis {diagnosis:.2f} ms, enrolment of five {enrolment:.0f} ms, "
            f"{size:.0f} MB on disk, "
            f"{memory:.0f} MB in memory, restart {restart:.1f} s",
        )
    show("Ratios (targets 2 and 5)", "{:.1f} and {:.1f}".format(*np.divide(figures[1], figures[0])))


def fleet(seconds):
    """Readings of 10 s at 25.6 kHz with evidence, each stored under its asset."""
    machine = Machine.random(2, bandwidth=12_800)
    reading = simulate(machine, None, None, duration=10, sample_rate=25_600, seed=0)
    with slgpn_server() as server, slgpn.Client(server.url) as client:
        client.catalogs.put("site")
        client.assets.put([Sensor(f"sensor {n}", "site") for n in range(6000)])
        client.diagnose(reading, asset="sensor 0")
        client.assets.baseline("sensor 0")
        long = median_ms(lambda _: client.diagnose(reading, asset="sensor 0"), 4 * seconds)
        answer = server.http.get("/assets/sensor 0/diagnoses?limit=1").content
        stored = wrk(
            f"{server.url}/diagnose",
            window_json(asset="sensor 1", sample_rate=RATE),
            connections=32,
            seconds=seconds,
        )
        listing = median_ms(lambda _: server.http.get("/assets").raise_for_status(), 3)
    show("One reading of 10 s at 25.6 kHz, with evidence, stored", f"{long:.0f} ms")
    show("Its stored answer", f"{len(answer) / 1000:.1f} kB")
    show("1,024-point readings, stored with their recordings", f"{stored.rate:.0f} a second")
    show("GET /assets with 6,000 assets", f"{listing:.0f} ms")


def replica_lag(_):
    """Two servers that share only their database."""
    lags = []
    with (
        slgpn_server() as first,
        slgpn_server(database_url=f"sqlite:///{first.data_dir}/registry.db") as second,
        slgpn.Client(first.url) as writer,
        slgpn.Client(second.url) as reader,
    ):
        for window in class_windows(0, 20):
            revision = writer.enroll("new", window, catalog="default").revision
            start = time.perf_counter()
            while reader.diagnose(window).revision < revision:
                time.sleep(0.005)
            lags.append(time.perf_counter() - start)
    show("An enrolment reaches another replica (target 1 s)", f"{max(lags):.2f} s at the most")


def memory(_, requests=1_000_000):
    with slgpn_server() as server:
        served, sizes = 0, []
        while served < requests:
            served += wrk(
                f"{server.url}/diagnose", window_json(), connections=32, seconds=10
            ).requests
            sizes.append(memory_mb(server))
    show(
        f"Memory over {served} requests (target: under 250 MB)",
        f"{sizes[0]:.0f} MB after 10 s, {sizes[-1]:.0f} MB at the end",
    )
