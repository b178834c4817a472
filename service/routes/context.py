"""What routes ask for: the site, and the registry acting for a caller with some role."""

from typing import Annotated, Any, TypeAlias

from fastapi import Depends, Query, Request
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send

from slgpn.errors import InvalidInput
from slgpn.records.access import Role
from slgpn.records.names import MAX_TEXT_LENGTH
from slgpn.registry.registry import Registry
from slgpn.service import access
from slgpn.service.site import Site


class RawRoute(APIRoute):
    """For an endpoint that decodes the request itself: it has no parameters to solve, and no
    dependencies to close. Its errors reach the application's handlers like any other route's."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.app = self._answer

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self.endpoint(Request(scope, receive))
        await response(scope, receive, send)


async def site_of(request: Request) -> Site:
    site: Site = request.scope["site"]
    return site


def registry_for(request: Request, role: Role) -> Registry:
    site: Site = request.scope["site"]
    access.require(request.scope["caller"], role)
    site.mirror.require_database()
    return site.registry.acting_as(request.scope["caller"].name)


def _acting(role: Role) -> Any:
    async def registry(request: Request) -> Registry:
        return registry_for(request, role)

    return Depends(registry)


async def known_parameters(request: Request) -> None:
    """A misspelt `purge` or `before` must not be silently ignored."""
    known = {parameter.alias for parameter in request.scope["route"].dependant.query_params}
    if unknown := request.query_params.keys() - known:
        name, listed = min(unknown)[:40], ", ".join(sorted(known)) or "none"
        raise InvalidInput(f"{name} is not a parameter here. There are: {listed}.", field=name)


STRICT = [Depends(known_parameters)]

SiteOf: TypeAlias = Annotated[Site, Depends(site_of)]
Reader: TypeAlias = Annotated[Registry, _acting("diagnose")]
Engineer: TypeAlias = Annotated[Registry, _acting("enroll")]
Admin: TypeAlias = Annotated[Registry, _acting("admin")]
Note: TypeAlias = Annotated[str | None, Query(max_length=MAX_TEXT_LENGTH, description="Why.")]
Limit: TypeAlias = Annotated[int, Query(ge=1, le=10_000)]
