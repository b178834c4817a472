"""POST /enroll and /refine."""

from typing import Any

from fastapi import Request, Response

from slgpn.api.uploads import EnrollFields, RefineFields
from slgpn.errors import InvalidInput
from slgpn.registry import routing
from slgpn.service.decoding import Part, Upload
from slgpn.service.intake import Builder, take
from slgpn.service.responses import encode, json_response
from slgpn.service.routes.context import registry_for
from slgpn.service.site import Site


async def enroll(request: Request) -> Response:
    """Add labelled recordings to a catalog, all or none. Once this has answered, they are durable
    and the next diagnosis uses them. A dry run answers 200."""
    site, registry = request.scope["site"], registry_for(request, "enroll")
    upload = await take(request, EnrollFields, site, site.changes)
    fields = upload.fields
    options: dict[str, Any] = {"healthy": fields.healthy, "confirmed": fields.confirmed}
    result = await site.changes.run(
        lambda: registry.enroll(fields.label, **_arguments(site, upload), **options)
    )
    return json_response(encode(result), 200 if fields.dry_run else 201)


async def refine(request: Request) -> Response:
    """Purify a catalog's prototypes with unlabelled recordings (ISSPN), as a new revision."""
    site, registry = request.scope["site"], registry_for(request, "enroll")
    upload = await take(request, RefineFields, site, site.changes)
    return json_response(
        encode(await site.changes.run(lambda: registry.refine(**_arguments(site, upload))))
    )


def _arguments(site: Site, upload: Upload[Any]) -> dict[str, Any]:
    fields: RefineFields = upload.fields
    builder = Builder(site.mirror, site.settings)
    recordings = [builder.submission(part) for part in upload.parts]
    names = {part.fields.catalog for part in upload.parts if isinstance(part, Part)} or {
        fields.catalog
    }
    if len(names) > 1:
        raise InvalidInput("One request changes one catalog.", field="catalog")
    catalog = names.pop()
    if fields.asset is not None:
        catalog = routing.catalog_name(catalog, site.mirror.sensor(fields.asset))
    return {
        "recordings": recordings,
        "catalog": catalog,
        "diagnosis_ids": fields.diagnosis_ids or (),
        "dry_run": fields.dry_run,
        "note": fields.note,
    }
