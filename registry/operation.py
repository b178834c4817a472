"""What every group of operations works with."""

from dataclasses import dataclass

from slgpn.registry.store import Store
from slgpn.settings import Settings


@dataclass(frozen=True)
class Operations:
    store: Store
    settings: Settings
    author: str
    """Who the history names for each change."""
