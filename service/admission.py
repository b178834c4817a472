"""How much a request may send, and how much all of them may hold at once."""

import asyncio
import math
import time

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from slgpn.errors import Overloaded, TooLarge

SMALL_BODY_BYTES = 128 * 1024
SMALL_QUEUE_BYTES = 32 * 2**20
REQUEST_COST_BYTES = 16 * 1024
"""What a request holds besides its body, so that their number is bounded too."""
BUSY = "The service is full. Send the request again shortly, or add workers."


class Queue:
    """Small requests have a budget of their own, so that long recordings cannot crowd them out."""

    def __init__(self, large_bytes: int) -> None:
        self._limits = min(SMALL_QUEUE_BYTES, large_bytes), large_bytes
        self._held = [0, 0]
        self.receiving: set[Ticket] = set()

    def expire(self) -> None:
        """Give up on bodies that are overdue. One sweep is cheaper than a timer for each."""
        for ticket in list(self.receiving):
            ticket.expire()

    @property
    def held(self) -> int:
        return sum(self._held)

    def resize(self, old: int | None, new: int | None) -> None:
        """Change what a request holds, None being nothing. One alone is always let in."""
        held = self._held.copy()
        if old is not None:
            held[old > SMALL_BODY_BYTES] -= old + REQUEST_COST_BYTES
        if new is not None:
            lane = new > SMALL_BODY_BYTES
            if held[lane] and held[lane] + new + REQUEST_COST_BYTES > self._limits[lane]:
                raise Overloaded(BUSY)
            held[lane] += new + REQUEST_COST_BYTES
        self._held = held


class Ticket:
    """One request's place in the queue. A body that states no length is counted as it arrives."""

    def __init__(
        self, queue: Queue, receive: Receive, stated: int, limit: int, timeout_s: float
    ) -> None:
        if stated > limit:
            raise TooLarge(_too_large(limit), field="body")
        queue.resize(None, stated)
        self._queue, self._receive, self._limit = queue, receive, limit
        self._held, self._seen = stated, 0
        self._deadline = time.monotonic() + timeout_s
        self._reader: asyncio.Task[object] | None = None
        self._expired = False

    def expire(self) -> None:
        if self._reader and not self._expired and time.monotonic() > self._deadline:
            self._expired = self._reader.cancel()

    async def receive(self) -> Message:
        # HTTPException is the one error that FastAPI lets through while it reads a body.
        self._reader = asyncio.current_task()
        self._queue.receiving.add(self)
        try:
            message = await self._receive()
        except asyncio.CancelledError:
            if self._reader and self._expired and not self._reader.uncancel():
                raise HTTPException(408, "The body came too slowly. Send it again.") from None
            raise
        finally:
            self._queue.receiving.discard(self)
        self._seen += len(message.get("body", b""))
        if not message.get("more_body"):
            self._deadline = math.inf
        if self._seen > self._held:
            if self._seen > self._limit:
                raise HTTPException(413, _too_large(self._limit))
            try:
                self._queue.resize(self._held, self._seen)
            except Overloaded:
                raise HTTPException(503, BUSY) from None
            self._held = self._seen
        return message

    def release(self) -> None:
        self._queue.resize(self._held, None)


def _too_large(limit: int) -> str:
    return f"The body may have {limit} bytes at most here. Send less at a time."
