"""Who is calling, and what they may do."""

from collections.abc import Mapping
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.types import Scope

from slgpn.errors import Forbidden, Unauthorized
from slgpn.records.access import ROLE_RANKS, Caller, Role
from slgpn.registry.keys import digest_of

LOCAL = Caller("local", "admin")
PROXY_HEADERS = frozenset(
    {
        b"forwarded",
        b"via",
        b"x-forwarded-for",
        b"x-forwarded-host",
        b"x-forwarded-proto",
        b"x-real-ip",
    }
)
GET_A_KEY = "On the server, `slgpn keys create NAME --role admin` makes one."


def local_caller(scope: Scope, headers: Mapping[bytes, bytes]) -> Caller:
    """With no key in the registry, neither a proxy nor a web page may reach the service."""
    host, origin, client = headers.get(b"host", b""), headers.get(b"origin"), scope["client"]
    # Left to its defaults, nginx adds no header and shows only by speaking HTTP/1.0.
    proxied = not PROXY_HEADERS.isdisjoint(headers) or scope.get("http_version") == "1.0"
    if client is None or not is_loopback(client[0]) or proxied:
        refused = "direct HTTP/1.1 requests from this machine"
    elif not _names_loopback(host):
        refused = "requests whose Host is localhost"
    elif origin is not None and origin != scope["scheme"].encode() + b"://" + host:
        refused = "its own pages, and no other Origin"
    else:
        return LOCAL
    raise Forbidden(f"Until it has an API key, the service answers only {refused}. {GET_A_KEY}")


def key_caller(headers: Mapping[bytes, bytes], callers: Mapping[str, Caller]) -> Caller:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    key = token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key")
    if not key:
        raise Unauthorized(
            f"Send an API key as `Authorization: Bearer KEY` or `X-API-Key: KEY`. {GET_A_KEY} A "
            "first key that the service made itself is in admin.key in its data folder."
        )
    if (caller := callers.get(digest_of(key))) is None:
        raise Unauthorized(f"This API key is not known, or was revoked. {GET_A_KEY}")
    return caller


def require(caller: Caller, role: Role) -> None:
    if ROLE_RANKS[caller.role] < ROLE_RANKS[role]:
        raise Forbidden(
            f"This needs a key with the role {role}, and yours has {caller.role}. "
            f"`slgpn keys create NAME --role {role}` makes one."
        )


@lru_cache(maxsize=256)
def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


@lru_cache(maxsize=16)
def _names_loopback(host: bytes) -> bool:
    try:
        parts = urlsplit(f"//{host.decode('ascii')}")
    except ValueError:
        return False
    return parts.username is None and is_loopback(parts.hostname or "")
