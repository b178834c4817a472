"""The fields that go with recordings, in a JSON body, a query or a form."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, WithJsonSchema

from slgpn.api.fields import NUMBERS, BearingField, Name, Rate, Schema, Text, Timestamp, Vector
from slgpn.signals.recording import MAX_PULSES_PER_REV, MAX_RATE_HZ, MAX_RPM

MAX_DIAGNOSIS_IDS = 1000


class RecordingFields(Schema):
    model_config = ConfigDict(defer_build=True)

    sample_rate: Rate | None = Field(
        None, description="Hz. Required unless the file or the asset states it."
    )
    catalog: Name | None = Field(None, description="By default the asset's, else `default`.")
    rpm: float | None = Field(None, ge=0, le=MAX_RPM, description="The shaft's steady speed.")
    tach: Vector | None = Field(None, description="Pulse times in seconds from the first sample.")
    pulses_per_rev: int | None = Field(None, ge=1, le=MAX_PULSES_PER_REV)
    angle: Vector | None = Field(None, description="Degrees, from the first sample on.")
    angle_rate: float | None = Field(None, gt=0, le=MAX_RATE_HZ, description="Hz.")
    bearing: BearingField | None = Field(None, description="With motion, this gives `evidence`.")
    unit: Name | None = None
    asset: Name | None = Field(None, description="A registered asset.")
    timestamp: Timestamp | None = Field(None, description="When the recording began.")
    source: Text | None = Field(None, description="Where it came from, kept with a sample.")


class Item(RecordingFields):
    """A recording whose own fields override the request's."""

    signal: Vector


SIGNALS = {"type": "array", "minItems": 1, "items": NUMBERS}


class UploadFields(RecordingFields):
    signal: Vector | None = Field(None, description="One recording's samples.")
    signals: Annotated[Any, WithJsonSchema(SIGNALS)] = Field(
        None, description="Several recordings."
    )
    length: int | None = Field(None, ge=1, description="Splits a binary body into recordings.")
    channel: Text | None = Field(None, description="The file's vibration channel.")
    angle_channel: Text | None = None
    tach_channel: Text | None = None
    min_revision: int | None = Field(
        None, ge=0, description="Use this revision of the catalog or a later one."
    )


class DiagnoseFields(UploadFields):
    spectrum: bool = Field(False, description="Add the envelope spectrum to the evidence.")


class RefineFields(UploadFields):
    diagnosis_ids: list[int] | None = Field(
        None, max_length=MAX_DIAGNOSIS_IDS, description="Use the recordings kept behind these."
    )
    dry_run: bool = Field(False, description="Show the effect and store nothing.")
    note: Text | None = Field(None, description="Why, for the catalog's history.")


class EnrollFields(RefineFields):
    label: Name = Field(description="Matched whatever its letter case.")
    healthy: bool | None = Field(
        None, description="A new class raises no alarm. By default for `normal` and `healthy`."
    )
    confirmed: bool = Field(False, description="These samples are never marked suspect.")
