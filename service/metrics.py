"""Prometheus metrics. With several workers, each writes to shared files and any one sums them."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
    multiprocess,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from slgpn.diagnosis.answer import STATUS_CODES, Diagnosis
from slgpn.records.assets import Asset

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
LATENCY_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)
BATCH_BUCKETS = (1, 2, 4, 8, 16, 32, 64, 256, 1024)


class Metrics:
    def __init__(self) -> None:
        self._own = own = CollectorRegistry()
        requests = Counter(
            "slgpn_requests", "Requests answered.", ["route", "method", "status"], registry=own
        )
        latency = Histogram(
            "slgpn_request_seconds",
            "Time to the answer.",
            ["route"],
            buckets=LATENCY_BUCKETS_S,
            registry=own,
        )
        verdicts = Counter("slgpn_verdicts", "Diagnoses given.", ["status"], registry=own)
        self._requests, self._latency = cache(requests.labels), cache(latency.labels)
        self._verdicts = {status: verdicts.labels(status) for status in STATUS_CODES}
        self._batches = Histogram(
            "slgpn_batch_size",
            "Recordings diagnosed together.",
            buckets=BATCH_BUCKETS,
            registry=own,
        )
        self.queue_bytes = Gauge(
            "slgpn_queue_bytes", "Request bodies held.", multiprocess_mode="livesum", registry=own
        )
        self.device = Gauge(
            "slgpn_device",
            "Workers by the device in use.",
            ["device"],
            multiprocess_mode="livesum",
            registry=own,
        )
        self.database_up = Gauge(
            "slgpn_database_up",
            "1 if the database answers.",
            multiprocess_mode="livemin",
            registry=own,
        )

    def count_request(self, route: str, method: str, status: int, seconds: float) -> None:
        self._requests(route, method, status).inc()
        self._latency(route).observe(seconds)

    def count_batch(self, answers: Sequence[Diagnosis]) -> None:
        self._batches.observe(len(answers))
        statuses = [answer.status for answer in answers]
        for status in set(statuses):
            self._verdicts[status].inc(statuses.count(status))

    def render(self, assets: Sequence[Asset]) -> bytes:
        scrape = CollectorRegistry()
        if folder := os.environ.get(SHARED_FOLDER):
            _forget_dead_workers(Path(folder))
            multiprocess.MultiProcessCollector(scrape)  # type: ignore[no-untyped-call]
        else:
            scrape.register(self._own)
        scrape.register(_Fleet(assets))
        return generate_latest(scrape)


class _Fleet(Collector):
    """Read from the database at each scrape, so every replica reports the same."""

    def __init__(self, assets: Sequence[Asset]) -> None:
        self._assets = assets

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, field, meaning in (
            ("state", "state_code", "0 no data, 1 normal, 2 warning, 3 alarm."),
            ("sensor_state", "sensor_state_code", "0 no data, 1 ok, 2 broken, 3 silent."),
            ("rms", "rms", "The latest level, in the asset's unit."),
        ):
            family = GaugeMetricFamily(f"slgpn_asset_{name}", meaning, labels=["asset"])
            for asset in self._assets:
                if (value := getattr(asset, field)) is not None:
                    family.add_metric([asset.name], value)
            yield family


def _forget_dead_workers(folder: Path) -> None:
    if os.name != "posix":
        return
    for pid in {int(file.stem.rpartition("_")[2]) for file in folder.glob("gauge_live*.db")}:
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]
