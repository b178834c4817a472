"""A sensor that dies during a recording, and leaves only the converter's own noise."""

import numpy as np

from slgpn.signals.arrays import Floats, Mask
from slgpn.signals.quality.flaw import Flaw, flaw
from slgpn.signals.quality.series import energy
from slgpn.signals.quality.values import MAX_STUCK

BLOCK_POINTS, MIN_BLOCKS = 32, 8
# The energy in the last block's steps, at unit variance, below which a signal is looked at.
SCREEN = 0.1
# Ratios of the blocks' ranges: the loudest to a quiet one, and the live part to a dead one.
QUIET, DEAD = 30, 50
# The live part to its edge. An impact rings down and a shaft slows down, but a sensor just stops.
MAX_FADE = 3


def screen(series: Floats) -> Mask:
    """Which of the standardised `series`, of shape (length, ...), end in near silence."""
    tail = series[-BLOCK_POINTS:]
    tripped: Mask = energy(tail[1:] - tail[:-1]) < SCREEN
    return tripped


def check(standardised: Floats) -> list[Flaw]:
    """Compare the longest quiet stretch with all the rest, which rare impacts leave as quiet."""
    blocks = len(standardised) // BLOCK_POINTS
    if blocks < 2 * MIN_BLOCKS:
        return []
    ranges = np.ptp(standardised[: blocks * BLOCK_POINTS].reshape(blocks, -1), axis=1)
    quiet = ranges < np.sort(ranges)[-max(MIN_BLOCKS, blocks // 25)] / QUIET
    if not quiet.any():
        return []
    runs = np.flatnonzero(np.diff(quiet, prepend=False, append=False)).reshape(-1, 2)
    start, end = runs[np.diff(runs).argmax()]
    # Less than one step of the converter cannot be seen, so it does not count as quieter.
    floor = max(np.median(ranges[start:end]), ranges[ranges > 0].min())
    live = np.median(np.delete(ranges, slice(start, end)))
    edge = ranges[max(start - 2, 0) : start] if start else ranges[end : end + 2]
    long = end - start >= max(MIN_BLOCKS, MAX_STUCK * blocks)
    if not (long and live >= DEAD * floor and live <= MAX_FADE * edge.max()):
        return []
    return [
        flaw(
            "stuck",
            f"The signal is all but silent for {(end - start) / blocks:.0%} of its length, from "
            f"about sample {start * BLOCK_POINTS + 1:,}. Check the sensor, its cable and its "
            "power. If the shaft stood still, send its tach or angle too.",
        )
    ]
