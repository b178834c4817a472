"""What the health checks answer."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Health:
    status: Literal["ok", "degraded", "down"]
    """Unless `down`, a diagnosis would work."""
    model: str
    device: Literal["cpu", "cuda"]
    """The one that is really in use."""
    database: Literal["ok", "down", "full"]
    version: str
    detail: str | None
