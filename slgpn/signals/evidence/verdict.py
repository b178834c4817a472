"""From the patterns' fits to a location, with the peaks that led to it."""

import math
from collections.abc import Iterator

import numpy as np

from slgpn.signals.evidence.envelopes import Bands
from slgpn.signals.evidence.patterns import Match, Search
from slgpn.signals.evidence.result import PARTS, EnvelopeSpectrum, Evidence, Part, Peak
from slgpn.signals.evidence.spectra import SEGMENT_TURNS
from slgpn.signals.finding import Finding

# A rival cannot be ruled out if it fits this well, or the second figure with the very same line.
RIVAL, RIVAL_ON_LINE = 0.9, 0.6
# A damaged ball bursts once a turn of the cage, so the cage needs a wider lead over it.
BALL_BEHIND_CAGE = 0.8
# Two orders are one line if they drift apart by less than this many cycles over the travel.
SAME_LINE_CYCLES = 0.3
# Over less drift than this, a real cage's wander could turn one race's order into the other's.
MIN_DRIFT_CYCLES = 0.15
MIN_PEAK_DB = 6.0
MAX_PEAKS = 12
MAX_SPECTRUM_POINTS = 2048
SPECTRUM_FLOOR_DB = -20.0
RACES = {"outer", "inner"}
NAMES: dict[Part, str] = {
    "outer": "the outer race",
    "inner": "the inner race",
    "ball": "a rolling element",
    "cage": "the cage",
}


def verdict(search: Search, bands: Bands, rpm: float, *, spectrum: bool) -> Evidence:
    best = {m.pattern.part: m for m in sorted(search.matches, key=lambda match: match.z)}
    z = {part: best[part].z if part in best else 0.0 for part in PARTS}
    limits = search.thresholds
    bars = {p: max(limits[p], *(z[other] for other in PARTS if other != p)) for p in PARTS}
    winner, found = search.winner, search.found
    candidates = [m for m in best.values() if found and _contends(m, winner, search)]
    parts = tuple(match.pattern.part for match in sorted(candidates, key=lambda m: -m.z))
    return Evidence(
        location=parts[0] if len(parts) == 1 else "none",
        scores={part: round(z[part] - bars[part], 3) for part in PARTS},
        strengths={part: round(max(z[part], 0) / limits[part], 3) for part in PARTS},
        candidates=parts,
        rpm=rpm * search.shaft,
        band_hz=bands.edges_hz[winner.band],
        peaks=_peaks(winner, search) if found else (),
        findings=tuple(_doubts(parts, search)),
        spectrum=_spectrum(winner, search) if spectrum else None,
    )


def _contends(rival: Match, winner: Match, search: Search) -> bool:
    pair = (winner.pattern.part, rival.pattern.part)
    drift = abs(rival.pattern.order - winner.pattern.order) * search.turns
    if set(pair) == RACES and drift < MIN_DRIFT_CYCLES:
        return True
    if abs(rival.order - winner.order) * search.turns < SAME_LINE_CYCLES:
        return rival.z >= RIVAL_ON_LINE * winner.z
    share = BALL_BEHIND_CAGE if pair == ("cage", "ball") else RIVAL
    return rival.z >= max(share * winner.z, search.thresholds[rival.pattern.part])


def _doubts(parts: tuple[Part, ...], search: Search) -> Iterator[Finding]:
    if set(parts) == RACES:
        yield Finding(
            "races_unresolved",
            "A race is damaged, but BPFO and BPFI cannot be resolved in this recording. Record a "
            "longer movement in one direction, with an angle trace or a tacho, or inspect both.",
        )
    elif len(parts) > 1:
        yield Finding(
            "location_unresolved",
            f"There is a fault, which fits {_names(parts)} about equally well. Record for longer, "
            "or inspect each.",
        )
    elif not parts and search.hidden:
        yield Finding(
            "hidden_by_shaft",
            f"Over {search.turns:.3g} turns, a defect on {_names(search.hidden)} cannot be told "
            f"from a harmonic of the shaft, and may be missed. Record {SEGMENT_TURNS} turns or "
            "more, and enrol healthy recordings to compare with.",
        )


def _names(parts: tuple[Part, ...]) -> str:
    return " or ".join(NAMES[part] for part in parts)


def _peaks(match: Match, search: Search) -> tuple[Peak, ...]:
    power, pattern, peaks = search.powers[match.band], match.pattern, []
    for harmonic, sideband, _ in pattern.teeth:
        order = harmonic * match.order + sideband * pattern.spacing * search.shaft
        index = round(order * search.bins_per_order)
        # Sidebands that the travel cannot resolve are only the harmonic again.
        if not 0 < index < len(power) or (sideband and pattern.spacing * search.turns < 2):
            continue
        index += int(power[index - 1 : index + 2].argmax()) - 1
        order, level = index / search.bins_per_order, 10 * math.log10(float(power[index]) + 1e-9)
        if level >= MIN_PEAK_DB:
            peaks.append(Peak(pattern.part, harmonic, sideband, round(order, 4), round(level, 1)))
    tallest = sorted(peaks, key=lambda peak: -peak.level_db)[:MAX_PEAKS]
    return tuple(sorted(tallest, key=lambda peak: peak.order))


def _spectrum(match: Match, search: Search) -> EnvelopeSpectrum:
    orders: dict[str, float] = {
        m.pattern.part: round(m.pattern.order * search.shaft, 4) for m in search.matches
    }
    count = math.ceil((5.2 * max(orders.values()) + 2) * search.bins_per_order)
    power = search.powers[match.band, :count].astype(np.float64)
    # Keeping each group's tallest line bounds the size and loses no peak.
    width = math.ceil(len(power) / MAX_SPECTRUM_POINTS)
    groups = np.pad(power, (0, -len(power) % width)).reshape(-1, width)
    tallest = groups.argmax(axis=1) + width * np.arange(len(groups))
    levels = np.maximum(10 * np.log10(power[tallest] + 1e-9), SPECTRUM_FLOOR_DB)
    return EnvelopeSpectrum(
        np.round(tallest / search.bins_per_order, 4).tolist(), levels.round(1).tolist(), orders
    )
