"""`slgpn doctor`."""

from typing import TYPE_CHECKING, Annotated

import typer

from slgpn.cli.options import with_settings
from slgpn.cli.output import JsonFlag, print_json, print_line, print_table

if TYPE_CHECKING:
    from slgpn.settings import Settings


@with_settings
def doctor(
    settings: "Settings",
    compare_devices: Annotated[
        bool,
        typer.Option(
            "--compare-devices", help="Check CUDA's verdicts against the CPU's, and time both."
        ),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check the runtime, device, database, models and catalogs, and say how to mend each."""
    if compare_devices:
        return _compare(as_json)
    from slgpn.registry.checkup import run_checks

    checks = run_checks(settings)
    if as_json:
        print_json({"ok": all(check.ok for check in checks), "checks": checks})
    else:
        for check in checks:
            print_line(f"{'ok' if check.ok else 'FAILED':<7}{check.name:<9}{check.detail}")
    if not all(check.ok for check in checks):
        raise typer.Exit(1)


def _compare(as_json: bool) -> None:
    from slgpn.diagnosis.model import Model
    from slgpn.evaluation.devices import compare

    candidate = Model.load(device="cuda")
    result = compare(Model.load(device="cpu"), candidate)
    if as_json:
        print_json(result)
    else:
        rows = [[s.batch, round(s.reference), round(s.candidate)] for s in result.speeds]
        print_table(["batch", "CPU windows/s", "CUDA windows/s"], rows)
        print_line(
            f"{result.differing} of {result.tested} verdicts differ. Probabilities differ by at "
            f"most {result.largest_gap:.1e}."
        )
    if result.differing:
        raise typer.Exit(1)
