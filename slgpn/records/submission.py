"""A recording on its way to a catalog."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, TypeAlias

from slgpn.signals.recording import Recording


class Submission(NamedTuple):
    """A recording with its provenance."""

    recording: Recording
    source: str | None = None
    """Such as its file's name."""
    asset: str | None = None
    timestamp: datetime | None = None
    """When it began."""


Submissions: TypeAlias = Recording | Sequence[Recording | Submission]


def as_submissions(recordings: Submissions) -> list[Submission]:
    items = [recordings] if isinstance(recordings, Recording) else recordings
    return [item if isinstance(item, Submission) else Submission(item) for item in items]
