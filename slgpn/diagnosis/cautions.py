"""What a catalog warns of, where no single label can be blamed."""

from collections.abc import Iterator

import numpy as np

from slgpn.diagnosis.layout import Layout, View
from slgpn.diagnosis.spread import HALF_DRIFT_GAP, pairwise
from slgpn.diagnosis.suspects import MAX_STRAYS, METRIC_GAP
from slgpn.signals.arrays import Doubles

MAIN_SHARE = 0.2
CHANCE_FACTOR, USELESS_SHARE = 1.3, 0.05
"""Two modes are the same to a query up to this multiple of their own noise, plus this share of
the query's."""
MAJORITY, ODD_LIMIT = 2 / 3, 8.0
"""A mode is odd if one that holds this share of its class lies beyond that multiple of the squared
distance that is expected."""


def confusable(layout: Layout) -> list[tuple[int, int]]:
    """The pairs of classes with main modes that lie no farther apart than chance puts them."""
    modes = layout.modes
    (metric, _, centres, _), native, window = _seen_by_a_sample(layout)
    chance = (CHANCE_FACTOR * modes.noise + USELESS_SHARE * native) * window
    chance += layout.drift_variance(metric, 0.0) / 2
    main = np.union1d(np.flatnonzero(layout.share >= MAIN_SHARE), layout.largest)
    close = pairwise(centres[main], centres[main]) <= chance[main, None] + chance[main]
    owner = layout.owner[main]
    first, second = np.nonzero(close & (owner[:, None] < owner))
    return sorted(set(zip(owner[first].tolist(), owner[second].tolist(), strict=True)))


def odd_healthy(layout: Layout) -> Iterator[tuple[int, int]]:
    """Each healthy sample that is unlike most of its class at that speed: the class and position.

    It may be another sound bearing, so it stays. If it is a fault, it hides that fault.
    """
    modes, largest = layout.modes, layout.largest[layout.owner]
    gaps = modes.gaps(modes.slowest[largest], modes.fastest[largest])
    odd = layout.healthy & (layout.share[largest] >= MAJORITY) & ~(gaps > HALF_DRIFT_GAP)
    (metric, _, centres, _), _, window = _seen_by_a_sample(layout)
    expected = (modes.noise + modes.noise[largest]) * window
    expected += layout.drift_variance(metric, np.fmax(gaps, 0))
    odd &= np.sum((centres - centres[largest]) ** 2, axis=1) > ODD_LIMIT * expected
    odd &= np.bincount(layout.owner, odd * modes.size)[layout.owner] <= MAX_STRAYS
    for number in np.unique(layout.owner[odd]):
        for row in np.flatnonzero(odd[layout.starts[number] + layout.summaries[number].mode_of]):
            yield int(number), int(row)


def _seen_by_a_sample(layout: Layout) -> tuple[View, float, Doubles]:
    """The view of a query as long as the samples, its noise, and each mode's for one window."""
    native = float(np.median(layout.modes.native))
    view = layout.view(native, METRIC_GAP)
    return view, native, layout.noise_variance(view.metric, native) / (native + layout.modes.noise)
