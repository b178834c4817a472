"""The diagnosis, and the rule that joins class and evidence into one condition."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from slgpn.diagnosis.classes import FaultClass
from slgpn.signals.evidence.result import Evidence
from slgpn.signals.finding import Finding

Condition: TypeAlias = Literal["undetermined", "healthy", "anomalous", "fault"]
Status: TypeAlias = Literal[
    "classified", "unknown", "bad_signal", "insufficient_motion", "no_classes"
]

CONDITION_CODES: dict[Condition, int] = {
    "undetermined": 0,
    "healthy": 1,
    "anomalous": 2,
    "fault": 3,
}
STATUS_CODES: dict[Status, int] = {
    "classified": 0,
    "unknown": 1,
    "bad_signal": 2,
    "insufficient_motion": 3,
    "no_classes": 4,
}
SPEED_OUT_OF_RANGE = "speed_out_of_range"
PART_WORDS = {"inner": "inner", "outer": "outer", "ball": "ball", "roller": "ball", "cage": "cage"}


@dataclass(frozen=True)
class Diagnosis:
    """A flat answer that maps onto SCADA tags: every key is there, and no code is null."""

    condition: Condition
    """The bearing's state, from class and evidence together."""
    condition_code: int
    status: Status
    """How the classification went."""
    status_code: int
    reason: Finding | None
    """Why it is not `classified`, and what to do."""
    fault_class: str | None
    class_code: int
    confidence: float
    """The chance that `nearest_class` is right, counting the chance that no class is."""
    nearest_class: str | None
    probabilities: dict[str, float]
    novelty: float | None
    """Above 1 is `unknown`."""
    rms: float | None
    peak: float | None
    crest_factor: float | None
    kurtosis: float | None
    quality: tuple[Finding, ...]
    evidence: Evidence | None
    model: str
    catalog: str
    revision: int


def condition_of(
    status: Status, reason: Finding | None, healthy: bool, evidence: Evidence | None
) -> Condition:
    """Located evidence is a fault on its own, unless a healthy class contradicts it."""
    located = evidence is not None and evidence.shows_fault
    if status == "classified" and healthy:
        return "anomalous" if located else "healthy"
    if status == "classified" or located:
        return "fault"
    if status == "unknown" and reason is not None and reason.code != SPEED_OUT_OF_RANGE:
        return "anomalous"
    return "undetermined"


def disagreement(found: FaultClass, evidence: Evidence) -> Finding | None:
    """Whether the evidence contradicts the class: a healthy one, or one named for another part.

    No evidence contradicts nothing, since many real faults show no classical pattern.
    """
    if not evidence.shows_fault:
        return None
    parts = sorted({evidence.location, *evidence.candidates} - {"none"})
    words = re.findall("[a-z]+", found.label.casefold())
    named = {PART_WORDS[word] for word in words if word in PART_WORDS}
    if not found.healthy and (not named or named.intersection(parts)):
        return None
    return Finding(
        "evidence_disagrees",
        f"The class is {found.label!r}, but the envelope spectrum shows a fault at: "
        f"{' or '.join(parts)}. Have an analyst look at it, and check the class's labels.",
    )
