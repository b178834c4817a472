"""Health, metrics, and who the caller is."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from slgpn.errors import Unavailable
from slgpn.records.access import Caller
from slgpn.records.health import Health
from slgpn.service.responses import encode, json_response
from slgpn.service.routes.context import SiteOf

router = APIRouter(tags=["Operations"])

PUBLIC: dict[str, Any] = {"security": []}


@router.get(
    "/health", response_model=Health, responses={503: {"model": Health}}, openapi_extra=PUBLIC
)
async def health(site: SiteOf) -> Response:
    """200 if a diagnosis would work."""
    report = site.health()
    return json_response(encode(report), 503 if report.status == "down" else 200)


@router.get("/health/live", openapi_extra=PUBLIC)
async def live() -> dict[str, str]:
    """200 while the process answers at all."""
    return {"status": "ok"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(site: SiteOf) -> Response:
    """For Prometheus, with a key of any role."""
    assets = []
    with suppress(Unavailable):
        site.mirror.require_database()
        assets = site.registry.assets.all()
    site.metrics.queue_bytes.set(site.queue.held)
    return Response(site.metrics.render(assets), media_type=CONTENT_TYPE_LATEST)


@router.get("/whoami")
async def whoami(request: Request) -> Caller:
    """The name and role of the key that was sent."""
    caller: Caller = request.scope["caller"]
    return caller
