"""The one path from recordings to diagnoses, behind every interface and every reported figure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from slgpn.diagnosis.answer import (
    CONDITION_CODES,
    STATUS_CODES,
    Diagnosis,
    Status,
    condition_of,
    disagreement,
)
from slgpn.diagnosis.observation import observe
from slgpn.signals.evidence.result import Evidence
from slgpn.signals.finding import Finding
from slgpn.signals.recording import Recording

if TYPE_CHECKING:
    from slgpn.diagnosis.catalog import Catalog

NO_CLASSES = Finding(
    "no_classes", "The catalog is empty. Enrol healthy recordings first, and faults as they occur."
)
NO_LEVELS = (None, None, None, None)


def diagnose_all(
    recordings: Sequence[Recording], catalog: "Catalog", *, spectrum: bool = False
) -> list[Diagnosis]:
    answers: dict[int, Diagnosis] = {}
    labels = catalog.labels
    for seen in observe(recordings, catalog.model, catalog.sample_rate, spectrum=spectrum):
        inspection, verdicts, rows = seen.inspection, None, {}
        if seen.embeddings is not None and catalog.classifier is not None:
            verdicts = catalog.classifier.classify(seen.embeddings)
            rows = {member: row for row, member in enumerate(seen.usable)}
        for member, position in enumerate(seen.positions):
            analysis = seen.analyses[member]
            quality = inspection.findings[member] + analysis.findings
            levels, evidence = inspection.levels[member], analysis.evidence
            if verdicts is None or (row := rows.get(member)) is None:
                status, cause = _obstacle(inspection.faults[member], analysis.insufficient)
                answers[position] = unclassified(catalog, status, cause, levels, quality, evidence)
                continue
            nearest, reason = catalog.classes[verdicts.nearest[row]], verdicts.reasons[row]
            status = "unknown" if reason else "classified"
            condition = condition_of(status, reason, nearest.healthy, evidence)
            if evidence is not None and not reason and (doubt := disagreement(nearest, evidence)):
                quality += (doubt,)
                evidence = replace(evidence, findings=(*evidence.findings, doubt))
            # A frozen dataclass sets its fields one by one, which costs as much as the embedder.
            answers[position] = answer = object.__new__(Diagnosis)
            object.__setattr__(
                answer,
                "__dict__",
                {
                    "condition": condition,
                    "condition_code": CONDITION_CODES[condition],
                    "status": status,
                    "status_code": STATUS_CODES[status],
                    "reason": reason,
                    "fault_class": None if reason else nearest.label,
                    "class_code": 0 if reason else nearest.code,
                    "confidence": verdicts.confidence[row],
                    "nearest_class": nearest.label,
                    "probabilities": dict(zip(labels, verdicts.probabilities[row], strict=True)),
                    "novelty": verdicts.novelty[row],
                    "rms": levels[0],
                    "peak": levels[1],
                    "crest_factor": levels[2],
                    "kurtosis": levels[3],
                    "quality": quality,
                    "evidence": evidence,
                    "model": catalog.model.id,
                    "catalog": catalog.name,
                    "revision": catalog.revision,
                },
            )
    return [answers[position] for position in range(len(recordings))]


def unclassified(
    catalog: "Catalog",
    status: Status,
    reason: Finding,
    levels: Sequence[float | None] = NO_LEVELS,
    quality: tuple[Finding, ...] = (),
    evidence: Evidence | None = None,
) -> Diagnosis:
    """The answer for a recording that never reached the prototypes."""
    condition = condition_of(status, reason, False, evidence)
    rms, peak, crest_factor, kurtosis = levels
    return Diagnosis(
        condition=condition,
        condition_code=CONDITION_CODES[condition],
        status=status,
        status_code=STATUS_CODES[status],
        reason=reason,
        fault_class=None,
        class_code=0,
        confidence=0.0,
        nearest_class=None,
        probabilities={},
        novelty=None,
        rms=rms,
        peak=peak,
        crest_factor=crest_factor,
        kurtosis=kurtosis,
        quality=quality,
        evidence=evidence,
        model=catalog.model.id,
        catalog=catalog.name,
        revision=catalog.revision,
    )


def _obstacle(fault: Finding | None, insufficient: Finding | None) -> tuple[Status, Finding]:
    if fault:
        return "bad_signal", fault
    if insufficient:
        return "insufficient_motion", insufficient
    return "no_classes", NO_CLASSES
