"""This process's copy of what a diagnosis needs: catalogs, sensors and keys.

Diagnoses never wait for the database, and go on from this copy while it is down.
"""

import asyncio
import logging
import mmap
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from slgpn.diagnosis.catalog import Catalog
from slgpn.errors import CatalogFailure, SlgpnError, Unavailable
from slgpn.records.access import Caller
from slgpn.records.assets import Sensor, State
from slgpn.registry.assets import missing_asset
from slgpn.registry.loading import Stored
from slgpn.registry.registry import Registry
from slgpn.registry.store import missing_catalog
from slgpn.service.metrics import SHARED_FOLDER

POLL_INTERVAL_S = 0.2
CATCH_UP_TIMEOUT_S = 5.0
SILENCE_IS_DOWN_S = 3.0
RELOAD_INTERVAL_S = 10.0
"""For a catalog that did not load. The cause may pass with no write, as a full GPU does."""
BELL_FILE, BELL_BYTES = "bell", 8

log = logging.getLogger(__name__)


class Mirror:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self.sensors: dict[str, Sensor] = {}
        self.states: dict[str, State] = {}
        """What to answer with while the database is down."""
        self.callers: dict[str, Caller] | None = {}
        self._tokens: dict[str, str] = {}
        self._failed = False
        self._reload_at = 0.0
        self._asked_at: float | None = None
        self._waiting: list[asyncio.Future[None]] = []
        self._wake = asyncio.Event()
        self._bell = _open_bell()
        self._heard = self._bell[:]
        self._poll()
        registry.store.require_a_catalog()

    @property
    def database_down(self) -> bool:
        asked_at = self._asked_at
        return self._failed or (
            asked_at is not None and time.monotonic() - asked_at > SILENCE_IS_DOWN_S
        )

    def require_database(self) -> None:
        if self.database_down:
            raise Unavailable(
                "The database is down. Diagnoses go on; try this again once it is back."
            )

    def stored(self, name: str) -> Stored:
        store = self._registry.store
        if (stored := store.cached.get(name)) is None:
            failure = store.failures.get(name)
            raise CatalogFailure(failure) if failure else missing_catalog(name)
        return stored

    def catalog(self, name: str) -> Catalog:
        return self.stored(name).catalog

    def sensor(self, name: str | None) -> Sensor | None:
        if name is not None and name not in self.sensors:
            raise missing_asset(name)
        return None if name is None else self.sensors[name]

    @property
    def behind(self) -> bool:
        """Whether another worker on this machine has answered a change that is not here yet."""
        return self._bell[:] != self._heard

    def ring(self) -> None:
        """Tell the other workers of a change, before its answer goes out."""
        was_behind, self._bell[:] = self.behind, (token := os.urandom(BELL_BYTES))
        if not was_behind:
            self._heard = token

    async def catch_up(self) -> None:
        """Wait for a poll that starts after this call. Callers at the same time share one."""
        if self.database_down:
            return
        self._waiting.append(done := asyncio.get_running_loop().create_future())
        self._wake.set()
        await asyncio.wait([done], timeout=CATCH_UP_TIMEOUT_S)

    async def follow(self) -> None:
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "mirror")
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_INTERVAL_S):
                    await self._wake.wait()
            self._wake.clear()
            waiting, self._waiting, rung = self._waiting, [], self._bell[:]
            try:
                await loop.run_in_executor(thread, self._poll)
            except Exception as error:
                if not self._failed:
                    unexpected = not isinstance(error, SlgpnError)
                    log.error("Serving the last known state. %s", error, exc_info=unexpected)
                self._failed = True
            else:
                if self._failed:
                    log.info("The database is back.")
                self._failed = False
            self._heard = rung
            for done in waiting:
                done.set_result(None)

    def _poll(self) -> None:
        self._asked_at = time.monotonic()
        try:
            tokens = self._registry.store.database.tokens()
        finally:
            self._asked_at = None
        changed = {topic for topic, token in tokens.items() if self._tokens.get(topic) != token}
        if "keys" in changed:
            self.callers = self._registry.keys.callers()
        store = self._registry.store
        if "catalogs" in changed or (store.failures and time.monotonic() > self._reload_at):
            store.refresh()
            self._reload_at = time.monotonic() + RELOAD_INTERVAL_S
        if "assets" in changed:
            self.sensors = {asset.name: asset for asset in self._registry.assets.all()}
        if changed & {"assets", "states"}:
            self.states = self._registry.assets.states()
        self._tokens = tokens


def _open_bell() -> mmap.mmap:
    if (folder := os.environ.get(SHARED_FOLDER)) is None:
        return mmap.mmap(-1, BELL_BYTES)
    with Path(folder, BELL_FILE).open("a+b") as file:
        file.truncate(BELL_BYTES)
        return mmap.mmap(file.fileno(), BELL_BYTES)
