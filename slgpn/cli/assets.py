"""`slgpn assets`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from slgpn.cli.options import Backend, BearingText, Note, bearing_from, moment, with_backend
from slgpn.cli.output import JsonFlag, print_json, print_line, print_table, progress
from slgpn.errors import Conflict, InvalidInput

if TYPE_CHECKING:
    from slgpn.records.assets import Asset

app = typer.Typer(help="Manage monitored sensors and their alarms.", no_args_is_help=True)

Time: TypeAlias = Annotated[str | None, typer.Option(help="RFC 3339, with an offset.")]


def _show(assets: "Asset | Sequence[Asset]", as_json: bool) -> None:
    if as_json:
        return print_json({"assets": assets} if isinstance(assets, Sequence) else assets)
    print_table(
        [
            "asset",
            "state",
            "because of",
            "sensor",
            "watching",
            "rms",
            "baseline",
            "last reading",
            "catalog",
        ],
        [
            [
                a.name,
                a.state,
                ", ".join(a.causes),
                a.sensor_state,
                ", ".join(a.detectors),
                a.rms,
                a.baseline_rms,
                a.last_reading_at,
                a.catalog,
            ]
            for a in (assets if isinstance(assets, Sequence) else [assets])
        ],
    )


@app.command("list")
@with_backend
def list_assets(backend: Backend, as_json: JsonFlag = False) -> None:
    """List the assets, the most urgent first."""
    _show(backend.assets.all(), as_json)


@app.command()
@with_backend
def show(backend: Backend, name: str, as_json: JsonFlag = False) -> None:
    """Show one asset."""
    _show(backend.assets.get(name), as_json)


@app.command()
@with_backend
def put(
    backend: Backend,
    name: str,
    catalog: Annotated[str, typer.Option()],
    sample_rate: float | None = None,
    unit: str | None = None,
    bearing: BearingText = None,
    speed_ratio: Annotated[
        float, typer.Option(help="The bearing's speed over that of the shaft whose motion is sent.")
    ] = 1.0,
    min_rpm: Annotated[float | None, typer.Option(help="Slower readings are not judged.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Register a sensor, or replace its settings."""
    from slgpn.records.assets import Sensor

    sensor = Sensor(name, catalog, sample_rate, unit, bearing_from(bearing), speed_ratio, min_rpm)
    _show(backend.assets.put([sensor])[0], as_json)


@app.command("import")
@with_backend
def import_assets(backend: Backend, file: Path, as_json: JsonFlag = False) -> None:
    """Register a fleet from a CSV file, all or none."""
    from slgpn.records.fleet import read_fleet

    _show(backend.assets.put(read_fleet(file.read_bytes())), as_json)


@app.command()
@with_backend
def remove(backend: Backend, name: str) -> None:
    """Remove an asset with its history."""
    backend.assets.remove(name)
    print_line(f"Removed {name}.")


@app.command()
@with_backend
def history(
    backend: Backend,
    name: str,
    since: Time = None,
    before: Time = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000)] = 50,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the whole period as CSV.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show an asset's diagnoses, newest first."""
    from slgpn.records.export import history_csv

    first, last = moment(since), moment(before)
    page = backend.history.page(name, since=first, before=last, limit=limit)
    if as_csv:
        for text in history_csv(
            lambda at: backend.history.page(name, since=first, before=at or last, limit=1000)
        ):
            sys.stdout.buffer.write(text.encode())
    elif as_json:
        print_json(page)
    else:
        rows = [
            [
                r.id,
                r.timestamp,
                r.state,
                r.condition,
                r.fault_class or r.status,
                r.evidence and r.evidence.location,
                r.rms,
                r.kept,
            ]
            for r in page.diagnoses
        ]
        print_table(["id", "time", "state", "condition", "class", "evidence", "rms", "kept"], rows)


@app.command()
@with_backend
def baseline(
    backend: Backend,
    names: Annotated[list[str] | None, typer.Argument()] = None,
    catalog: Annotated[str | None, typer.Option(help="All the assets of this catalog.")] = None,
    start: Time = None,
    end: Time = None,
    note: Note = None,
    as_json: JsonFlag = False,
) -> None:
    """Enrol a period as healthy, and take its level as each asset's normal one."""
    chosen = names or [asset.name for asset in backend.assets.all() if asset.catalog == catalog]
    if not chosen:
        raise InvalidInput("Name some assets, or a --catalog that has some.")
    results, failures = [], []
    with progress("Baselines", quiet=len(chosen) < 10) as report:
        for done, name in enumerate(chosen, start=1):
            try:
                results.append(
                    backend.assets.baseline(name, start=moment(start), end=moment(end), note=note)
                )
            except Conflict as error:
                failures.append(error)
            report(done, len(chosen), name)
    if as_json:
        print_json({"results": results})
    else:
        rows = [
            [
                r.asset.name,
                r.readings,
                r.enrolled,
                r.skipped,
                r.asset.baseline_rms,
                r.asset.alarm_rms,
            ]
            for r in results
        ]
        print_table(["asset", "readings", "enrolled", "skipped", "rms", "alarm above"], rows)
        for warning in dict.fromkeys(warning for result in results for warning in result.warnings):
            print_line(f"Warning: {warning}")
    for failure in failures:
        print_line(f"Error: {failure}", file=sys.stderr)
    if failures:
        raise typer.Exit(1)


@app.command()
@with_backend
def acknowledge(backend: Backend, name: str, note: Note = None, as_json: JsonFlag = False) -> None:
    """Release an alarm. It stays while the readings still show the fault."""
    _show(backend.assets.acknowledge(name, note=note), as_json)


@app.command()
@with_backend
def reset(backend: Backend, name: str, note: Note = None, as_json: JsonFlag = False) -> None:
    """After a replacement: end the alarm and forget this asset's baseline."""
    _show(backend.assets.reset(name, note=note), as_json)
