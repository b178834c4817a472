"""`slgpn simulate`"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from slgpn.cli.output import JsonFlag, print_json, print_table, progress


def simulate(
    out: Annotated[Path, typer.Argument(help="A new folder for the recordings and manifest.csv.")],
    preset: Annotated[Literal["generator", "main", "pitch"], typer.Option()] = "generator",
    label: Annotated[
        list[str] | None,
        typer.Option(
            help="normal, outer, inner, ball or cage; repeat it. Default: the first four."
        ),
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=100_000, help="For each label and speed.")] = 5,
    rpm: Annotated[list[float] | None, typer.Option(help="Repeat it for several speeds.")] = None,
    motion: Annotated[Literal["steady", "varying", "oscillating"] | None, typer.Option()] = None,
    stroke: Annotated[float | None, typer.Option(help="Degrees, when oscillating.")] = None,
    snr_db: Annotated[float, typer.Option(help="Defect power over all else.")] = 0.0,
    duration: Annotated[float | None, typer.Option(help="Seconds.")] = None,
    sample_rate: Annotated[float | None, typer.Option(help="Hz.")] = None,
    geometry: Annotated[
        tuple[int, float, float, float] | None,
        typer.Option(metavar="ELEMENTS ELEMENT_DIAMETER PITCH_DIAMETER CONTACT_ANGLE"),
    ] = None,
    machine: Annotated[int, typer.Option(min=0, help="Picks the machine and its sound.")] = 0,
    seed: Annotated[int, typer.Option(min=0, help="Picks the recordings of that machine.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Write labelled recordings of a simulated bearing, with a manifest.

    The preset gives the speed, motion, duration, rate and geometry that are not stated.
    """
    from dataclasses import replace

    from slgpn.evaluation.manifest import Entry, write_manifest
    from slgpn.signals.bearing import Bearing
    from slgpn.signals.simulator.presets import LABELS, PRESETS

    bearing = None
    if geometry is not None:
        bearing = Bearing.from_geometry(
            elements=geometry[0],
            element_diameter=geometry[1],
            pitch_diameter=geometry[2],
            contact_angle=geometry[3],
        )
    stated = {
        "motion": motion, "stroke": stroke, "duration": duration, "sample_rate": sample_rate,
        "bearing": bearing,
    }  # fmt: skip
    changes: dict[str, Any] = {name: value for name, value in stated.items() if value is not None}
    rig = replace(PRESETS[preset], **changes, machine_seed=machine, snr_db=snr_db)
    labels, speeds = list(dict.fromkeys(label or LABELS[:4])), list(dict.fromkeys(rpm or [rig.rpm]))
    rig.check(labels, speeds)
    total = len(labels) * len(speeds) * count

    with progress("Simulating") as report:

        def entries() -> Iterator[Entry]:
            for row, (name, speed, take) in enumerate(product(labels, speeds, range(count))):
                recording = rig.record(name, speed, seed=(seed, speeds.index(speed), take))
                yield Entry(row, "", name, recording, f"{speed:g}rpm", f"{machine}-{name}")
                report(row + 1, total, name)

        manifest = write_manifest(entries(), out)
    if as_json:
        print_json({"manifest": str(manifest), "recordings": total, "labels": labels})
    else:
        print_table(["manifest", "recordings", "labels"], [(manifest, total, ", ".join(labels))])
