"""A fleet's sensors from one CSV file."""

from slgpn.errors import InvalidInput, SlgpnError
from slgpn.evaluation.manifest import ORDERS, bearing_of
from slgpn.records.assets import Sensor
from slgpn.signals.bearing import Bearing
from slgpn.signals.files.sheets import Row, read_rows

GEOMETRY = ("elements", "element_diameter", "pitch_diameter", "contact_angle")
OPTIONAL = ("sample_rate", "unit", "speed_ratio", "min_rpm", *ORDERS, *GEOMETRY)


def read_fleet(data: bytes) -> list[Sensor]:
    sensors = []
    for row in read_rows(
        data, required=["name", "catalog"], optional=OPTIONAL, text=["name", "catalog", "unit"]
    ):
        try:
            sensors.append(_sensor(row))
        except SlgpnError as error:
            raise InvalidInput(f"Row {row.line}: {error}", field=error.field) from error
    return sensors


def _sensor(row: Row) -> Sensor:
    name, catalog, ratio = row.text("name"), row.text("catalog"), row.number("speed_ratio")
    if not name or not catalog:
        raise InvalidInput("Each asset needs a name and a catalog.")
    return Sensor(
        name=name,
        catalog=catalog,
        sample_rate=row.number("sample_rate"),
        unit=row.text("unit"),
        bearing=bearing_of(row) or _geometry(row),
        speed_ratio=1.0 if ratio is None else ratio,
        min_rpm=row.number("min_rpm"),
    )


def _geometry(row: Row) -> Bearing | None:
    if not any(row.text(column) for column in GEOMETRY):
        return None
    return Bearing.from_geometry(
        elements=row.integer("elements") or 0,
        element_diameter=row.number("element_diameter") or 0,
        pitch_diameter=row.number("pitch_diameter") or 0,
        contact_angle=row.number("contact_angle") or 0,
    )
