"""`slgpn keys`. Keys are managed on the server's own registry, never over HTTP."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from slgpn.cli.options import with_registry
from slgpn.cli.output import JsonFlag, print_json, print_line, print_table

if TYPE_CHECKING:
    from slgpn.registry.registry import Registry

app = typer.Typer(help="Manage API keys.", no_args_is_help=True)


@app.command()
@with_registry
def create(
    registry: "Registry",
    name: Annotated[str, typer.Argument(help="Who holds it, as the history will show.")],
    role: Literal["diagnose", "enroll", "admin"] = "diagnose",
    as_json: JsonFlag = False,
) -> None:
    """Make a key and print it, this once. From the first key on, every request needs one."""
    key = registry.keys.create(name, role)
    if as_json:
        return print_json(key)
    print_line(f"The {role} key of {name}. Keep it: it is not shown again.", file=sys.stderr)
    print(key.key)


@app.command("list")
@with_registry
def list_keys(registry: "Registry", as_json: JsonFlag = False) -> None:
    """List the keys' names and roles."""
    keys = registry.keys.all()
    if as_json:
        return print_json({"keys": keys})
    rows = [[key.id, key.name, key.role, key.created_at, key.revoked_at] for key in keys]
    print_table(["id", "name", "role", "made", "revoked"], rows)


@app.command()
@with_registry
def revoke(
    registry: "Registry",
    name: Annotated[str, typer.Argument(help="Its name or id.")],
    as_json: JsonFlag = False,
) -> None:
    """Revoke a key. Running servers refuse it within a second."""
    key = registry.keys.revoke(name)
    if as_json:
        return print_json(key)
    print_line(f"Revoked the key of {key.name}.")
