"""What every request passes through: its id, access, admission, metrics and log line."""

import itertools
import logging
import re
import secrets
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from slgpn.api.problem import Problem
from slgpn.errors import SlgpnError, Unauthorized
from slgpn.records.access import Caller
from slgpn.service import access, logs
from slgpn.service.admission import Ticket
from slgpn.service.responses import METHODS, problem_response
from slgpn.service.site import Site

PUBLIC_PATHS = frozenset({"/", "/health", "/health/live", "/docs", "/openapi.json"})
PUBLIC_FOLDERS = ("/console/", "/docs/")
DIAGNOSIS_PATHS = frozenset({"/diagnose", "/diagnose/batch", "/view"})
UPLOAD_PATHS = DIAGNOSIS_PATHS | {"/enroll", "/refine", "/models", "/catalogs"}
PLAIN_BODY_BYTES = 4 * 2**20
REQUEST_ID = re.compile(rb"[\w.:-]{1,64}")

log = logging.getLogger(__name__)


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site
        self._prefix, self._numbers = secrets.token_hex(4).encode(), itertools.count(1)
        self._logs_requests = site.settings.log_level in ("debug", "info")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        site, started, status = self._site, time.perf_counter(), 0
        method, path, headers = scope["method"], scope["path"], dict(scope["headers"])
        request_id = headers.get(b"x-request-id", b"")
        if not (request_id and REQUEST_ID.fullmatch(request_id)):
            request_id = b"%s-%d" % (self._prefix, next(self._numbers))

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                extra = (b"x-request-id", request_id), (b"x-content-type-options", b"nosniff")
                message["headers"] = [*message["headers"], *extra]
                if method != "GET" and status < 300 and path not in DIAGNOSIS_PATHS:
                    site.mirror.ring()
            await send(message)

        caller = ticket = None
        try:
            if method in ("GET", "HEAD") and (
                path in PUBLIC_PATHS or path.startswith(PUBLIC_FOLDERS)
            ):
                if site.mirror.callers is None:
                    access.local_caller(scope, headers)
            else:
                caller = await self._identify(scope, headers)
                ticket = self._admit(receive, path, headers)
                receive = ticket.receive
            scope["site"], scope["caller"], scope["header_map"] = site, caller, headers
            await self._app(scope, receive, answer)
        except Exception as error:
            if not isinstance(error, SlgpnError):
                log.exception("The request failed.", extra={"request_id": request_id.decode()})
                error = SlgpnError(
                    f"An internal error. The log has it under {request_id.decode()}."
                )
            if not status:
                await problem_response(Problem.of(error))(scope, receive, answer)
        finally:
            if ticket:
                ticket.release()
        seconds = time.perf_counter() - started
        unrouted = path if path in UPLOAD_PATHS else "other"
        route = str(getattr(scope.get("route"), "path_format", unrouted))
        site.metrics.count_request(route, method if method in METHODS else "other", status, seconds)
        if self._logs_requests and not (status == 200 and route.startswith("/health")):
            logs.write(
                {
                    "time": time.time(),
                    "level": "info",
                    "message": "request",
                    "request_id": request_id.decode(),
                    "method": method,
                    "route": route,
                    "status": status,
                    "ms": round(seconds * 1000, 2),
                    "caller": caller and caller.name,
                }
            )
        return None

    async def _identify(self, scope: Scope, headers: dict[bytes, bytes]) -> Caller:
        mirror = self._site.mirror
        if mirror.behind:
            await mirror.catch_up()
        if mirror.callers is None and (b"authorization" in headers or b"x-api-key" in headers):
            await mirror.catch_up()  # The first key may have been made a moment ago.
        if mirror.callers is None:
            return access.local_caller(scope, headers)
        try:
            return access.key_caller(headers, mirror.callers)
        except Unauthorized:
            await mirror.catch_up()
            return access.key_caller(headers, mirror.callers or {})

    def _admit(self, receive: Receive, path: str, headers: dict[bytes, bytes]) -> Ticket:
        settings = self._site.settings
        limit = settings.max_body_bytes
        if path not in UPLOAD_PATHS:
            limit = min(limit, PLAIN_BODY_BYTES)
        stated = int(headers.get(b"content-length", 0))
        return Ticket(self._site.queue, receive, stated, limit, settings.upload_timeout_seconds)
