"""Errors as RFC 9457 problem documents, both ways."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Self

from slgpn.errors import KINDS, SlgpnError
from slgpn.text import printable

MEDIA_TYPE = "application/problem+json"
MAX_DETAIL_BYTES = 1400


@dataclass(frozen=True)
class Problem:
    type: str
    title: str
    status: int
    detail: str
    """The cause and the remedy."""
    code: str
    field: str | None

    @classmethod
    def of(cls, error: SlgpnError) -> Self:
        return cls.new(error.status, str(error), error.code, error.field)

    @classmethod
    def new(cls, status: int, detail: str, code: str, field: str | None = None) -> Self:
        title = HTTPStatus(status).phrase
        return cls(
            "about:blank",
            title,
            status,
            _cut(detail, MAX_DETAIL_BYTES),
            code,
            field and _cut(field, 100),
        )

    def error(self) -> SlgpnError:
        return KINDS.get(self.code, SlgpnError)(self.detail, field=self.field)


def _cut(text: str, size: int) -> str:
    """Printable text that takes at most `size` bytes in JSON."""
    kept = []
    for shown in printable(text[:size]):
        size -= 2 if shown in '"\\' else len(shown.encode())
        if size < 0:
            break
        kept.append(shown)
    return "".join(kept)
