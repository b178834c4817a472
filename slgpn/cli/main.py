"""The command tree, and the one place where an error becomes a message and an exit code."""

import sys

import typer

from slgpn.cli import datasets, evaluate, reproduce, simulate, train
from slgpn.errors import SlgpnError

app = typer.Typer(
    name="slgpn",
    help="Diagnose bearing faults from vibration, given a few labelled samples.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(simulate.simulate)
app.add_typer(datasets.app, name="datasets")
app.add_typer(reproduce.app, name="reproduce")


def main() -> None:
    try:
        app()
    except SlgpnError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
