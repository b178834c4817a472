"""A sensor that dies during a recording, and leaves only the converter's own noise."""

import numpy as np

from slgpn.signals.arrays import Floats, Mask
from slgpn.signals.quality.flaw import Flaw, flaw
from slgpn.signals.quality.values import MAX_STUCK

BLOCK_POINTS, MIN_BLOCKS = 32, 8
# In standard deviations: the sum of three differences near the end, below which it is looked at.
SCREEN = 0.3
# Ratios of the blocks' ranges: the whole signal to a quiet one, and the live part to a dead one.
QUIET, DEAD = 10, 50
# The live part to its edge. An impact rings down and a shaft slows down, but a sensor just stops.
MAX_FADE = 3


def screen(series: Floats) -> Mask:
    """Which of the standardised `series`, of shape (length, ...), end in near silence."""
    if len(series) < BLOCK_POINTS:
        return np.zeros(series.shape[1:], bool)
    moved = abs(series[-1] - series[-12]) + abs(series[-5] - series[-20])
    tripped: Mask = moved + abs(series[-9] - series[-32]) < SCREEN
    return tripped


def check(standardised: Floats) -> list[Flaw]:
    """Compare the longest quiet stretch with all the rest, which rare impacts leave as quiet."""
    blocks = len(standardised) // BLOCK_POINTS
    if blocks < 2 * MIN_BLOCKS:
        return []
    ranges = np.ptp(standardised[: blocks * BLOCK_POINTS].reshape(blocks, -1), axis=1)
    quiet = ranges < _rms(ranges) / QUIET
    if not quiet.any():
        return []
    runs = np.flatnonzero(np.diff(quiet, prepend=False, append=False)).reshape(-1, 2)
    start, end = runs[np.diff(runs).argmax()]
    # Less than one step of the converter cannot be seen, so it does not count as quieter.
    floor = max(np.median(ranges[start:end]), ranges[ranges > 0].min())
    live = np.delete(ranges, slice(start, end))
    edge = ranges[max(start - 2, 0) : start] if start else ranges[end : end + 2]
    long = min(end - start, len(live)) >= MIN_BLOCKS and end - start >= MAX_STUCK * blocks
    sudden = QUIET * floor <= np.median(live) <= MAX_FADE * edge.max()
    if not (long and sudden and _rms(live) >= DEAD * floor):
        return []
    return [
        flaw(
            "stuck",
            f"The signal is all but silent for {(end - start) / blocks:.0%} of its length, from "
            f"about sample {start * BLOCK_POINTS + 1:,}. Check the sensor, its cable and its "
            "power. If the shaft stood still, send its tach or angle too.",
        )
    ]


def _rms(ranges: Floats) -> float:
    return float(np.sqrt(np.square(ranges).mean()))
