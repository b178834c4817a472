"""API keys. Only their hashes are stored."""

import hashlib
import secrets
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, Row, func, insert, select, update

from slgpn.errors import Conflict, NotFound, SetupError
from slgpn.records.access import Caller, KeyInfo, NewKey, Role
from slgpn.records.names import check_name
from slgpn.registry.operation import Operations
from slgpn.registry.tables import keys, now

MIN_KEY_LENGTH = 16


def digest_of(key: bytes) -> str:
    """A fast hash is enough: keys are long and random, where passwords are not."""
    return hashlib.sha256(key).hexdigest()


def new_key() -> str:
    return f"slgpn_{secrets.token_urlsafe(32)}"


class Keys(Operations):
    def all(self) -> list[KeyInfo]:
        with self.store.database.read() as connection:
            return [_describe(row) for row in connection.execute(select(keys).order_by(keys.c.id))]

    def create(self, name: str, role: Role = "diagnose") -> NewKey:
        key = new_key()
        with self.store.database.write("keys") as connection:
            same = keys.c.name == check_name(name, "name"), keys.c.revoked_at.is_(None)
            if connection.scalar(select(keys.c.id).where(*same)):
                raise Conflict(f"There is a key named {name!r}. Revoke it, or use another name.")
            return NewKey(**vars(_add(connection, name, role, key)), key=key)

    def revoke(self, name: str) -> KeyInfo:
        """By name, or else by id. The row stays, so revoking the last key opens nothing."""
        with self.store.database.write("keys") as connection:
            rows = connection.execute(select(keys).where(keys.c.revoked_at.is_(None))).all()
            found = [r for r in rows if r.name == name] or [r for r in rows if str(r.id) == name]
            if not found:
                raise NotFound(f"No key in use is named {name[:100]!r}. See `slgpn keys list`.")
            revoked = update(keys).where(keys.c.id == found[0].id).values(revoked_at=now())
            return _describe(connection.execute(revoked.returning(keys)).one())

    def ensure_first(self, make_key: Callable[[], str]) -> bool:
        """Give a registry that never had a key its admin key. Says whether it did."""
        with self.store.database.write("keys") as connection:
            if connection.scalar(select(func.count()).select_from(keys)):
                return False
            key = make_key()
            if len(key) < MIN_KEY_LENGTH or not (key.isascii() and key.isprintable()):
                raise SetupError(
                    f"The admin key must be one line of at least {MIN_KEY_LENGTH} ASCII "
                    "characters. Make one with `openssl rand -hex 32`."
                )
            _add(connection, "admin", "admin", key)
            return True

    def callers(self) -> dict[str, Caller] | None:
        """Who holds each valid key, by its hash. None if no key was ever made."""
        with self.store.database.read() as connection:
            rows = connection.execute(select(keys)).all()
        valid = {row.digest: Caller(row.name, row.role) for row in rows if row.revoked_at is None}
        return valid if rows else None


def _add(connection: Connection, name: str, role: Role, key: str) -> KeyInfo:
    added = insert(keys).values(
        name=name, role=role, digest=digest_of(key.encode()), created_at=now()
    )
    return _describe(connection.execute(added.returning(keys)).one())


def _describe(row: Row[Any]) -> KeyInfo:
    return KeyInfo(row.name, row.role, row.id, row.created_at, row.revoked_at)
