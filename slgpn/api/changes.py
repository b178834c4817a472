"""The bodies of the requests that manage catalogs and assets."""

from pydantic import ConfigDict, Field

from slgpn.api.fields import BearingField, Name, Rate, Schema, Text, Timestamp
from slgpn.records.assets import Sensor
from slgpn.signals.recording import MAX_RPM


class Noted(Schema):
    note: Text | None = Field(None, description="Why, for the history.")


class CatalogPut(Noted):
    model_config = ConfigDict(json_schema_extra={"examples": [{"sample_rate": 25600}]})

    description: Text | None = None
    sample_rate: Rate | None = Field(None, description="Hz. Else the first enrolment sets it.")
    model: Name | None = Field(None, description="`name:version`. By default the bundled model.")
    with_classes: bool = Field(False, description="Start with the model's training classes.")


class CatalogRename(Noted):
    name: Name


class RollbackRequest(Noted):
    revision: int = Field(ge=1)


class PromoteRequest(Noted):
    model: Name = Field(description="`name:version`, or a name for its latest version.")
    dry_run: bool = Field(False, description="Only compare the two models.")
    force: bool = Field(False, description="Also if it scores worse or drops a class.")


class SampleChange(Noted):
    label: Name | None = None
    confirmed: bool | None = Field(None, description="Overrides `suspect`.")


class ClassChange(Noted):
    label: Name | None = None
    healthy: bool | None = None


class AssetPut(Schema):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"catalog": "default", "sample_rate": 12000, "unit": "g"}]}
    )

    catalog: Name
    sample_rate: Rate | None = None
    unit: Name | None = None
    bearing: BearingField | None = None
    speed_ratio: float | None = Field(
        None, gt=0, description="The bearing's speed over that of the shaft whose motion is sent."
    )
    min_rpm: float | None = Field(None, ge=0, le=MAX_RPM)

    def sensor(self, name: str) -> Sensor:
        ratio = self.speed_ratio or 1.0
        return Sensor(
            name, self.catalog, self.sample_rate, self.unit, self.bearing, ratio, self.min_rpm
        )


class NamedAsset(AssetPut):
    model_config = ConfigDict(json_schema_extra={})

    name: Name


class FleetPut(Schema):
    assets: list[NamedAsset]


class BaselineRequest(Noted):
    start: Timestamp | None = Field(None, description="By default the last reset.")
    end: Timestamp | None = None
    label: Name | None = Field(None, description="By default the catalog's healthy class.")
