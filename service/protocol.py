"""The HTTP parser.

It is zttp: httptools drops the body of a request that offers an upgrade, as Java's client does
on every request, and h11 is about half as fast.
"""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.zttp_impl import ZttpProtocol

from slgpn.api.problem import MEDIA_TYPE, Problem
from slgpn.service.responses import CODES, encode

DETAIL = (
    "This is not valid HTTP, or its URL or headers are too long. Send a long tach or angle in a "
    "JSON body or a form."
)


class Protocol(ZttpProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = cast(asyncio.Transport, _OneWrite(transport))

    def send_400_response(self, msg: str) -> None:
        """What never reaches the application is still refused with a problem document."""
        body = encode(Problem.new(400, DETAIL, CODES[400]))
        head = f"content-type: {MEDIA_TYPE}\r\ncontent-length: {len(body)}\r\nconnection: close"
        self.transport.write(f"HTTP/1.1 400 Bad Request\r\n{head}\r\n\r\n".encode() + body)
        self.transport.close()


class _OneWrite:
    """Sends a 200's head with the write that always follows it, which saves a system call."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._head = transport, b""
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if not self._head and data.startswith(b"HTTP/1.1 200 "):
            self._head = data
        elif data := self._head + data:
            self._head = b""
            self._transport.write(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)
