"""From the patterns' fits to a location, with the peaks that led to it."""

import math

import numpy as np

from slgpn.signals.evidence.envelopes import Bands
from slgpn.signals.evidence.patterns import Match, Search
from slgpn.signals.evidence.result import PARTS, EnvelopeSpectrum, Evidence, Part, Peak
from slgpn.signals.finding import Finding

# A rival cannot be ruled out if it fits this well, or the second figure with the very same line.
RIVAL, RIVAL_ON_LINE = 0.9, 0.6
# Two orders are one line if they drift apart by less than this many cycles over the travel.
SAME_LINE_CYCLES = 0.3
MIN_PEAK_DB = 6.0
MAX_PEAKS = 12
MAX_SPECTRUM_POINTS = 2048
SPECTRUM_FLOOR_DB = -20.0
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
    winner = max(best.values(), key=lambda match: match.z)
    found = winner.z >= limits[winner.pattern.part]
    candidates = [m for m in best.values() if found and _contends(m, winner, search.turns)]
    parts = tuple(match.pattern.part for match in sorted(candidates, key=lambda m: -m.z))
    return Evidence(
        location=parts[0] if len(parts) == 1 else "none",
        scores={part: round(z[part] - bars[part], 3) for part in PARTS},
        strengths={part: round(max(z[part], 0) / limits[part], 3) for part in PARTS},
        candidates=parts,
        rpm=rpm * search.shaft,
        band_hz=bands.edges_hz[winner.band],
        peaks=_peaks(winner, search) if found else (),
        findings=(_unresolved(parts),) if len(parts) > 1 else (),
        spectrum=_spectrum(winner, search) if spectrum else None,
    )


def _contends(rival: Match, winner: Match, turns: float) -> bool:
    same_line = abs(rival.order - winner.order) * turns < SAME_LINE_CYCLES
    return rival.z >= winner.z * (RIVAL_ON_LINE if same_line else RIVAL)


def _unresolved(parts: tuple[Part, ...]) -> Finding:
    if set(parts) == {"outer", "inner"}:
        return Finding(
            "races_unresolved",
            "A race is damaged, but BPFO and BPFI cannot be resolved in this recording. Record a "
            "longer movement in one direction, with an angle trace or a tacho, or inspect both.",
        )
    return Finding(
        "location_unresolved",
        f"There is a fault, which fits {' and '.join(NAMES[part] for part in parts)} about equally "
        "well. Record for longer, or inspect them all.",
    )


def _peaks(match: Match, search: Search) -> tuple[Peak, ...]:
    power, pattern, peaks = search.powers[match.band], match.pattern, []
    for harmonic, sideband, _ in pattern.teeth:
        order = harmonic * match.order + sideband * pattern.spacing * search.shaft
        index = round(order * search.bins_per_order)
        # Sidebands that the travel cannot resolve are only the harmonic again.
        if not 0 < index < len(power) or (sideband and pattern.spacing * search.turns < 2):
            continue
        level = 10 * math.log10(float(power[index]) + 1e-9)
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
