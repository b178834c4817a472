"""Few-shot diagnosis of bearing faults from vibration.

>>> import slgpn
>>> catalog = slgpn.Catalog().enroll("normal", slgpn.read("healthy.wav"))
>>> catalog.diagnose(slgpn.read("today.wav")).condition
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from slgpn.errors import (
    BadSignal,
    Conflict,
    InvalidInput,
    NotFound,
    SlgpnError,
    TooLarge,
    Unavailable,
    UnreadableFile,
)

if TYPE_CHECKING:
    from slgpn.api.client import Client
    from slgpn.diagnosis.answer import Diagnosis
    from slgpn.diagnosis.catalog import Catalog
    from slgpn.signals.bearing import Bearing
    from slgpn.signals.files import read
    from slgpn.signals.recording import Recording

__version__ = "0.1.0"
__all__ = [
    "BadSignal",
    "Bearing",
    "Catalog",
    "Client",
    "Conflict",
    "Diagnosis",
    "InvalidInput",
    "NotFound",
    "Recording",
    "SlgpnError",
    "TooLarge",
    "Unavailable",
    "UnreadableFile",
    "read",
]

# Loaded on first use, so that `slgpn --help` does not wait for NumPy.
_HOMES = {
    "Bearing": "slgpn.signals.bearing",
    "Catalog": "slgpn.diagnosis.catalog",
    "Client": "slgpn.api.client",
    "Diagnosis": "slgpn.diagnosis.answer",
    "Recording": "slgpn.signals.recording",
    "read": "slgpn.signals.files",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'slgpn' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
