"""Every error that slgpn raises on purpose.

SlgpnError
├── InvalidInput          422
│   ├── UnreadableFile
│   ├── BadSignal
│   └── InvalidBundle
├── Unauthorized          401
├── Forbidden             403
├── NotFound              404
├── Conflict              409
├── TooLarge              413
├── UnsupportedMedia      415
├── Unavailable           503
│   ├── Overloaded
│   ├── CatalogFailure
│   └── DeviceFailure
├── StorageFull           507
└── SetupError
"""

from typing import ClassVar


class SlgpnError(Exception):
    """The message names the cause and the remedy; `field` names the input at fault."""

    status: ClassVar[int] = 500
    code: ClassVar[str] = "error"

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class InvalidInput(SlgpnError):
    status, code = 422, "invalid_input"


class UnreadableFile(InvalidInput):
    code = "unreadable_file"


class BadSignal(InvalidInput):
    code = "bad_signal"


class InvalidBundle(InvalidInput):
    code = "invalid_bundle"


class Unauthorized(SlgpnError):
    status, code = 401, "unauthorized"


class Forbidden(SlgpnError):
    status, code = 403, "forbidden"


class NotFound(SlgpnError):
    status, code = 404, "not_found"


class Conflict(SlgpnError):
    status, code = 409, "conflict"


class TooLarge(SlgpnError):
    status, code = 413, "too_large"


class UnsupportedMedia(SlgpnError):
    status, code = 415, "unsupported_media"


class Unavailable(SlgpnError):
    """The same request may work later."""

    status, code = 503, "unavailable"


class Overloaded(Unavailable):
    code = "overloaded"


class CatalogFailure(Unavailable):
    code = "catalog_failure"


class DeviceFailure(Unavailable):
    code = "device_failure"


class StorageFull(SlgpnError):
    status, code = 507, "storage_full"


class SetupError(SlgpnError):
    """The installation or its settings cannot work, such as with a missing extra."""

    code = "setup"


KINDS: dict[str, type[SlgpnError]] = {
    kind.code: kind
    for kind in list(globals().values())
    if isinstance(kind, type) and issubclass(kind, SlgpnError)
}
"""By code."""
