"""The command tree, and the one place where an error becomes a message and an exit code."""

import gc
import os
import sys
from typing import Annotated

import typer

from slgpn import __version__
from slgpn.cli import (
    assets,
    backup,
    catalogs,
    datasets,
    demo,
    diagnose,
    doctor,
    enroll,
    evaluate,
    keys,
    labels,
    models,
    reproduce,
    serve,
    simulate,
    train,
)
from slgpn.cli.output import print_line
from slgpn.errors import SlgpnError

app = typer.Typer(
    name="slgpn",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    serve.serve,
    diagnose.diagnose,
    enroll.enroll,
    enroll.refine,
    train.train,
    evaluate.evaluate,
    simulate.simulate,
    demo.demo,
    doctor.doctor,
    backup.backup,
    backup.restore,
):
    app.command()(command)
catalogs.app.add_typer(labels.app)
for group in (catalogs, models, assets, keys, datasets, reproduce):
    app.add_typer(group.app, name=group.__name__.rpartition(".")[2])


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"slgpn {__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Diagnose bearing faults from vibration, given a few labelled samples."""


def main() -> None:
    # The matrices are small: more threads would only spin. Workers are the way to use more cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, which the default would scan again and again.
    gc.set_threshold(50_000)
    try:
        app()
    except SlgpnError as error:
        print_line(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        print_line(f"Error: {error.strerror or error}: {error.filename or ''}", file=sys.stderr)
        sys.exit(1)
