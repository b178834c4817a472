"""Levels and a few cheap screens for a whole stack; the checks run only on rows that trip one."""

import math
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

import numpy as np

from slgpn.signals.arrays import Floats
from slgpn.signals.finding import Finding
from slgpn.signals.quality import bandwidth, settling, silence, values
from slgpn.signals.quality.flaw import Flaw, flaw
from slgpn.signals.quality.series import count, energy, extremes, total

# A recording may lack this share of the catalog's rate, as 48 kHz does against 51.2 kHz.
RATE_TOLERANCE = 0.07


@dataclass(frozen=True)
class Inspection:
    """One entry a signal. A signal with a `fault` cannot be diagnosed, enrolled or trained on."""

    standardised: Floats
    """Zero mean and unit variance, of shape (n, length)."""
    levels: list[list[float | None]]
    """RMS, peak, crest factor and kurtosis, about the mean. None where there is no such value."""
    faults: list[Finding | None]
    findings: list[tuple[Finding, ...]]
    """All that was found, the fault included."""


def inspect(
    signals: Floats,
    rate: float,
    *,
    target_rate: float,
    min_points: int,
    traced: Container[int] = (),
) -> Inspection:
    """Check `signals` of shape (n, length) for a model that needs `min_points` at `target_rate`.

    The rows in `traced` come with a tach or angle trace, and may fall silent at standstill.
    """
    rows, length = signals.shape
    shared = _check_extent(length, rate, target_rate, min_points)
    faults = [shared and shared.finding] * rows
    findings: list[tuple[Finding, ...]] = [(shared.finding,) if shared else ()] * rows
    if not signals.size:
        return Inspection(signals, [[None] * 4 for _ in range(rows)], faults, findings)
    series = signals[0] if rows == 1 else signals.T
    band = min(target_rate / rate, 1.0)
    with np.errstate(all="ignore"):
        low, high = extremes(series)
        scaled, levels = _standardise(series, high, low)
        rms, _, _, kurtosis = levels
        columns = (
            *levels,
            kurtosis != kurtosis,
            (kurtosis > values.WILD_KURTOSIS) | (rms < values.SMALLEST_NORMAL),
            count(series[2:] == series[:-2]) >= values.MIN_REPEATS,
            count((series == high) | (series == low)) >= values.MIN_AT_RAILS,
            silence.screen(scaled),
            settling.screen(scaled),
            bandwidth.screen(scaled, band),
        )
        standardised = scaled[None] if rows == 1 else scaled.T
        table = [list(map(float, columns))] if rows == 1 else np.array(columns).T.tolist()
        results: list[list[Any]] = [entry[:4] for entry in table]
        for row, entry in enumerate(table):
            if not any(entry[4:]):
                continue
            dead, wild, repeating, at_rails, silent, drifting, dull = entry[4:]
            flaws = [shared] if shared else []
            if dead:
                flaws.append(values.check_dead(signals[row]))
                level = 0.0 if flaws[-1].finding.code == "flat_line" else None
                standardised[row], results[row] = 0, [level, level, None, None]
            elif not shared:
                flaws += values.check_byte_order(signals[row]) if wild else []
                if repeating or at_rails:
                    flaws += values.check_repeats(signals[row], entry[0], band)
                if (repeating or silent) and row not in traced:
                    flaws += silence.check(standardised[row])
                flaws += settling.check(standardised[row], rate) if drifting else []
                flaws += bandwidth.check(standardised[row], rate, band) if dull else []
            faults[row], findings[row] = _conclude(flaws)
    return Inspection(standardised, results, faults, findings)


def _conclude(flaws: list[Flaw]) -> tuple[Finding | None, tuple[Finding, ...]]:
    """The checks run from cause to symptom, so what follows the first fault would mislead."""
    first = next((index for index, each in enumerate(flaws) if each.fatal), None)
    if first is None:
        return None, tuple(each.finding for each in flaws)
    return flaws[first].finding, tuple(each.finding for each in flaws[: first + 1])


def _check_extent(length: int, rate: float, target_rate: float, min_points: int) -> Flaw | None:
    if rate < target_rate * (1 - RATE_TOLERANCE):
        return flaw(
            "low_bandwidth",
            f"The recording's {rate:g} Hz is below the catalog's {target_rate:g} Hz. Record at "
            "that rate, or enrol this sensor in a catalog of its own.",
        )
    if length * target_rate / rate < min_points:
        return flaw(
            "too_short",
            f"The recording has {length} points. Record at least {min_points / target_rate:.3g} s, "
            f"which is {math.ceil(min_points * rate / target_rate)} points at {rate:g} Hz.",
        )
    return None


def _standardise(series: Floats, high: Floats, low: Floats) -> tuple[Floats, tuple[Floats, ...]]:
    """For `series` of shape (length, ...). Also gives RMS, peak, crest factor and kurtosis."""
    length = len(series)
    # Less one of its own samples and over its range, a signal keeps its digits on any offset
    # and its fourth power fits float32 at any gain.
    origin, span = series[length // 2], high - low
    scaled = series - origin
    scaled /= span
    mean = total(scaled) / length
    scaled -= mean
    variance = energy(scaled) / length
    kurtosis = energy(scaled * scaled) / length / variance / variance
    spread = variance**0.5
    scaled /= spread
    peak = 0.5 + abs((high - origin) / span - mean - 0.5)
    return scaled, (spread * span, peak * span, peak / spread, kurtosis)
