"""A request whose body is one file."""

from fastapi import Request
from starlette.datastructures import UploadFile

from slgpn.errors import InvalidInput
from slgpn.service.decoding import BINARY, FORM

FILE = {"type": "string", "format": "binary"}
FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            BINARY: {"schema": FILE},
            FORM: {
                "schema": {"type": "object", "required": ["file"], "properties": {"file": FILE}}
            },
        },
    }
}


async def receive_file(request: Request) -> bytes:
    """The body itself, or its one part."""
    if not request.headers.get("content-type", "").lower().startswith(FORM):
        return await request.body()
    async with request.form() as form:
        parts = form.multi_items()
        if len(parts) != 1 or not isinstance(file := parts[0][1], UploadFile):
            raise InvalidInput("Send one `file` part, and all else in the query.", field="file")
        return await file.read()
