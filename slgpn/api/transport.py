"""Requests with safe retries, and answers turned into values or errors."""

import random
import ssl
import time
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
import orjson
from pydantic import TypeAdapter, ValidationError

from slgpn.api.problem import Problem
from slgpn.errors import InvalidInput, SlgpnError, Unavailable

T = TypeVar("T")

FIRST_DELAY_S, MAX_DELAY_S = 0.25, 10.0
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


def path(*segments: str) -> str:
    """Names are escaped, so that none can turn into another route."""
    if any(not segment.strip(".") for segment in segments):
        raise InvalidInput("A name cannot be empty, or only dots.")
    return "".join(f"/{quote(segment, safe='')}" for segment in segments)


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


class Transport:
    def __init__(
        self,
        url: str,
        key: str | None,
        *,
        timeout: float,
        retries: int,
        verify: ssl.SSLContext | bool,
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise InvalidInput("The URL must begin with http:// or https://.", field="url")
        if key and not (key.isascii() and key.isprintable()):
            raise InvalidInput("The key must be one line of ASCII text.", field="key")
        headers = {"Authorization": f"Bearer {key.strip()}"} if key else {}
        try:
            self._http = httpx.Client(base_url=url, headers=headers, timeout=timeout, verify=verify)
        except httpx.InvalidURL as error:
            raise InvalidInput(f"The URL is not valid: {error}.", field="url") from error
        self._retries = retries

    def close(self) -> None:
        self._http.close()

    def call(self, kind: type[T], method: str, url: str, **request: Any) -> T:
        return self.parse(kind, self.send(method, url, **request))

    def send(
        self,
        method: str,
        url: str,
        *,
        query: dict[str, Any] | None = None,
        json: dict[str, Any] | None = None,
        content: bytes | None = None,
        repeatable: bool = False,
    ) -> httpx.Response:
        """What may have reached the server is sent again only if twice does the same as once."""
        repeatable = repeatable or method in ("GET", "PUT")
        headers = {} if content is None else {"Content-Type": "application/octet-stream"}
        if json is not None:
            content = orjson.dumps(json, option=orjson.OPT_SERIALIZE_NUMPY)
            headers = {"Content-Type": "application/json"}
        for attempt in range(self._retries + 1):
            delay = FIRST_DELAY_S * 2**attempt * random.uniform(0.5, 1.5)
            try:
                response = self._http.request(
                    method, url, params=query, content=content, headers=headers
                )
            except httpx.TransportError as cause:
                where = self._http.base_url.copy_with(username=None, password=None)
                error: SlgpnError = Unavailable(f"No answer from {where}: {cause}")
                again = repeatable or isinstance(cause, NEVER_SENT)
            else:
                if response.is_success or (url == "/health" and b'"device"' in response.content):
                    return response
                error = _error(response)
                again = error.code == "overloaded" or (
                    repeatable and isinstance(error, Unavailable)
                )
                if (wait := response.headers.get("Retry-After", "")).isdecimal():
                    delay = max(delay, float(wait))
            if not again or attempt == self._retries:
                break
            time.sleep(min(delay, MAX_DELAY_S))
        raise error

    @staticmethod
    def parse(kind: type[T], response: httpx.Response) -> T:
        try:
            value: T = _adapter(kind).validate_json(response.content)  # type: ignore[arg-type]
        except ValidationError as error:
            raise SlgpnError(
                f"{response.url.host} did not answer as an slgpn server does."
            ) from error
        return value


@cache
def _adapter(kind: type[Any]) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _error(response: httpx.Response) -> SlgpnError:
    try:
        return Transport.parse(Problem, response).error()
    except SlgpnError:  # A proxy's own page.
        kind = Unavailable if response.status_code in (502, 503, 504) else SlgpnError
        return kind(f"The server answered {response.status_code} {response.reason_phrase}.")
