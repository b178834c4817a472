"""How well a query agrees with a mode on where the envelope analysis puts the fault.

A finding is stored as a small number: 0 for no analysis, 1 for no fault found, and from 2 up for
a fault, by its place and by whether it showed clearly.
"""

from itertools import product

import numpy as np

from slgpn.signals.arrays import Doubles, Indices
from slgpn.signals.evidence.result import Evidence

NOT_ANALYSED, NO_FAULT = 0, 1
_UNRESOLVED = "one of several"
_FAULTS = list(product(("inner", "outer", "ball", "cage", _UNRESOLVED), (False, True)))
CODES = np.arange(len(_FAULTS) + 2)
_FIRST_UNRESOLVED = NO_FAULT + 1 + _FAULTS.index((_UNRESOLVED, False))
CLEAR_CODES = [code for code, (_, clear) in enumerate(_FAULTS, start=2) if clear]

CLEAR_STRENGTH = 1.8
"""Weaker findings come and go with the length and the speed of a recording."""
FAINT_MISSED, CLEAR_MISSED = 0.25, 0.005
"""The odds that a fault shows in one recording and not in another."""
CLEAR_UNHEARD = 0.0003
"""The odds of a clear fault in a query of a class that never showed one."""
FAINT_MISPLACED, CLEAR_MISPLACED = 0.03, 0.0001
"""The odds that one fault is put on two different parts."""
CONFLICT = 0.0002
"""Odds up to this mean that both findings are clear, and name different parts."""


def finding_code(evidence: Evidence | None) -> int:
    """A recording that was too short to search has no strengths, and says nothing either way."""
    if evidence is None or not (strength := max(evidence.strengths.values(), default=0)):
        return NOT_ANALYSED
    if not evidence.shows_fault:
        return NO_FAULT
    place = _UNRESOLVED if evidence.location == "none" else evidence.location
    return NO_FAULT + 1 + _FAULTS.index((place, strength >= CLEAR_STRENGTH))


def odds_given(codes: Indices) -> Doubles:
    """The odds of each finding in a query, on a fault on which `codes` were found. At best 1."""
    analysed = codes[codes != NOT_ANALYSED]
    if not len(analysed):
        return np.ones(len(_ODDS))
    # A finding that fits several parts must not water down those that name one.
    if np.any((analysed > NO_FAULT) & (analysed < _FIRST_UNRESOLVED)):
        analysed = analysed[analysed < _FIRST_UNRESOLVED]
    odds = _ODDS[analysed].mean(axis=0)
    odds[NO_FAULT:] /= odds[NO_FAULT:].max()
    return np.asarray(odds)


def _odds_table() -> Doubles:
    """Rows are what was enrolled, columns what a query shows."""
    table = np.ones((len(CODES), len(CODES)))
    for first, (place, clear) in enumerate(_FAULTS, start=2):
        table[first, NO_FAULT] = CLEAR_MISSED if clear else FAINT_MISSED
        table[NO_FAULT, first] = CLEAR_UNHEARD if clear else FAINT_MISSED
        for second, (other, other_clear) in enumerate(_FAULTS, start=2):
            if place != other and _UNRESOLVED not in (place, other):
                table[first, second] = CLEAR_MISPLACED if clear and other_clear else FAINT_MISPLACED
    return table


_ODDS = _odds_table()
