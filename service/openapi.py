"""The OpenAPI document. The upload routes' part comes from the schemas that validate them."""

import math
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from slgpn.api.problem import MEDIA_TYPE, Problem
from slgpn.api.uploads import DiagnoseFields, EnrollFields, Item, RefineFields, UploadFields
from slgpn.service.decoding import BINARY, FOREIGN, FORM, JSON
from slgpn.service.routes.files import FILE

REF = "#/components/schemas/{model}"
UPLOADS: dict[str, type[UploadFields]] = {
    "/diagnose": DiagnoseFields,
    "/diagnose/batch": DiagnoseFields,
    "/enroll": EnrollFields,
    "/refine": RefineFields,
    "/view": UploadFields,
}
AS_TEXT = ("bearing", "tach", "angle")
EXAMPLE_POINTS = 1024


def document(app: FastAPI) -> dict[str, Any]:
    if app.openapi_schema is None:
        spec = get_openapi(
            title=app.title, version=app.version, description=app.description, routes=app.routes
        )
        schemas = spec["components"]["schemas"]
        for unused in ("HTTPValidationError", "ValidationError"):
            schemas.pop(unused, None)
        schemas["Problem"] = TypeAdapter(Problem).json_schema()
        schemas["Item"] = _schema(Item, schemas)
        for path, fields in UPLOADS.items():
            spec["paths"][path]["post"] |= _upload(path, _schema(fields, schemas))
        problem = {
            "description": "The cause and the remedy, and the field at fault.",
            "content": {MEDIA_TYPE: {"schema": {"$ref": REF.format(model="Problem")}}},
        }
        for operations in spec["paths"].values():
            for operation in operations.values():
                operation["responses"].pop("422", None)
                operation["responses"] |= {"4XX": problem, "5XX": problem}
        spec["components"]["securitySchemes"] = {
            "bearer": {"type": "http", "scheme": "bearer"},
            "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
        }
        spec["security"] = [{"bearer": []}, {"header": []}, {}]
        app.openapi_schema = spec
    return app.openapi_schema


def _schema(model: Any, schemas: dict[str, Any]) -> dict[str, Any]:
    schema: dict[str, Any] = model.model_json_schema(ref_template=REF)
    schemas |= schema.pop("$defs", {})
    if signals := schema["properties"].get("signals"):
        signals["items"] = {"anyOf": [signals["items"], {"$ref": REF.format(model="Item")}]}
        signals.pop("default", None)
    return schema


def _upload(path: str, schema: dict[str, Any]) -> dict[str, Any]:
    def fields(kind: str) -> dict[str, Any]:
        own = {name: p for name, p in schema["properties"].items() if name not in FOREIGN[kind]}
        return own if kind == JSON else {name: _as_text(name, p) for name, p in own.items()}

    form = fields(FORM) | {"file": {"type": "array", "items": FILE}}
    return {
        "parameters": [
            {
                "name": name,
                "in": "query",
                "schema": field,
                "description": field.get("description", ""),
            }
            for name, field in fields(BINARY).items()
        ],
        "requestBody": {
            "required": True,
            "description": "Binary is little-endian float32, with the other fields in the query.",
            "content": {
                JSON: {"schema": schema | {"properties": fields(JSON)}, "example": _example(path)},
                BINARY: {"schema": FILE},
                FORM: {"schema": schema | {"properties": form}},
            },
        },
    }


def _as_text(name: str, field: dict[str, Any]) -> dict[str, Any]:
    """A query or a form has no null, and holds objects and arrays as JSON text."""
    description = field.get("description", "")
    if name in AS_TEXT:
        return {
            "type": "string",
            "contentMediaType": JSON,
            "description": f"JSON text. {description}",
        }
    return {**field["anyOf"][0], "description": description} if "anyOf" in field else field


def _example(path: str) -> dict[str, Any]:
    """A hum, and a ringing that is struck 107 times a second."""
    signal = [
        round(math.exp(-(n % 112) / 14) * math.sin(1.8 * n) + 0.1 * math.sin(0.05 * n * n), 3)
        for n in range(EXAMPLE_POINTS)
    ]
    example: dict[str, Any] = {"sample_rate": 12000, "catalog": "default"}
    if path == "/enroll":
        example |= {"catalog": "generator-de", "label": "outer_race"}
    single = path in ("/diagnose", "/view")
    return example | ({"signal": signal} if single else {"signals": [signal]})
