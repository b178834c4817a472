"""Recordings and catalogs as numbers to draw. None of these routes stores anything."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from slgpn.api.uploads import UploadFields
from slgpn.errors import InvalidInput
from slgpn.records.views import RecordingView, SampleMap, UnknownPage
from slgpn.registry import review, views
from slgpn.service.intake import Builder, take
from slgpn.service.responses import encode, json_response
from slgpn.service.routes.context import STRICT, Reader, SiteOf
from slgpn.service.site import Site

router = APIRouter(tags=["Views"], dependencies=STRICT)

MAX_UNKNOWNS = 500


async def view_upload(request: Request) -> Response:
    """One recording's diagnosis with its waveform and spectra. An `asset` lends its catalog, rate,
    unit and bearing, but gets no reading."""
    site: Site = request.scope["site"]
    upload = await take(request, UploadFields, site, site.heavy)
    if len(upload.parts) != 1:
        raise InvalidInput(
            "Send one recording, as `signal`, a binary body or a `file`.", field="signal"
        )
    build = Builder(site.mirror, site.settings).query
    return json_response(
        await site.heavy.run(lambda: encode(views.view_of(build(upload.parts[0], True))))
    )


@router.get("/diagnoses/{id}/view")
async def view_reading(id: int, registry: Reader, site: SiteOf) -> RecordingView:
    """The recording kept behind a diagnosis, as its asset's catalog judges it now."""
    return await site.heavy.run(views.view_of_reading, registry.store, id)


@router.get("/catalogs/{name}/samples/{id}/view")
async def view_sample(name: str, id: str, registry: Reader, site: SiteOf) -> RecordingView:
    """An enrolled recording, as the rest of its catalog judges it."""
    return await site.heavy.run(views.view_of_sample, registry.store, name, id)


@router.get("/catalogs/{name}/map")
async def map_samples(name: str, registry: Reader, site: SiteOf) -> SampleMap:
    """The samples on a plane, those that came with the model included."""
    return await site.heavy.run(views.map_of, registry.store, name)


@router.get("/catalogs/{name}/unknowns")
async def list_unknowns(
    name: str,
    registry: Reader,
    site: SiteOf,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=MAX_UNKNOWNS)] = 100,
) -> UnknownPage:
    """The kept recordings that are still unknown, grouped by likeness. To name a group, send its
    ids to /enroll as `diagnosis_ids`."""
    return await site.changes.run(
        review.unknowns_of, registry.store, name, offset=offset, limit=limit
    )
