"""Field types that several requests share."""

from datetime import UTC, datetime
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np
import orjson
import simdjson
from pydantic import BaseModel, ConfigDict, Field, PlainValidator, ValidationError, WithJsonSchema

from slgpn.errors import InvalidInput
from slgpn.records.names import MAX_NAME_LENGTH, MAX_TEXT_LENGTH
from slgpn.signals.arrays import Doubles
from slgpn.signals.bearing import MAX_ORDER, Bearing
from slgpn.signals.recording import MAX_RATE_HZ, MIN_RATE_HZ

M = TypeVar("M", bound=BaseModel)

EARLIEST, LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


class Schema(BaseModel):
    """An unknown field is refused, so that a misspelt one is not silently ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)


class Orders(Schema):
    """Fault frequencies in shaft orders, not Hz. `bsf` is the ball's spin."""

    bpfo: float = Field(gt=0, le=MAX_ORDER)
    bpfi: float = Field(gt=0, le=MAX_ORDER)
    bsf: float = Field(gt=0, le=MAX_ORDER)
    ftf: float = Field(gt=0, le=MAX_ORDER)


class Geometry(Schema):
    """Both diameters in one unit, and the angle in degrees."""

    elements: int = Field(ge=2, le=MAX_ORDER)
    element_diameter: float = Field(gt=0)
    pitch_diameter: float = Field(gt=0)
    contact_angle: float = Field(default=0, ge=0, le=90)


def parse_bearing(value: object) -> Bearing:
    """From an object in either form, or its JSON text."""
    try:
        value = orjson.loads(value) if isinstance(value, str) else value
    except orjson.JSONDecodeError:
        value = None
    if not isinstance(value, dict):
        raise InvalidInput(
            'bearing must be JSON: {"bpfo", "bpfi", "bsf", "ftf"} or {"elements", '
            '"element_diameter", "pitch_diameter", "contact_angle"}.',
            field="bearing",
        )
    if value.keys() & Geometry.model_fields.keys():
        return Bearing.from_geometry(**dict(validated(Geometry, value, within="bearing")))
    return Bearing(**dict(validated(Orders, value, within="bearing")))


def parse_timestamp(value: object) -> datetime:
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value.upper())  # type: ignore[attr-defined]
        if moment.tzinfo is not None and EARLIEST <= moment <= LATEST:
            return moment.astimezone(UTC)
    except (AttributeError, ValueError):
        pass
    raise ValueError(
        "must be RFC 3339 with an offset, from 1970 on, such as 2027-01-31T12:00:00Z (in a query, "
        "write + as %2B)"
    )


def _parse_vector(value: object) -> Doubles:
    """Straight from the parser's buffer, with no Python float for each sample."""
    try:
        array = simdjson.Parser().parse(value.encode()) if isinstance(value, str) else value
        if isinstance(array, simdjson.Array):
            numbers = np.frombuffer(array.as_buffer(of_type="d"), np.float64)
            if len(numbers) == len(array) > 0:  # The buffer flattens nested arrays.
                return numbers
    except (RuntimeError, TypeError, ValueError):
        pass
    if isinstance(value, simdjson.Object | dict):
        raise ValueError("must be an array, not an object. In JavaScript, send Array.from(samples)")
    raise ValueError("must be a flat array of one or more numbers, with no null or text in it")


NUMBERS = {"type": "array", "items": {"type": "number"}, "minItems": 1}

Vector: TypeAlias = Annotated[Any, PlainValidator(_parse_vector), WithJsonSchema(NUMBERS)]
Timestamp: TypeAlias = Annotated[
    datetime,
    PlainValidator(parse_timestamp),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
BearingField: TypeAlias = Annotated[
    Bearing, PlainValidator(parse_bearing, json_schema_input_type=Orders | Geometry)
]
Name: TypeAlias = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Text: TypeAlias = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]
Rate: TypeAlias = Annotated[float, Field(ge=MIN_RATE_HZ, le=MAX_RATE_HZ)]


def validated(
    schema: type[M], values: dict[str, Any], *, strict: bool = True, within: str | None = None
) -> M:
    try:
        return schema.model_validate(values, strict=strict)
    except ValidationError as error:
        details = error.errors(include_url=False, include_input=False)
        raise invalid(details, known=list(schema.model_fields), within=within) from None


def invalid(
    details: Any, *, known: list[str] | None = None, within: str | None = None
) -> InvalidInput:
    """One error for pydantic's first few. It never repeats a value."""
    from difflib import get_close_matches

    names, sentences = [], []
    for detail in details[:3]:
        path = [str(step)[:40] for step in detail["loc"] if step not in ("body", "query", "path")]
        name = ".".join([within, *path] if within else path) or "body"
        if detail["type"] == "extra_forbidden":
            close = get_close_matches(path[-1], known or [], n=1)
            advice = f"Did you mean {close[0]}?" if close else "See /docs for those that there are."
            sentences.append(f"{name} is not a field here. {advice}")
        elif detail["type"] == "missing":
            sentences.append(f"{name} is required.")
        elif detail["type"] == "json_invalid":
            name = "body"
            sentences.append("The body is not valid JSON.")
        elif detail["type"] == "value_error":
            sentences.append(f"{name} {detail['msg'].removeprefix('Value error, ')}.")
        else:
            sentences.append(f"{name}: {detail['msg']}.")
        names.append(name)
    return InvalidInput(" ".join(sentences), field=names[0])
