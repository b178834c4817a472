"""A remark on a recording, for both programs and people."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """A stable `code` to branch on, and a `message` that says what to do."""

    code: str
    message: str
