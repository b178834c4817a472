"""`slgpn serve`."""

from pathlib import Path
from typing import Annotated

import typer

from slgpn.cli.options import DataDir


def serve(
    host: Annotated[str | None, typer.Option(help="[default: 127.0.0.1]")] = None,
    port: Annotated[int | None, typer.Option(help="[default: 8000]")] = None,
    device: Annotated[
        str | None,
        typer.Option(metavar="auto|cpu|cuda", help="auto takes CUDA if it works, else the CPU."),
    ] = None,
    workers: Annotated[int | None, typer.Option(help="Processes: about one a core.")] = None,
    data_dir: DataDir = None,
    tls_certificate: Annotated[Path | None, typer.Option(help="A PEM file, for HTTPS.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its private key.")] = None,
) -> None:
    """Run the service. An empty registry gets the bundled model and the default catalog."""
    flags = dict(locals())
    from slgpn.service import server
    from slgpn.settings import Settings

    server.serve(Settings.load(**flags))
