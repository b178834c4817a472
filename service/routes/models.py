"""Registered models."""

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from slgpn.api.answers import ModelList
from slgpn.records.catalogs import ModelInfo
from slgpn.service.routes.context import STRICT, Admin, Reader
from slgpn.service.routes.files import FILE_BODY, receive_file

router = APIRouter(prefix="/models", tags=["Models"], dependencies=STRICT)


@router.get("")
def list_models(registry: Reader) -> ModelList:
    return ModelList(registry.models.all())


@router.post("", status_code=201, openapi_extra=FILE_BODY)
async def register_model(request: Request, registry: Admin, name: str | None = None) -> ModelInfo:
    """Check a bundle, and store it as the next version of its own name or of `name`."""
    return await run_in_threadpool(registry.models.register, await receive_file(request), name=name)
