"""Catalogs, their history, their samples and their classes."""

import io
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from slgpn.api import changes
from slgpn.api.answers import CatalogList, RevisionList
from slgpn.records.catalogs import CatalogInfo, Promotion, Rollback, SamplePage
from slgpn.registry.catalogs import describe
from slgpn.service.routes.context import STRICT, Admin, Engineer, Limit, Note, Reader, SiteOf
from slgpn.service.routes.files import FILE_BODY, receive_file

router = APIRouter(prefix="/catalogs", tags=["Catalogs"], dependencies=STRICT)

CHUNK_BYTES = 2**20
ZIP: dict[int | str, dict[str, Any]] = {200: {"content": {"application/zip": {}}}}


@router.get("")
async def list_catalogs(site: SiteOf) -> CatalogList:
    """While the database is down, as they were last known."""
    await site.mirror.catch_up()
    cached = site.registry.store.cached
    return CatalogList([describe(cached[name]) for name in sorted(cached)])


@router.post("", status_code=201, openapi_extra=FILE_BODY)
async def import_catalog(
    request: Request, registry: Admin, site: SiteOf, name: str | None = None, note: Note = None
) -> CatalogInfo:
    """Make a catalog from an exported one, under its own name or `name`."""
    file = io.BytesIO(await receive_file(request))
    return await site.bulk.run(registry.catalogs.import_, file, name=name, note=note)


@router.get("/{name}")
async def get_catalog(name: str, site: SiteOf) -> CatalogInfo:
    await site.mirror.catch_up()
    return describe(site.mirror.stored(name))


@router.put("/{name}", responses={201: {"model": CatalogInfo}})
def put_catalog(
    name: str, registry: Engineer, response: Response, body: changes.CatalogPut | None = None
) -> CatalogInfo:
    """Make an empty catalog. One that exists keeps its classes and takes the new description."""
    response.status_code = 200 if registry.store.find(name) else 201
    return registry.catalogs.put(name, **dict(body or {}))


@router.patch("/{name}")
async def rename_catalog(
    name: str, body: changes.CatalogRename, registry: Admin, site: SiteOf
) -> CatalogInfo:
    renamed = await run_in_threadpool(registry.catalogs.rename, name, body.name, note=body.note)
    await site.mirror.catch_up()  # Its assets follow it.
    return renamed


@router.delete("/{name}", status_code=204)
def remove_catalog(name: str, registry: Admin, purge: bool = False, note: Note = None) -> None:
    """A rollback brings it back, unless `purge` also deletes its history and samples."""
    registry.catalogs.remove(name, purge=purge, note=note)


@router.get("/{name}/export", response_class=Response, responses=ZIP)
def export_catalog(name: str, registry: Engineer) -> Response:
    """The catalog as one file, with its model and its recordings."""

    def pieces() -> Iterator[bytes]:
        with tempfile.TemporaryFile() as file:
            registry.catalogs.export(name, file)
            yield b""
            file.seek(0)
            yield from iter(partial(file.read, CHUNK_BYTES), b"")

    next(content := pieces())  # An error must come before the status line does.
    headers = {"Content-Disposition": 'attachment; filename="catalog.zip"'}
    return StreamingResponse(content, media_type="application/zip", headers=headers)


@router.get("/{name}/revisions")
def list_revisions(
    name: str,
    registry: Reader,
    before: Annotated[int | None, Query(ge=1)] = None,
    limit: Limit = 1000,
) -> RevisionList:
    """Newest first, each with who, when and why."""
    return RevisionList(registry.catalogs.revisions(name, before=before, limit=limit))


@router.post("/{name}/rollback")
def roll_back(name: str, body: changes.RollbackRequest, registry: Admin) -> Rollback:
    """Go back to a revision, model included, as a new revision."""
    return registry.catalogs.rollback(name, body.revision, note=body.note)


@router.post("/{name}/promote")
async def promote(
    name: str, body: changes.PromoteRequest, registry: Admin, site: SiteOf
) -> Promotion:
    """Move the catalog to another model, after comparing the two on its own samples."""
    return await site.bulk.run(registry.models.promote, name, **dict(body))


@router.get("/{name}/samples")
def list_samples(
    name: str,
    registry: Reader,
    label: str | None = None,
    suspect: bool | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Limit = 1000,
) -> SamplePage:
    return registry.labels.samples(name, label=label, suspect=suspect, offset=offset, limit=limit)


@router.patch("/{name}/samples/{id}")
def change_sample(
    name: str, id: str, body: changes.SampleChange, registry: Engineer
) -> CatalogInfo:
    """Relabel a sample, or confirm its label."""
    return registry.labels.change_sample(name, id, **dict(body))


@router.delete("/{name}/samples/{id}")
def remove_sample(name: str, id: str, registry: Engineer, note: Note = None) -> CatalogInfo:
    """A class goes with its last sample."""
    return registry.labels.remove_sample(name, id, note=note)


@router.patch("/{name}/classes/{label:path}")
def change_class(
    name: str, label: str, body: changes.ClassChange, registry: Engineer
) -> CatalogInfo:
    """Rename a class, or say whether it is healthy. It keeps its code."""
    return registry.labels.change_class(
        name, label, new_label=body.label, healthy=body.healthy, note=body.note
    )


@router.delete("/{name}/classes/{label:path}")
def remove_class(name: str, label: str, registry: Admin, note: Note = None) -> CatalogInfo:
    return registry.labels.remove_class(name, label, note=note)
