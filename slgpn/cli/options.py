"""Options that many commands share, declared once."""

import getpass
import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from slgpn.errors import InvalidInput

if TYPE_CHECKING:
    from slgpn.api.client import Client
    from slgpn.registry.registry import Registry
    from slgpn.settings import Settings
    from slgpn.signals.bearing import Bearing

Backend: TypeAlias = "Client | Registry"
Command: TypeAlias = Callable[..., None]

Note: TypeAlias = Annotated[str | None, typer.Option(help="Why, for the history.")]
DryRun: TypeAlias = Annotated[bool, typer.Option("--dry-run", help="Show the effect only.")]
DataDir: TypeAlias = Annotated[
    Path | None, typer.Option(help="The local registry's folder. [env: SLGPN_DATA_DIR]")
]
BearingText: TypeAlias = Annotated[
    str | None,
    typer.Option(
        "--bearing",
        help='JSON: {"bpfo", "bpfi", "bsf", "ftf"} in shaft orders, or {"elements", '
        '"element_diameter", "pitch_diameter", "contact_angle"}.',
    ),
]


def given(
    name: str, provider: Callable[..., AbstractContextManager[Any]]
) -> Callable[[Command], Command]:
    """Fill a command's parameter `name` from `provider`, whose options the command then has."""
    options = inspect.signature(provider).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**values: Any) -> None:
            with provider(**{option: values.pop(option) for option in options}) as value:
                command(**{name: value}, **values)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        merged = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *options.values())]
        run.__signature__ = inspect.Signature(merged)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in merged}
        return run

    return decorate


@contextmanager
def _settings(data_dir: DataDir = None) -> Iterator["Settings"]:
    from slgpn.settings import Settings

    yield Settings.load(data_dir=data_dir)


@contextmanager
def _registry(data_dir: DataDir = None) -> Iterator["Registry"]:
    from slgpn.registry.registry import Registry

    with _settings(data_dir) as settings, closing(Registry.open(settings, _user())) as registry:
        yield registry


@contextmanager
def _backend(
    url: Annotated[
        str | None,
        typer.Option(envvar="SLGPN_URL", help="Use this server, with the key in SLGPN_API_KEY."),
    ] = None,
    data_dir: DataDir = None,
) -> Iterator[Backend]:
    if url:
        from slgpn.api.client import Client

        with Client(url) as client:
            yield client
    else:
        with _registry(data_dir) as registry:
            yield registry


with_settings = given("settings", _settings)
with_registry = given("registry", _registry)
with_backend = given("backend", _backend)


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "cli"


def moment(text: str | None) -> datetime | None:
    from slgpn.api.fields import parse_timestamp

    try:
        return None if text is None else parse_timestamp(text)
    except ValueError as error:
        raise InvalidInput(f"A time {str(error).partition(' (')[0]}.") from None


def bearing_from(text: str | None) -> "Bearing | None":
    from slgpn.api.fields import parse_bearing

    return None if text is None else parse_bearing(text)
