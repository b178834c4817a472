"""What a check reports."""

from typing import NamedTuple

from slgpn.signals.finding import Finding


class Flaw(NamedTuple):
    finding: Finding
    fatal: bool
    """Whether it rules out a diagnosis, or only stands beside one."""


def flaw(code: str, message: str, *, fatal: bool = True) -> Flaw:
    return Flaw(Finding(code, message), fatal)
