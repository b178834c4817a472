"""`slgpn demo`."""

import shlex
import textwrap
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from slgpn.cli.options import with_registry
from slgpn.cli.output import JsonFlag, print_json, print_line, print_table, progress

if TYPE_CHECKING:
    from slgpn.demo.blade import Step
    from slgpn.records.assets import Asset
    from slgpn.registry.registry import Registry

TEXT_WIDTH = 96


@with_registry
def demo(
    registry: "Registry",
    remove: Annotated[
        bool, typer.Option("--remove", help="Take the demo's catalogs and assets away again.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Diagnose a simulated blade bearing, and leave a simulated fleet to explore in the console."""
    from slgpn.demo import blade, fleet
    from slgpn.demo.space import Space

    if remove:
        _remove(registry, as_json)
        return
    space, now, steps = Space.claim(registry.acting_as("demo")), datetime.now(UTC), []
    for step in blade.tell(space, now):
        steps.append(step)
        if not as_json:
            _narrate(len(steps), step)
    with progress("Simulating a fleet's week:") as report:
        fleet.run(space, now, report)
    catalogs = [registry.catalogs.get(space.catalog(kind)) for kind in ("generator", "pitch")]
    names = {catalog.name for catalog in catalogs}
    assets = [asset for asset in registry.assets.all() if asset.catalog in names]
    if as_json:
        print_json({"steps": steps, "catalogs": catalogs, "assets": assets})
        return
    _say(f"{len(steps) + 1}. Sent a week of simulated readings from {len(assets)} sensors.")
    _show(assets)
    suspects = sum(entry.suspect_count for catalog in catalogs for entry in catalog.classes)
    print_line(f"Labels that the catalogs doubt: {suspects}.")
    _say_what_next(registry)


def _remove(registry: "Registry", as_json: bool) -> None:
    from slgpn.demo.space import Space

    cleared = {space.prefix: space.clear() for space in Space.all_in(registry)}
    if as_json:
        print_json({"removed": cleared})
        return
    for prefix, done in cleared.items():
        kept = f"Kept {prefix}*, since you have added to it. See `slgpn catalogs remove`."
        print_line(f"Removed {prefix}*." if done else kept)
    if not cleared:
        print_line("This registry holds no demo.")


def _narrate(number: int, step: "Step") -> None:
    _say(f"{number}. {step.narration}")
    for trial in step.trials:
        answer, evidence = trial.diagnosis, trial.diagnosis.evidence
        verdict = answer.status.replace("_", " ")
        if answer.fault_class:
            sure = f"{answer.confidence:.1%}" if answer.confidence < 0.999 else ">99.9%"
            verdict = f"{answer.fault_class!r} ({sure})"
        parts = " or ".join(evidence.candidates if evidence else ()) or "none"
        print_line(
            f"     {trial.truth}, {trial.stroke:g} degrees at {trial.rpm:g} rpm -> {verdict}; "
            f"evidence: {parts}; condition: {answer.condition}"
        )
        if answer.reason:
            _say(" " * 7 + answer.reason.message, indent=7)
    print(flush=True)


def _show(assets: list["Asset"]) -> None:
    print_table(
        ["asset", "state", "causes", "class", "sensor"],
        [[a.name, a.state, ", ".join(a.causes), a.fault_class, a.sensor_state] for a in assets],
    )


def _say_what_next(registry: "Registry") -> None:
    from slgpn.settings import Settings

    settings = registry.settings
    same = settings.data_dir == Settings.load().data_dir
    where = "" if same else f" --data-dir {shlex.quote(str(settings.data_dir))}"
    scheme = "https" if settings.tls_certificate else "http"
    print_line(
        f"To explore, run `slgpn serve{where}` and open {scheme}://localhost:{settings.port}/"
    )
    print_line(f"To take it all away, run `slgpn demo --remove{where}`")


def _say(text: str, *, indent: int = 3) -> None:
    for line in textwrap.wrap(text, TEXT_WIDTH, subsequent_indent=" " * indent):
        print_line(line)
