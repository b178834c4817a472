"""From a recording with motion to its analysis."""

from dataclasses import replace

from slgpn.signals.bearing import Bearing
from slgpn.signals.evidence import combs, strokes
from slgpn.signals.evidence.envelopes import MIN_WIDTH, Bands
from slgpn.signals.evidence.patterns import patterns
from slgpn.signals.evidence.result import PARTS, Analysis, Evidence
from slgpn.signals.evidence.spectra import FLOOR_ORDERS, SEGMENT_TURNS
from slgpn.signals.evidence.track import Track, follow
from slgpn.signals.evidence.verdict import verdict
from slgpn.signals.finding import Finding
from slgpn.signals.recording import Recording

# Below this speed, a recording with few ball passes may hold no impact at all, and so says nothing
# of the bearing. Above it, even a short window carries the machine's sound.
SLOW_RPM = 100.0
MIN_STROKE_PASSES = 4
MIN_PASSES = 10
# Ball passes a turn where no bearing is given: those of a blade bearing with 120 balls.
ASSUMED_ORDER = 60.0
# Fewer turns cannot tell a defect's lines from the shaft's own.
MIN_TURNS = 4.5


def analyse(recording: Recording, *, spectrum: bool = False, locate: bool = True) -> Analysis:
    """Follow the motion and, given a bearing, look for its defects. Any doubt is a finding.

    With `spectrum`, the evidence includes the envelope spectrum. Without `locate`, there is no
    evidence, which saves nearly all of the time.
    """
    bearing, rpm = recording.bearing, recording.rpm
    locate = locate and bearing is not None
    if (not locate and rpm is not None and rpm >= SLOW_RPM) or not recording.has_motion:
        return Analysis(rpm)
    track = follow(recording)
    order = ASSUMED_ORDER if bearing is None else min(bearing.bpfo, bearing.bpfi)
    if insufficient := _too_little_motion(track, order):
        evidence = _nothing(track, insufficient) if locate else None
        return Analysis(track.rpm, None, insufficient, evidence, track.findings)
    evidence = _locate(recording, bearing, track, order, spectrum) if bearing and locate else None
    return Analysis(track.rpm, track.moving(recording), None, evidence, track.findings)


def _too_little_motion(track: Track, order: float) -> Finding | None:
    enough = track.reach * order >= MIN_STROKE_PASSES and track.travel * order >= MIN_PASSES
    if track.stretches and (enough or track.rpm >= SLOW_RPM):
        return None
    # The way lost at each start and stop comes on top of what the analysis needs.
    stroke, total = (1.2 * passes * 360 / order for passes in (MIN_STROKE_PASSES, MIN_PASSES))
    return Finding(
        "insufficient_motion",
        f"The bearing moved at most {360 * track.reach:.3g} degrees in one direction, and "
        f"{360 * track.travel:.3g} in all at speed: too few ball passes for any verdict. Record "
        f"strokes of at least {stroke:.0f} degrees, and at least {total:.0f} degrees in all."
        + "".join(f" {finding.message}" for finding in track.findings),
    )


def _locate(
    recording: Recording, bearing: Bearing, track: Track, order: float, spectrum: bool
) -> Evidence:
    # The noise floor has to be level over some orders, however low the bearing's own are.
    fault_hz = max(bearing.bpfo, bearing.bpfi, 2 * bearing.bsf, FLOOR_ORDERS) * track.rpm / 60
    longest = max(stretch.travel for stretch in track.stretches)
    needed = max(MIN_TURNS, MIN_PASSES / order)
    if longest < needed and track.rpm >= SLOW_RPM:
        return _nothing(
            track,
            Finding(
                "too_short_for_evidence",
                f"{longest:.3g} turns cannot resolve the fault orders. Record at least "
                f"{needed * 60 / track.rpm:.3g} s, and better {SEGMENT_TURNS} turns.",
            ),
        )
    method, harmonics = (
        (combs.search, 1) if longest >= needed else (strokes.search, strokes.HARMONICS)
    )
    bands = Bands.carrying(harmonics * fault_hz, recording.sample_rate)
    if not bands.levels:
        return _nothing(
            track,
            Finding(
                "rate_too_low_for_evidence",
                f"At {track.rpm:.6g} rpm this bearing needs a sample rate of at least "
                f"{2 * MIN_WIDTH * harmonics * fault_hz:.6g} Hz. Check the speed, and that the "
                "bearing is given in shaft orders.",
            ),
        )
    search = method(recording, track, bands, patterns(bearing))
    if not search.matches:
        message = "Each movement is too short to show a fault order. Record longer strokes."
        return _nothing(track, Finding("too_short_for_evidence", message))
    evidence = verdict(search, bands, track.rpm, spectrum=spectrum)
    return replace(evidence, findings=evidence.findings + track.findings)


def _nothing(track: Track, cause: Finding) -> Evidence:
    return Evidence(
        "none",
        dict.fromkeys(PARTS, -combs.THRESHOLD),
        dict.fromkeys(PARTS, 0.0),
        rpm=track.rpm,
        findings=(cause, *track.findings),
    )
