"""Assets, their history and their alarms."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from slgpn.api import changes
from slgpn.api.answers import AssetList, EventList
from slgpn.api.fields import Timestamp
from slgpn.records.assets import Asset, Baseline, HistoryPage
from slgpn.records.export import history_csv
from slgpn.service.routes.context import STRICT, Admin, Engineer, Limit, Reader, SiteOf

router = APIRouter(prefix="/assets", tags=["Assets"], dependencies=STRICT)

CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}


@router.get("")
def list_assets(registry: Reader) -> AssetList:
    """The most urgent first."""
    return AssetList(registry.assets.all())


@router.put("")
async def put_assets(body: changes.FleetPut, registry: Engineer, site: SiteOf) -> AssetList:
    """Register or change several assets, all or none."""
    sensors = [entry.sensor(entry.name) for entry in body.assets]
    assets = await run_in_threadpool(registry.assets.put, sensors)
    await site.mirror.catch_up()
    return AssetList(assets)


@router.get("/{name}")
def get_asset(name: str, registry: Reader) -> Asset:
    return registry.assets.get(name)


@router.put("/{name}", responses={201: {"model": Asset}})
async def put_asset(
    name: str, body: changes.AssetPut, registry: Engineer, site: SiteOf, response: Response
) -> Asset:
    """Register a sensor, or replace its settings. Its history and alarms stay."""
    response.status_code = 200 if name in site.mirror.sensors else 201
    [asset] = await run_in_threadpool(registry.assets.put, [body.sensor(name)])
    await site.mirror.catch_up()
    return asset


@router.delete("/{name}", status_code=204)
async def remove_asset(name: str, registry: Admin, site: SiteOf) -> None:
    """Its history goes with it."""
    await run_in_threadpool(registry.assets.remove, name)
    await site.mirror.catch_up()


@router.get("/{name}/diagnoses", response_model=HistoryPage, responses=CSV)
def list_diagnoses(
    name: str,
    registry: Reader,
    since: Annotated[Timestamp | None, Query()] = None,
    before: Annotated[Timestamp | None, Query()] = None,
    limit: Limit = 100,
    format: Literal["json", "csv"] = "json",
) -> HistoryPage | Response:
    """Newest first: a page as JSON, or the whole period as CSV."""
    if format == "json":
        return registry.history.page(name, since=since, before=before, limit=limit)
    registry.assets.get(name)
    lines = history_csv(
        lambda at: registry.history.page(name, since=since, before=at or before, limit=1000)
    )
    headers = {"Content-Disposition": 'attachment; filename="history.csv"'}
    return StreamingResponse(lines, media_type="text/csv", headers=headers)


@router.get("/{name}/events")
def list_events(name: str, registry: Reader, limit: Limit = 100) -> EventList:
    """Alarms, acknowledgements, baselines and resets, newest first."""
    return EventList(registry.assets.events(name, limit=limit))


@router.post("/{name}/baseline")
def set_baseline(
    name: str, registry: Engineer, body: changes.BaselineRequest | None = None
) -> Baseline:
    """Enrol a period as healthy, and take its level as the asset's normal one."""
    return registry.assets.baseline(name, **dict(body or {}))


@router.post("/{name}/acknowledge")
def acknowledge(name: str, registry: Engineer, body: changes.Noted | None = None) -> Asset:
    """Release an alarm. It stays while the readings still show the fault."""
    return registry.assets.acknowledge(name, **dict(body or {}))


@router.post("/{name}/reset")
def reset(name: str, registry: Engineer, body: changes.Noted | None = None) -> Asset:
    """After a bearing or sensor is replaced: end the alarm and forget this asset's baseline."""
    return registry.assets.reset(name, **dict(body or {}))
