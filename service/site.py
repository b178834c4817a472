"""What one serving process holds, and its background upkeep."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import numpy as np

from slgpn import __version__
from slgpn.diagnosis.answer import Diagnosis
from slgpn.diagnosis.model import Model
from slgpn.errors import DeviceFailure, SlgpnError
from slgpn.records.health import Health
from slgpn.registry import routing
from slgpn.registry.registry import Registry
from slgpn.service import logs
from slgpn.service.admission import Queue
from slgpn.service.lanes import Batcher, Lane
from slgpn.service.metrics import Metrics
from slgpn.service.mirror import Mirror

HEAVY_THREADS = 2
PROBE_INTERVAL_S = 1
EXPIRY_INTERVAL_S = 600

log = logging.getLogger(__name__)


class Site:
    def __init__(self, registry: Registry) -> None:
        self.registry, self.settings = registry, registry.settings
        self.mirror = Mirror(registry)
        self.metrics = Metrics()
        self.queue = Queue(self.settings.max_queue_bytes)
        wait = self.settings.max_wait_seconds
        self.heavy = Lane("diagnose", HEAVY_THREADS, wait, patient=True)
        self.bulk = Lane("bulk", HEAVY_THREADS, math.inf, patient=True)
        self.changes = Lane("change", HEAVY_THREADS, wait)
        self.diagnoses = Batcher(self.diagnose)
        self.readings = Batcher(registry.readings.store_all, Lane("readings", 1, wait))
        first = next(iter(registry.store.cached.values()), None)
        self._spare = first.catalog.model if first else registry.store.base_model()

    def diagnose(self, queries: Sequence[routing.Query]) -> list[Diagnosis]:
        answers = routing.diagnose(queries)
        self.metrics.count_batch(answers)
        return answers

    def health(self) -> Health:
        models = self._models()
        failure = next((model.session.failure for model in models if model.session.failure), None)
        store = self.registry.store
        down, full = self.mirror.database_down, store.database.full
        trouble = (
            "The database does not answer. Diagnoses go on from the last known revision."
            if down
            else "The database's disk is full. Diagnoses go on, but nothing is stored."
            if full
            else None
        )
        unloaded = _summary(store.failures)
        detail = " ".join(filter(None, (failure, trouble, unloaded))) or None
        useless = failure or (unloaded and not store.cached)
        return Health(
            status="down" if useless else "degraded" if detail else "ok",
            model=models[0].id,
            device=models[0].session.device,
            database="down" if down else "full" if full else "ok",
            version=__version__,
            detail=detail,
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        health = self.health()
        self.metrics.device.labels(health.device).set(1)
        log.info(
            "Serving %s on %s from %s", health.model, health.device, self.registry.store.database
        )
        jobs = (self.mirror.follow(), self._watch(), self._expire())
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self.registry.close()
            logs.flush()

    def _models(self) -> list[Model]:
        """Those in use, the default catalog's first."""
        cached = self.registry.store.cached
        names = sorted(cached, key=lambda name: name != routing.DEFAULT_CATALOG)
        models = list(dict.fromkeys(cached[name].catalog.model for name in names))
        self._spare = models[0] if models else self._spare
        return models or [self._spare]

    async def _watch(self) -> None:
        """Upkeep each second. A GPU can fail, or come back, while no request runs on it."""
        while True:
            self.queue.expire()
            self.metrics.queue_bytes.set(self.queue.held)
            self.metrics.database_up.set(not self.mirror.database_down)
            for model in self._models():
                if model.session.device == "cuda" or model.session.failure:
                    probe = np.zeros((1, model.bundle.front_end.width), np.float32)
                    with suppress(DeviceFailure):
                        await asyncio.to_thread(model.session.run, probe)
            await asyncio.sleep(PROBE_INTERVAL_S)

    async def _expire(self) -> None:
        while self.settings.retention_days is not None:
            with suppress(SlgpnError):
                if count := await asyncio.to_thread(self.registry.history.expire):
                    log.info("Deleted %d readings that were past their retention.", count)
            await asyncio.sleep(min(EXPIRY_INTERVAL_S, self.settings.retention_days * 8640))


def _summary(failures: dict[str, str]) -> str | None:
    if not failures:
        return None
    first, count = failures[min(failures)], len(failures)
    return first if count == 1 else f"{first} In all, {count} catalogs do not load: see the log."
