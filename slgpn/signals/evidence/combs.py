"""The search on a turning shaft: combs of harmonics and sidebands in the envelope spectra."""

import numpy as np

from slgpn.signals.arrays import Floats
from slgpn.signals.evidence.envelopes import Bands
from slgpn.signals.evidence.patterns import RPM_TOLERANCE, Match, Pattern, Search
from slgpn.signals.evidence.result import Part
from slgpn.signals.evidence.spectra import Spectra, order_spectra
from slgpn.signals.evidence.track import Track
from slgpn.signals.recording import Recording

# Healthy bearings show the inner race's order most often, so it needs the most.
THRESHOLDS: dict[Part, float] = {"outer": 6.0, "inner": 8.5, "ball": 6.0, "cage": 6.0}
# The mean and standard deviation of log(1 + power) for noise of mean power 1.
NOISE_MEAN, NOISE_SPREAD = 0.596, 0.42
SHAFT_HARMONICS = 5
SHAFT_THRESHOLD = 5.0
SHAFT_CEILING = 30.0
# A shaft line covers this many resolved lines to each side, and this share of its order.
SHAFT_LINES, SHAFT_WANDER = 1.25, 0.001
# A defect rings in many bands, while noise is high in one: their mean counts beside the best.
BEST_BAND, ALL_BANDS = 0.7, 0.48


def search(recording: Recording, track: Track, bands: Bands, patterns: list[Pattern]) -> Search:
    top_order = max(p.order * p.harmonics for p in patterns) * (1 + RPM_TOLERANCE + 0.025) + 3
    spectra = order_spectra(recording, track, bands, max(top_order, SHAFT_HARMONICS + 1))
    shaft, tolerance = (1.0, 0.0) if recording.rpm is None else _shaft_speed(spectra)
    surprise = _surprise(spectra, None if tolerance else shaft) * bands.trust[:, None]
    matches = [_fit(pattern, surprise, spectra, shaft, tolerance) for pattern in patterns]
    return Search(
        matches, THRESHOLDS, spectra.envelopes, spectra.bins_per_order, spectra.turns, shaft
    )


def _shaft_speed(spectra: Spectra) -> tuple[float, float]:
    """The true speed over the stated one, from the shaft's own lines, and what doubt remains."""
    step = 0.5 / (spectra.bins_per_order * SHAFT_HARMONICS)
    trials = 1 + np.linspace(-RPM_TOLERANCE, RPM_TOLERANCE, 2 * int(RPM_TOLERANCE / step) + 3)
    bins = spectra.bins(np.arange(1, SHAFT_HARMONICS + 1)[:, None] * trials)
    # The ceiling keeps one strong line of a defect from passing as the shaft's.
    envelopes = np.log1p(np.minimum(spectra.envelopes[:, bins], SHAFT_CEILING)).mean(axis=0)
    plain = np.log1p(np.minimum(spectra.plain[bins], 10 * SHAFT_CEILING))
    levels = envelopes + plain - 2 * NOISE_MEAN
    best = int(levels.sum(axis=0).argmax())
    if levels[:, best].sum() < SHAFT_THRESHOLD:
        return 1.0, RPM_TOLERANCE
    return float(trials[best]), 0.0


def _surprise(spectra: Spectra, shaft: float | None) -> Floats:
    """Each line's level as a z-score within its band. The shaft's harmonics count for nothing.

    The logarithm makes many modest lines outweigh one tall one, and a band that is full of other
    machinery's lines is judged against those.
    """
    levels = np.log1p(spectra.envelopes)
    orders = np.arange(levels.shape[1]) / spectra.bins_per_order / (shaft or 1)
    reach = np.minimum(SHAFT_LINES / spectra.turns + SHAFT_WANDER * orders, 0.4)
    masked = (np.abs(orders - np.rint(orders)) < reach) & ((orders < 0.5) | (shaft is not None))
    free = levels[:, ~masked]
    levels -= free.mean(axis=1, keepdims=True)
    levels /= np.maximum(free.std(axis=1, keepdims=True), NOISE_SPREAD)
    return np.asarray(np.where(masked, np.minimum(levels, 0), levels))


def _fit(
    pattern: Pattern, surprise: Floats, spectra: Spectra, shaft: float, tolerance: float
) -> Match:
    trials = shaft * pattern.trials(tolerance, 1 / (spectra.bins_per_order * pattern.harmonics))
    harmonic, sideband, weight = np.array(pattern.teeth).T
    spacing = pattern.spacing * (trials / pattern.order if tolerance else shaft)
    bins = spectra.bins(harmonic[:, None] * trials + sideband[:, None] * spacing)
    # Teeth that fall on one line, as in a short recording, must not count it twice.
    nominal = np.abs(harmonic * pattern.order + sideband * pattern.spacing)
    overlap = np.sinc(np.minimum(np.abs(nominal[:, None] - nominal) * spectra.turns, 1)) ** 2
    z = np.einsum("btc,t->bc", surprise[:, bins], weight / np.sqrt(weight @ overlap @ weight))
    joint = BEST_BAND * z.max(axis=0) + ALL_BANDS * z.mean(axis=0)
    best = int(joint.argmax())
    return Match(
        pattern, pattern.trust * float(joint[best]), float(trials[best]), int(z[:, best].argmax())
    )
