"""API keys and their roles."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

Role: TypeAlias = Literal["diagnose", "enroll", "admin"]

ROLE_RANKS: dict[Role, int] = {"diagnose": 0, "enroll": 1, "admin": 2}
"""A role may do all that the lower ones may."""


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role


@dataclass(frozen=True)
class KeyInfo(Caller):
    id: int
    created_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True)
class NewKey(KeyInfo):
    key: str
    """Shown this once: only its hash is stored."""
