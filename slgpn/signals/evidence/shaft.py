"""The shaft's own lines: they give its true speed, and must not pass for a defect's."""

import numpy as np

from slgpn.signals.arrays import Doubles, Floats, Mask
from slgpn.signals.evidence.patterns import BALL_SLIP, RPM_TOLERANCE, Pattern
from slgpn.signals.evidence.spectra import Spectra

LOW_HARMONICS = 5
ALL_HARMONICS = 24
# Powers count up to these multiples of the floor, so that one tall line cannot decide.
ENVELOPE_CEILING, PLAIN_CEILING = 30.0, 3000.0
DOUBTFUL_WEIGHT = 0.2
KNOCK_WEIGHT = 0.5
# How far the harmonics must rise above their flanks, as a sum of natural logarithms.
MIN_RISE = 2.5
FLANK_LINES = (-3.5, -3.0, -2.5, 2.5, 3.0, 3.5)
# A shaft line covers this many resolved lines to each side, and this share of its order.
WIDTH_LINES, WANDER = 1.25, 0.001
# Beyond that, it leaks at most this share of its power over the squared distance in lines.
LEAKAGE = 0.4


def true_speed(spectra: Spectra, patterns: list[Pattern]) -> float | None:
    """The shaft's speed over the stated one, if its lines show."""
    top = int((len(spectra.plain) - 1) / spectra.bins_per_order / (1 + RPM_TOLERANCE))
    harmonics = np.arange(1, min(ALL_HARMONICS, top) + 1)
    count = int(RPM_TOLERANCE * spectra.bins_per_order * len(harmonics))
    trials = 1 + np.linspace(-RPM_TOLERANCE, RPM_TOLERANCE, 2 * count + 3)
    # A low harmonic that may be a defect's line can refine the speed, but not establish it.
    gaps = np.abs(harmonics[:LOW_HARMONICS, None] / np.array([p.order for p in patterns]) - 1)
    sure = gaps.min(axis=1) > RPM_TOLERANCE + BALL_SLIP
    low = np.log1p(np.minimum(spectra.envelopes, ENVELOPE_CEILING)).mean(axis=0)
    low += np.log1p(np.minimum(spectra.plain, PLAIN_CEILING))
    # A knock once a turn raises every harmonic, and with them their median. No defect does.
    knock = np.log1p(spectra.envelopes).max(axis=0)

    bins = spectra.bins(harmonics[:, None] * trials)
    fits = np.where(sure, 1, DOUBTFUL_WEIGHT) @ low[bins[:LOW_HARMONICS]]
    medians = np.median(knock[bins], axis=0)
    best = (fits + KNOCK_WEIGHT * medians).argmax()

    lines = trials[best] * harmonics[:LOW_HARMONICS][sure]
    flanks = np.clip(np.array(FLANK_LINES) / spectra.turns, -0.5, 0.5)[:, None]
    rises = low[spectra.bins(lines)] - low[spectra.bins(lines + flanks)].max(axis=0)
    rise = np.maximum(rises, 0).sum() + medians[best] - np.median(knock)
    return float(trials[best]) if rise >= MIN_RISE else None


def on_harmonic(orders: Doubles, turns: float) -> Mask:
    """Whether `orders` cannot be told from whole ones over this many turns."""
    reach = np.minimum(WIDTH_LINES / turns + WANDER * orders, 0.4)
    return np.asarray(np.abs(orders - np.rint(orders)) < reach)


def without_shaft(spectra: Spectra, speed: float | None) -> tuple[Floats, Mask]:
    """The envelopes' powers over a floor that includes the shaft's leakage, and its own bins."""
    orders = np.arange(len(spectra.plain)) / spectra.bins_per_order / (speed or 1)
    masked = on_harmonic(orders, spectra.turns)
    if speed is None:
        return spectra.envelopes, masked & (orders < 0.5)
    nearest = np.rint(orders).astype(np.intp)
    starts = np.searchsorted(nearest, np.arange(nearest[-1] + 1))
    heights = np.maximum.reduceat(spectra.envelopes * masked, starts, axis=1)
    lines = np.maximum((np.abs(orders - nearest) - WANDER * orders) * spectra.turns, 1)
    leakage = heights[:, nearest] * (LEAKAGE / lines**2).astype(np.float32)
    return spectra.envelopes / np.maximum(leakage, 1), masked
