"""How well two recordings agree on where the envelope analysis puts the fault.

A finding is stored as a small number: 0 for no analysis, 1 for no fault found, and from 2 up for
the part, or for one of the two races where the analysis could not tell which.
"""

import numpy as np

from slgpn.signals.arrays import Doubles, Indices
from slgpn.signals.evidence.result import Evidence

NOT_ANALYSED, NO_FAULT = 0, 1
_FINDINGS = ("not analysed", "none", "inner", "outer", "ball", "cage", "unresolved")

MISSED = 0.3
"""The odds that a fault shows in one recording and not in another, as with length or speed."""
MISPLACED = 0.02
"""The odds that one fault is put on two different parts."""


def finding_code(evidence: Evidence | None) -> int:
    if evidence is None:
        return NOT_ANALYSED
    if evidence.location == "none" and evidence.shows_fault:
        return _FINDINGS.index("unresolved")
    return _FINDINGS.index(evidence.location)


def _odds(first: str, second: str) -> float:
    pair = {first, second}
    if len(pair) == 1 or "not analysed" in pair:
        return 1.0
    if "none" in pair:
        return MISSED
    return 1.0 if "unresolved" in pair else MISPLACED


_ODDS = np.array([[_odds(first, second) for second in _FINDINGS] for first in _FINDINGS])
"""For two finding codes, the odds of seeing both on one fault, against seeing the same twice."""


def odds_given(codes: Indices) -> Doubles:
    """The odds of each finding on a fault on which `codes` were found, at best 1."""
    analysed = codes[codes != NOT_ANALYSED]
    if not len(analysed):
        return np.ones(len(_FINDINGS))
    odds = _ODDS[analysed].mean(axis=0)
    odds[NO_FAULT:] /= odds[NO_FAULT:].max()
    return np.asarray(odds)
