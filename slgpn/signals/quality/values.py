"""Faults that show in the raw values: dead, swapped, stuck, clipped or coarse."""

import numpy as np

from slgpn.signals.arrays import Floats, Indices, Mask
from slgpn.signals.quality.flaw import Flaw, flaw

# The screens. Swapped bytes scatter the exponents, so that a few samples dwarf the rest.
WILD_KURTOSIS = 40.0
SMALLEST_NORMAL = 3e-38
MIN_RUN = 16
MIN_REPEATS = MIN_RUN - 2
MIN_AT_RAILS = 7

# Shares of the samples from which a flaw is a fault.
MAX_STUCK = 0.05
MAX_CLIPPED = 0.05
# A stretch of zeros on an offset is a step, and may outweigh the vibration however short it is.
MAX_STUCK_VARIANCE = 0.2
FEW_LEVELS, COARSE_LEVELS = 16, 48
SAMPLE_POINTS = 4096
CONTEXT_POINTS = 32
MAX_RUNS = 256
MAX_HELD_BAND = 0.55


def check_dead(signal: Floats) -> Flaw:
    """Why `signal` has no finite, non-zero spread."""
    if swapped := check_byte_order(signal):
        return swapped[0]
    finite = np.isfinite(signal)
    if not finite.all():
        return flaw(
            "not_finite",
            f"{len(signal) - np.count_nonzero(finite):,} of the samples are NaN or infinite, from "
            f"sample {finite.argmin() + 1:,}. Send a stretch with no values missing.",
        )
    if signal.min() < signal.max():
        return flaw("not_finite", "The samples span more than float32 holds. Check their scaling.")
    return flaw("flat_line", "The signal is flat. Check the sensor, its cable and its power.")


def check_byte_order(signal: Floats) -> list[Flaw]:
    """Real samples keep within a few octaves of each other; swapped ones cover all 255."""
    bits = signal[:: len(signal) // 256 + 1].view(np.uint32)
    bits = bits[bits << 8 != 0]
    if len(bits) < MIN_RUN:
        return []
    # The top seven bits of the exponent, as the bytes stand and as they would when swapped.
    own, other = np.sort(np.array([bits >> 24, bits]) & 0x7F)[:, [len(bits) // 8, -len(bits) // 8]]
    plausible = other[0] >= 44 and other[1] <= 84 and other[1] - other[0] <= 6
    if not plausible or (own[1] - own[0] < 24 and own[1] > 4):
        return []
    message = "The values look like float32 with its bytes reversed. Send them little-endian."
    return [flaw("byte_swapped", message)]


def check_repeats(signal: Floats, rms: float, band: float) -> list[Flaw]:
    """Judge a signal that repeats its values. The model needs the share `band` of its spectrum."""
    same = signal[1:] == signal[:-1]
    if stretches := _alternating(signal, same):
        # Real exports have such glitches, so a recording is not lost for one.
        found = [
            flaw(
                "alternating",
                f"For {stretches / len(signal):.1%} of its length the signal only alternates "
                "between two values. Check the recorder.",
                fatal=False,
            )
        ]
        if stretches > len(signal) / 2:
            return found
    else:
        found = []
    levels = np.unique(signal[:: len(signal) // SAMPLE_POINTS + 1])
    if len(levels) <= COARSE_LEVELS and len(signal) >= SAMPLE_POINTS:
        levels = np.unique(signal)  # Rare impacts may lie between the points looked at.
    stuck = _stuck(signal, same, rms, float(np.diff(levels).min()))
    if len(levels) <= FEW_LEVELS and not any(each.fatal for each in stuck):
        return [_coarse(len(levels))]
    found += stuck + _held(same, band)
    if not stuck or not stuck[0].fatal:
        found += _clipped(signal, levels)
    return [*found, _coarse(len(levels))] if len(levels) <= COARSE_LEVELS else found


def _runs(mask: Mask, span: int) -> tuple[Indices, Indices]:
    """The starts and ends of the long stretches where `mask` compares points `span` apart."""
    eroded, covered = mask, span + 1
    while covered < MIN_RUN:
        shift = min(covered - span, MIN_RUN - covered)
        eroded, covered = eroded[shift:] & eroded[:-shift], covered + shift
    if not eroded.any():
        return np.empty(0, np.intp), np.empty(0, np.intp)
    edges = np.flatnonzero(np.diff(eroded, prepend=False, append=False))
    return edges[::2], edges[1::2] + MIN_RUN - 1


def _alternating(signal: Floats, same: Mask) -> int:
    starts, ends = _runs((signal[2:] == signal[:-2]) & ~same[1:], 2)
    lengths = ends - starts
    return int(lengths[lengths >= 4 * MIN_RUN].sum())


def _stuck(signal: Floats, same: Mask, rms: float, step: float) -> list[Flaw]:
    """Constant stretches amid lively signal. At standstill, the neighbours are as quiet."""
    starts, ends = _runs(same, 1)
    if not len(starts):
        return []
    held = signal[starts]
    for rail in (signal.min(), signal.max()):
        if np.count_nonzero(held == rail) > 3 and rail != 0:  # Many stays at a rail are clipping.
            starts, ends, held = (each[held != rail] for each in (starts, ends, held))
    longest = np.argsort(starts - ends)[:MAX_RUNS]
    lively = max(2 * step, 1e-3 * rms)

    def is_stuck(start: int, end: int) -> bool:
        sides = signal[max(start - CONTEXT_POINTS, 0) : start], signal[end : end + CONTEXT_POINTS]
        activity = [np.abs(np.diff(side)).mean() for side in sides if len(side) > 1]
        return end - start > len(signal) / 2 or min(activity, default=0) > lively

    stuck = [index for index in longest if is_stuck(starts[index], ends[index])]
    if not stuck:
        return []
    # Where there are more stretches than were looked at, the rest are taken to be alike.
    shares = (ends - starts) / len(signal)
    weight = shares.sum() / shares[longest].sum()
    share = weight * shares[stuck].sum()
    variance = weight * shares[stuck] @ ((held[stuck] - signal.mean(dtype=np.float64)) / rms) ** 2
    how = "stuck at one value" if held[stuck].any() else "stuck at zero, as if filled in,"
    return [
        flaw(
            "stuck",
            f"The signal is {how} for {share:.1%} of its length, from sample "
            f"{starts[stuck].min() + 1:,}. Check the sensor and the transfer for dropouts.",
            fatal=share >= MAX_STUCK or variance >= MAX_STUCK_VARIANCE,
        )
    ]


def _held(same: Mask, band: float) -> list[Flaw]:
    """Upsampling by repeating each value: the signal never changes twice in a row."""
    changes = len(same) - np.count_nonzero(same)
    if not 0 < changes <= MAX_HELD_BAND * band * len(same) or not (same[1:] | same[:-1]).all():
        return []
    return [
        flaw(
            "low_bandwidth",
            f"Each value is repeated about {len(same) / changes:.0f} times, so the true sample "
            "rate is that much lower. Send the recording at the rate at which it was taken.",
        )
    ]


def _clipped(signal: Floats, levels: Floats) -> list[Flaw]:
    """Far more samples at an extreme than at the level next to it."""
    clipped = 0
    for rail, inward in ((signal.min(), 1), (signal.max(), -1)):
        count = np.count_nonzero(signal == rail)
        beside = levels[levels != rail][::inward][0]
        if count >= 4 and count > 3 * np.count_nonzero(signal == beside):
            clipped += int(count)
    if clipped < MIN_AT_RAILS - 1:
        return []
    return [
        flaw(
            "clipping",
            f"{100 * clipped / len(signal):.2g}% of the samples are cut off at the end of the "
            "range. Lower the gain, or use a less sensitive sensor.",
            fatal=clipped >= MAX_CLIPPED * len(signal),
        )
    ]


def _coarse(levels: int) -> Flaw:
    return flaw(
        "low_resolution",
        f"The signal has only {levels} quantisation levels. Raise the gain, or export more digits.",
        fatal=levels <= FEW_LEVELS,
    )
