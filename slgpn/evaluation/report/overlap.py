"""Recordings that share samples, as windows exported with a stride do."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slgpn.signals.arrays import Floats

HEAD_POINTS = 32
"""The shortest overlap that is found. A power of two."""
_MULTIPLIER = np.uint32(0x9E3779B1)
_TABLE_BITS = 22


def disjoint(signals: Sequence[Floats]) -> list[int]:
    """The positions of the signals that are kept: each that overlaps no earlier kept one.

    Of two stretches of one recording that overlap, one begins inside the other. So it is enough
    to look for every signal's first points in all of them, which takes linear time.
    """
    heads: dict[int, list[int]] = defaultdict(list)
    for position, signal in enumerate(signals):
        heads[int(_hashes(signal[:HEAD_POINTS])[0])].append(position)
    shift = 32 - _TABLE_BITS
    may_be_head = np.zeros(2**_TABLE_BITS, bool)
    may_be_head[[head >> shift for head in heads]] = True
    rivals: list[set[int]] = [set() for _ in signals]
    for position, signal in enumerate(signals):
        hashes = _hashes(signal)
        starts = np.flatnonzero(may_be_head[hashes >> shift])
        found, first = np.unique(hashes[starts], return_index=True)
        for head, start in zip(found.tolist(), starts[first].tolist(), strict=True):
            for other in heads.get(head, ()):
                shared = min(len(signal) - start, len(signals[other]))
                if np.array_equal(signal[start : start + shared], signals[other][:shared]):
                    rivals[max(position, other)].add(min(position, other))
    kept: set[int] = set()
    for position, earlier in enumerate(rivals):
        if kept.isdisjoint(earlier):
            kept.add(position)
    return sorted(kept)


def _hashes(signal: Floats) -> NDArray[np.uint32]:
    """One for each run of HEAD_POINTS samples."""
    bits = np.ascontiguousarray(signal).view(np.uint32)
    hashes: NDArray[Any] = bits ^ (bits >> 15)
    run = 1
    while run < HEAD_POINTS:
        hashes = (hashes[:-run] ^ (hashes[:-run] >> 13)) * _MULTIPLIER + hashes[run:]
        run *= 2
    return hashes
