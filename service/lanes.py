"""Where work runs: small jobs together on the event loop, heavy ones on a few threads."""

import asyncio
import os
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Generic, ParamSpec, TypeVar

from slgpn.errors import Overloaded, Unavailable

P = ParamSpec("P")
Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_BATCH = 64
PATIENT_NICENESS = 5


def _give_way() -> None:
    """On a shared core, the event loop goes first. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(PATIENT_NICENESS)


class Lane:
    """Threads for one kind of heavy work. A job that waited too long is dropped unstarted."""

    def __init__(
        self, name: str, threads: int, max_wait_s: float, *, patient: bool = False
    ) -> None:
        self._pool = ThreadPoolExecutor(threads, name, _give_way if patient else None)
        self._max_wait_s = max_wait_s

    async def run(self, work: Callable[P, Result], *args: P.args, **kwargs: P.kwargs) -> Result:
        deadline = time.monotonic() + self._max_wait_s

        def start() -> Result:
            if time.monotonic() > deadline:
                raise Overloaded("The service is too busy to start on this. Send it again later.")
            return work(*args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._pool, start)


class Batcher(Generic[Job, Result]):
    """Runs together whatever has already arrived. There is no timer, so a lone job never waits.

    With a `lane`, jobs gather while its thread works on the batch before.
    """

    def __init__(
        self, work: Callable[[Sequence[Job]], Sequence[Result]], lane: Lane | None = None
    ) -> None:
        self._work, self._lane = work, lane
        self._waiting: list[tuple[Job, asyncio.Future[Result]]] = []
        self._draining: asyncio.Task[None] | None = None
        self._busy = False

    def submit(self, job: Job) -> asyncio.Future[Result]:
        loop = asyncio.get_running_loop()
        self._waiting.append((job, future := loop.create_future()))
        if self._draining is None:
            self._draining = loop.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        try:
            while self._waiting:
                if self._busy:
                    await self._gather()
                self._busy = len(self._waiting) > 1
                batch, self._waiting = self._waiting[:MAX_BATCH], self._waiting[MAX_BATCH:]
                await self._run(batch)
        finally:
            self._draining = None

    async def _gather(self) -> None:
        """Let the loop read what is in its sockets: that takes two turns to become a job."""
        count = 0
        while count < len(self._waiting) < MAX_BATCH // 2:
            count = len(self._waiting)
            await asyncio.sleep(0)
            await asyncio.sleep(0)

    async def _run(self, batch: list[tuple[Job, asyncio.Future[Result]]]) -> None:
        jobs = [job for job, _ in batch]
        try:
            results = await self._lane.run(self._work, jobs) if self._lane else self._work(jobs)
        except Exception as error:
            for entry in batch:
                if len(batch) > 1 and not isinstance(error, Unavailable):
                    await self._run([entry])  # One job's failure is not the others'.
                elif not entry[1].done():
                    entry[1].set_exception(error)
            return
        for (_, future), result in zip(batch, results, strict=True):
            if not future.done():
                future.set_result(result)
