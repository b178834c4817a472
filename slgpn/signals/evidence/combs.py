"""The search on a turning shaft: combs of harmonics and sidebands in the envelope spectra."""

from dataclasses import replace

import numpy as np

from slgpn.signals.arrays import Floats
from slgpn.signals.evidence.envelopes import Bands
from slgpn.signals.evidence.patterns import BALL_SLIP, RPM_TOLERANCE, Match, Pattern, Search
from slgpn.signals.evidence.result import Part
from slgpn.signals.evidence.shaft import LOW_HARMONICS, on_harmonic, true_speed, without_shaft
from slgpn.signals.evidence.spectra import Spectra, order_spectra
from slgpn.signals.evidence.track import Track
from slgpn.signals.recording import Recording

THRESHOLD, BALL_THRESHOLD = 6.0, 6.5
# Sound races often show BPFI faintly, the more so the longer the recording. So its threshold rises
# from the common one to INNER_THRESHOLD between these numbers of turns.
INNER_THRESHOLD, INNER_TURNS = 8.5, (15.0, 45.0)
# The standard deviation of log(1 + power) for noise of mean power 1.
NOISE_SPREAD = 0.42
# What a pattern counts for if it does not fit the shaft's speed.
SECOND_LOOK = 0.65
# A defect rings in many bands, while noise is high in one: their mean counts beside the best.
BEST_BAND, ALL_BANDS = 0.7, 0.48
# Healthy bearings have faint lines at their fault orders, so bands that keep lines need more,
# above all once averaging has steadied those lines.
LINE_HANDICAP, AVERAGED_LINE_HANDICAP = 5.5, 8.0


def search(recording: Recording, track: Track, bands: Bands, patterns: list[Pattern]) -> Search:
    top_order = max(p.order * p.harmonics for p in patterns) * (1 + RPM_TOLERANCE + BALL_SLIP) + 3
    spectra = order_spectra(recording, track, bands, max(top_order, LOW_HARMONICS + 1))
    shaft = 1.0 if recording.rpm is None else true_speed(spectra, patterns)
    surprise = _surprise(spectra, shaft)
    inner = float(np.interp(spectra.turns, INNER_TURNS, (THRESHOLD, INNER_THRESHOLD)))
    limits: dict[Part, float] = {
        "outer": THRESHOLD,
        "inner": inner,
        "ball": BALL_THRESHOLD,
        "cage": THRESHOLD,
    }
    races = {p.part: p.order for p in patterns if p.part in ("outer", "inner")}
    hidden = tuple(
        part for part, order in races.items() if on_harmonic(np.array(order), spectra.turns)
    )

    testable = [pattern for pattern in patterns if pattern.repeats_in(spectra.turns)]

    def fit(shaft: float | None, trust: float = 1.0) -> Search:
        fits = [_fit(pattern, surprise, spectra, bands, shaft) for pattern in testable]
        matches = [replace(match, z=trust * match.z) for match in fits]
        powers, scale = spectra.envelopes, spectra.bins_per_order
        return Search(matches, limits, powers, scale, spectra.turns, shaft or 1.0, hidden)

    first = fit(shaft)
    if first.found or shaft is None:
        return first
    # A glaring pattern a little further off means a misread speed, or an inexact geometry.
    second = fit(None, SECOND_LOOK)
    return second if second.found else first


def _surprise(spectra: Spectra, shaft: float | None) -> Floats:
    """Each line's level as a z-score within its band. The shaft's harmonics count for nothing.

    The logarithm makes many modest lines outweigh one tall one, and a band that is full of other
    machinery's lines is judged against those.
    """
    powers, masked = without_shaft(spectra, shaft)
    levels = np.log1p(powers)
    free = levels[:, ~masked]
    levels -= free.mean(axis=1, keepdims=True)
    levels /= np.maximum(free.std(axis=1, keepdims=True), NOISE_SPREAD)
    return np.asarray(np.where(masked, np.minimum(levels, 0), levels))


def _fit(
    pattern: Pattern, surprise: Floats, spectra: Spectra, bands: Bands, shaft: float | None
) -> Match:
    step = 1 / (spectra.bins_per_order * pattern.harmonics)
    trials = shaft * pattern.trials(0, step) if shaft else pattern.trials(RPM_TOLERANCE, step)
    harmonic, sideband, weight = np.array(pattern.teeth).T
    spacing = pattern.spacing * (shaft or trials / pattern.order)
    bins = spectra.bins(harmonic[:, None] * trials + sideband[:, None] * spacing)
    # Teeth that fall on one line, as in a short recording, must not count it twice.
    nominal = np.abs(harmonic * pattern.order + sideband * pattern.spacing)
    overlap = np.sinc(np.minimum(np.abs(nominal[:, None] - nominal) * spectra.turns, 1)) ** 2
    z = np.einsum("btc,t->bc", surprise[:, bins], weight / np.sqrt(weight @ overlap @ weight))
    matches, of_lines = [], LINE_HANDICAP if spectra.segments == 1 else AVERAGED_LINE_HANDICAP
    for rows, handicap in ((~bands.keeps_lines, 0.0), (bands.keeps_lines, of_lines)):
        joint = BEST_BAND * z[rows].max(axis=0) + ALL_BANDS * z[rows].mean(axis=0)
        best = int(joint.argmax())
        band = int(np.where(rows, z[:, best], -np.inf).argmax())
        score = pattern.trust * float(joint[best]) - handicap
        matches.append(Match(pattern, score, float(trials[best]), band))
    return max(matches, key=lambda match: match.z)
