"""Sample rates from what files state: a rate, a rounded time step, or a time for each sample."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from slgpn.errors import InvalidInput, UnreadableFile
from slgpn.signals.arrays import Doubles
from slgpn.signals.files.names import SECONDS, quote, rate_rank, unit_key

# Two rates this close are one rate written with fewer digits.
AGREEMENT = 1e-3
# A rate that the file pins down less well than this has to be stated.
MAX_DOUBT = 5e-3
# Below this, time with no unit is more likely in milliseconds, and a bare `rate` is the shaft's.
MIN_PLAUSIBLE_HZ = 99.0
MAX_JITTER = 0.05
# The rates that converters run at: 25,600, 48,000, 44,100, 65,536 and their kin.
_USUAL_HZ = np.unique(
    np.outer(np.outer([1, 3, 5, 25, 441], 2.0 ** np.arange(21)), 10.0 ** np.arange(7))
)


@dataclass(frozen=True)
class Rate:
    hz: float
    doubt: float = 0.0
    """The share by which rounding in the file may have moved it."""
    unit_known: bool = True
    """False if `hz` takes times with no unit for seconds."""

    def admits(self, hz: float, slack: float = AGREEMENT) -> bool:
        scales = (1.0,) if self.unit_known else (1.0, 1e3, 1e6, 1e9)
        return any(
            math.isclose(self.hz * scale, hz, rel_tol=self.doubt + slack) for scale in scales
        )

    @property
    def certain(self) -> bool:
        return self.doubt <= MAX_DOUBT and (self.unit_known or self.hz >= MIN_PLAUSIBLE_HZ)


@dataclass(frozen=True)
class Claim:
    """A note, column or variable whose name says that it gives the rate."""

    name: str
    load: Callable[[], Rate | None]
    nearness: int = 0

    @property
    def rank(self) -> tuple[int, int]:
        return self.nearness, rate_rank(self.name)


def believed(claims: Iterable[Claim]) -> Rate | None:
    """The rate of the nearest and most plainly named `claims`, which must agree."""
    ranked = sorted(claims, key=lambda claim: claim.rank, reverse=True)
    for (_, plainness), equals in groupby(ranked, lambda claim: claim.rank):
        rates = [(claim.name, rate) for claim in equals if (rate := claim.load())]
        if not plainness:
            rates = [(n, r) for n, r in rates if r.hz >= MIN_PLAUSIBLE_HZ or not r.unit_known]
        for (name, rate), (other_name, other) in pairwise(rates):
            if not other.admits(rate.hz, AGREEMENT + rate.doubt):
                raise UnreadableFile(
                    f"The file states two rates: {rate.hz:g} Hz as {quote(name)} and "
                    f"{other.hz:g} Hz as {quote(other_name)}. Keep only the channel's own."
                )
        if rates:
            return min((rate for _, rate in rates), key=lambda rate: rate.doubt)
    return None


def settle(stated: Rate | None, requested: float | None, field: str) -> float | None:
    """The one rate that the file and the request give, if any. They must not disagree."""
    if stated is None:
        return requested
    if requested is None:
        if not stated.certain:
            raise InvalidInput(
                "The file gives no sure rate: its times are too coarse or lack a unit, or its rate "
                f"is written like 25,600. Set {field}.",
                field=field,
            )
        return stated.hz
    if not stated.admits(requested):
        raise InvalidInput(
            f"{field} is {requested:g} Hz, but the file says {stated.hz:g} Hz. Leave it out, or "
            "correct whichever is wrong.",
            field=field,
        )
    exact = stated.doubt == 0 and math.isclose(stated.hz, requested, rel_tol=AGREEMENT)
    return stated.hz if exact else requested


def reconcile(header: Rate | None, axis: Rate | None) -> Rate | None:
    """The better of two rates in one file."""
    if header is None or axis is None:
        return header or axis
    if not axis.admits(header.hz, AGREEMENT + header.doubt):
        raise UnreadableFile(
            f"The file states {header.hz:g} Hz, but its times give {axis.hz:g} Hz. Export it again."
        )
    return axis if axis.certain and axis.doubt < header.doubt else header


def from_step(step: float, doubt: float = 1e-6, *, unit_known: bool = True) -> Rate | None:
    """The rate of a time step in seconds: 0.000977, give or take its last digit, is 1,024 Hz."""
    if not 1e-12 < step < 1e12:
        return None
    hz = 1 / step
    usual = float(_USUAL_HZ[np.abs(_USUAL_HZ - hz).argmin()])
    if math.isclose(usual, hz, rel_tol=1e-9):
        return Rate(usual, doubt if doubt > MAX_DOUBT else 0.0, unit_known)
    if math.isclose(usual, hz, rel_tol=doubt):
        hz = usual
    elif math.isclose(round(hz), hz, rel_tol=min(doubt, 2e-5)):
        hz = float(round(hz))
    return Rate(hz, doubt, unit_known)


def from_printed_step(text: str, scale: float = 1.0) -> Rate | None:
    """As `from_step`, with the doubt that the printed digits leave."""
    step = Decimal(text.replace(",", "."))
    digits = int("".join(map(str, step.as_tuple().digits[:15])))
    # One digit, as in 0.001, was chosen rather than rounded.
    return from_step(float(step) * scale, max(0.5 / digits, 1e-9) if digits >= 10 else 1e-9)


def from_times(times: NDArray[np.generic], unit: str | None) -> Rate | None:
    """The rate of a time axis, which must be even. None for a mere count or a constant."""
    scale = SECONDS.get(unit_key(unit or ""))
    if len(times) < 2:
        return None
    if times.dtype.kind in "mM":
        times, scale = np.subtract(times, times[0]) / np.timedelta64(1, "ns"), 1e-9
    elif times.dtype.kind in "iu":  # Nanoseconds since 1970 do not fit a float.
        times = times.astype(np.int64) - times[:1].astype(np.int64)
    axis = times.astype(np.float64, copy=False)
    if not np.isfinite(axis).all():
        raise UnreadableFile(f"Sample {np.isfinite(axis).argmin() + 1:,} has no time. Mend it.")
    if (axis == axis[0]).all():
        return None
    span = float(axis[-1] - axis[0])
    step = span / (len(axis) - 1)
    rounding = _check_steps(axis, step)
    drift = np.linspace(axis[0], axis[-1], len(axis))
    drift -= axis
    deviation = float(np.abs(drift, out=drift).max())
    if deviation > rounding + step / 2:
        raise _uneven(int(drift.argmax()))
    if scale is None and step == 1:
        return None
    doubt = max(2 * deviation / span, 1e-9)
    return from_step(step * (scale or 1.0), doubt, unit_known=scale is not None)


def _check_steps(axis: Doubles, mean_step: float) -> float:
    """Refuse gaps and jitter that the rounding of `axis` cannot explain. Returns that rounding."""
    steps = np.diff(axis)
    if steps.min() < 0:
        raise UnreadableFile(
            f"The time runs backwards after sample {(steps < 0).argmax() + 1:,}. Export one "
            "continuous recording, in order."
        )
    typical, rounding = float(np.median(steps[:100_000])), _last_digit(axis[-32:])
    largest = float(np.abs(axis[[0, -1]]).max())
    if math.isclose(typical, rounding, rel_tol=0.01):
        # Steps of exactly one digit are not rounded, so a rare double step is a lost sample.
        rare = np.count_nonzero(np.abs(steps - typical) > typical / 2) <= max(len(steps) / 50, 1)
        rounding = 0.0 if rare else rounding
    # Times from zero were often kept as float32; dates cannot have been.
    rounding += largest * (2.0**-22 if largest < 1e3 else 2.0**-51)
    allowed = rounding * 1.01 + MAX_JITTER * (typical or mean_step)
    odd = (steps > typical + allowed) | (steps < typical - allowed)
    if odd.any():
        first = int(odd.argmax())
        if odd.sum() <= max(len(steps) / 10, 1) and steps[first] > 1.5 * typical:
            raise UnreadableFile(
                f"There is a gap in time after sample {first + 1:,}. Export a stretch with no "
                "samples missing."
            )
        raise _uneven(first)
    return rounding


def _last_digit(values: Doubles) -> float:
    """The value of the last decimal place that `values` use."""
    if (values == values.round()).all():
        return float(np.gcd.reduce(values.astype(np.int64)))
    for places in range(1, 10):
        scaled = values * 10.0**places
        if np.abs(scaled - scaled.round()).max() <= 1e-6 + np.abs(scaled).max() * 2.0**-51:
            return 10.0**-places
    return 0.0


def _uneven(index: int) -> UnreadableFile:
    return UnreadableFile(
        f"The time steps are uneven near sample {index + 1:,}. Export the recording at a fixed "
        "sample rate."
    )
