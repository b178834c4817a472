"""From a JSON, binary or multipart request to its fields and its recordings' raw parts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import simdjson
from fastapi import Request
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from slgpn.api.fields import validated
from slgpn.api.uploads import Item, UploadFields
from slgpn.errors import InvalidInput, SlgpnError, TooLarge, UnsupportedMedia
from slgpn.service.admission import SMALL_BODY_BYTES
from slgpn.settings import Settings

F = TypeVar("F", bound=UploadFields)

JSON, BINARY, FORM = "application/json", "application/octet-stream", "multipart/form-data"
ONLY_WITH = {
    JSON: ("signal", "signals"),
    BINARY: ("length",),
    FORM: ("channel", "angle_channel", "tach_channel"),
}
"""The fields that make sense with one content type only."""
FOREIGN = {
    kind: frozenset(name for other, names in ONLY_WITH.items() if other != kind for name in names)
    for kind in ONLY_WITH
}
ARRAYS = frozenset({"signal", "signals", "tach", "angle"})
NO_MOTION = dict.fromkeys(("rpm", "tach", "angle"))
MAX_FIELDS = 64
MAX_FIELD_BYTES = 64 * 1024


class File(NamedTuple):
    name: str | None
    content: bytes


class Part(NamedTuple):
    """One recording, with the fields that apply to it."""

    content: np.ndarray | File
    fields: UploadFields


class Body(NamedTuple):
    kind: str
    content: bytes | bytearray
    text_fields: list[tuple[str, str]]
    files: list[File]

    @property
    def is_small(self) -> bool:
        return self.kind != FORM and len(self.content) <= SMALL_BODY_BYTES


@dataclass(frozen=True)
class Upload(Generic[F]):
    fields: F
    parts: list[Part | SlgpnError]


async def receive(request: Request, settings: Settings) -> Body:
    headers = request.scope["header_map"]
    kind = headers.get(b"content-type", b"").partition(b";")[0].strip().lower().decode("latin-1")
    if kind not in ONLY_WITH or headers.get(b"content-encoding", b"identity") != b"identity":
        raise UnsupportedMedia(
            f"Send an uncompressed body with the Content-Type {JSON}, {BINARY} or {FORM}.",
            field="Content-Type",
        )
    text = request.query_params.multi_items() if request.scope["query_string"] else []
    if kind != FORM:
        return Body(kind, await read_body(request), text, [])
    files, limit = [], settings.max_request_recordings
    async with request.form(
        max_files=limit, max_fields=1000, max_part_size=settings.max_body_bytes
    ) as form:
        for name, value in form.multi_items():
            if isinstance(value, UploadFile) != (name == "file"):
                raise InvalidInput(
                    "Send each recording as a file part named `file`, and all else as text.",
                    field=name,
                )
            if isinstance(value, UploadFile):
                files.append(File(value.filename, await value.read()))
            elif value:  # A web form sends its empty boxes too.
                text.append((name, value))
    return Body(kind, b"", text, files)


async def read_body(request: Request) -> bytes | bytearray:
    """Into one growing buffer: joining the pieces afterwards would hold the body twice."""
    content = bytearray()
    while (message := await request.receive())["type"] == "http.request":
        if not (content or message["more_body"]):
            return bytes(message["body"])
        content += message["body"]
        if not message["more_body"]:
            return content
    raise ClientDisconnect


def decode(body: Body, schema: type[F], settings: Settings) -> Upload[F]:
    values = _parse_json(body.content, settings) if body.kind == JSON else {}
    ids: list[str] = []
    for name, text in body.text_fields:
        if name == "diagnosis_ids" and values.setdefault(name, ids) is ids:
            ids += text.strip("[]").split(",")
        elif values.setdefault(name, text) is not text:
            raise InvalidInput(f"{name[:40]} is given twice. Give it once.", field=name)
    if foreign := FOREIGN[body.kind].intersection(values):
        name = min(foreign)
        raise InvalidInput(f"{name} does not go with the Content-Type {body.kind}.", field=name)
    fields = validated(schema, values, strict=not body.text_fields)
    parts: list[Part | SlgpnError]
    if body.kind == BINARY:
        parts = [Part(row, fields) for row in _rows(body.content, fields.length, settings)]
    elif body.kind == FORM:
        parts = [Part(file, fields) for file in body.files]
    elif fields.signals is not None:
        parts = _items(fields, settings)
    else:
        parts = [] if fields.signal is None else [Part(fields.signal, fields)]
    return Upload(fields, parts)


def _parse_json(content: bytes | bytearray, settings: Settings) -> dict[str, Any]:
    # The parser needs some 24 bytes a value, so they are counted before it runs.
    most = settings.max_request_points + MAX_FIELDS * settings.max_request_recordings // 2
    if len(content) > most and sum(map(content.count, (b",", b"[", b"{"))) > most:
        raise too_many_points(settings)
    try:
        document = simdjson.Parser().parse(content)
        if isinstance(document, simdjson.Object):
            return _members(document)
    except (RuntimeError, ValueError) as error:
        raise InvalidInput(
            "The body is not valid JSON. Note that JSON has no NaN or Infinity.", field="body"
        ) from error
    raise InvalidInput(
        'The body must be an object: {"signal": [...], "sample_rate": ...}.', field="body"
    )


def _members(source: simdjson.Object) -> dict[str, Any]:
    """Arrays of samples stay in the parser's buffer. All else becomes Python values."""
    if len(source) > MAX_FIELDS:
        raise InvalidInput(
            "An object has too many fields. Send samples as an array: in JavaScript, "
            "Array.from(samples).",
            field="body",
        )
    members: dict[str, Any] = {}
    for name in source:
        if name in members or not name.isprintable():
            raise InvalidInput(
                f"The field {name[:40]!r} is repeated, or not printable.", field=name
            )
        members[name] = value = source[name]
        if isinstance(value, str) and (name in ARRAYS or name == "bearing"):
            members[name] = False  # JSON text stands in for these only in a query or a form.
        elif name not in ARRAYS and isinstance(value, simdjson.Array | simdjson.Object):
            fits = len(value) <= MAX_FIELD_BYTES and len(value.mini) <= MAX_FIELD_BYTES
            members[name] = simdjson.loads(value.mini) if fits else NotImplemented
    return members


def _rows(
    content: bytes | bytearray, length: int | None, settings: Settings
) -> Iterable[np.ndarray]:
    points, rest = divmod(len(content), 4)
    if rest or points % (length or 1):
        raise InvalidInput(
            f"The body's {len(content)} bytes are not whole recordings of "
            f"{length or 'little-endian'} float32 samples.",
            field="length" if length and not rest else "body",
        )
    if not points:
        return []
    _check_count(points // (length or points), settings)
    return np.frombuffer(content, "<f4").reshape(-1, length or points)


def _items(fields: UploadFields, settings: Settings) -> list[Part | SlgpnError]:
    if fields.signal is not None or not isinstance(fields.signals, simdjson.Array):
        raise InvalidInput("Send either `signal`, or `signals` as an array.", field="signals")
    _check_count(len(fields.signals), settings)
    parts: list[Part | SlgpnError] = []
    for position, entry in enumerate(fields.signals):
        if not isinstance(entry, simdjson.Array | simdjson.Object) and not parts:
            raise InvalidInput(
                "The items of `signals` are arrays or objects. One recording goes in `signal`.",
                field="signals",
            )
        try:
            values = _members(entry) if isinstance(entry, simdjson.Object) else {"signal": entry}
            item = validated(Item, values, within=f"signals.{position}")
        except InvalidInput as error:
            parts.append(error)
            continue
        own = {
            name: value
            for name in values
            if name != "signal" and (value := getattr(item, name)) is not None
        }
        if not own.keys().isdisjoint(NO_MOTION):
            own = NO_MOTION | own
        parts.append(Part(item.signal, fields.model_copy(update=own) if own else fields))
    return parts


def _check_count(count: int, settings: Settings) -> None:
    if count > settings.max_request_recordings:
        raise TooLarge(
            f"A request may hold {settings.max_request_recordings} recordings at most. Send fewer.",
            field="signals",
        )


def too_many_points(settings: Settings) -> TooLarge:
    return TooLarge(
        f"A request may hold {settings.max_request_points} points at most. Send less at a time.",
        field="signals",
    )
