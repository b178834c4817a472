"""Answers as JSON, and every error as a problem document."""

from collections.abc import Mapping

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match

from slgpn.api.fields import invalid
from slgpn.api.problem import MEDIA_TYPE, Problem
from slgpn.errors import SlgpnError, TooLarge, Unavailable

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
CODES = {400: "malformed", 404: "not_found", 405: "method_not_allowed", 408: "timeout"}
CODES |= {kind.status: kind.code for kind in (TooLarge, Unavailable)}


def encode(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)


def json_response(body: bytes, status: int = 200) -> Response:
    return Response(body, status, media_type="application/json")


def problem_response(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    headers = headers or HEADERS.get(problem.status)
    return Response(encode(problem), problem.status, headers, MEDIA_TYPE)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(SlgpnError)
    async def own(_: Request, error: SlgpnError) -> Response:
        return problem_response(Problem.of(error))

    @app.exception_handler(RequestValidationError)
    async def validation(_: Request, error: RequestValidationError) -> Response:
        return problem_response(Problem.of(invalid(error.errors())))

    @app.exception_handler(ClientDisconnect)
    async def gone(_: Request, __: ClientDisconnect) -> Response:
        return problem_response(Problem.new(400, "The body ended early.", CODES[400]))

    @app.exception_handler(HTTPException)
    async def http(request: Request, error: HTTPException) -> Response:
        status, detail, headers = error.status_code, error.detail, None
        if status in (404, 405):
            detail = "There is no such route, or not with this method. /docs lists them."
        if status == 405:
            headers = {"Allow": ", ".join(m for m in METHODS if _is_routed(app, request, m))}
        return problem_response(Problem.new(status, detail, CODES.get(status, "error")), headers)


def _is_routed(app: FastAPI, request: Request, method: str) -> bool:
    scope = {"type": "http", "method": method, "path": request.scope["path"], "headers": []}
    return any(route.matches(dict(scope))[0] == Match.FULL for route in app.routes)
