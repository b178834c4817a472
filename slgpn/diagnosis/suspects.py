"""Which labels to doubt, and which classes cannot be told apart."""

from collections.abc import Iterator

import numpy as np

from slgpn.diagnosis.impacts import ImpactLimit
from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.spread import pairwise
from slgpn.signals.arrays import Doubles, Floats, Indices

MAX_RIVALS = 384
"""Samples are compared with this many modes at most, the best supported ones."""
RIVAL_SIZE, RIVAL_SHARE = 4, 0.7
"""A mode under this size, and under this share of its class's largest, may be strays itself."""
METRIC_GAP = 0.003
FIT_LIMIT = 5.0
"""A sample fits a mode up to this multiple of the squared distance that is expected."""
CLOSE_FIT_LIMIT = 2.5
"""Within this, only the main modes of its own class can speak for it. Not so for a sample of
under four windows, in which another bearing with the same fault can fit a wrong class as well."""
LONE_FIT_LIMIT, LONE_NOISE = 1.3, 0.25
"""A class's only sample must fit this closely, and hold four windows. In fewer, a moderate fault
looks like a healthy machine, and doubting the sample would switch its class off."""
QUORUM = 7
SUPPORT_POWER, MAX_FAVOUR = 0.4, 2.5
"""A mode counts as nearer by this power of its support against the other's, up to that factor."""
EVIDENCE_POWER = 0.12
"""And by this power of the odds of the sample's evidence."""
MARGIN, WIDE_MARGIN = 1.15, 1.8
"""How much nearer another class must be. Wide, if it is at another speed or has no more support
than a lone sample."""
MAIN_SHARE = 0.2
CHANCE_FACTOR, USELESS_SHARE = 1.3, 0.05
"""Two modes are the same to a query up to this multiple of their own noise, plus this share of
the query's."""


def misfits(layout: Layout) -> Iterator[tuple[int, int, int]]:
    """Each sample that fits another class better: its class, its position there, and that class.

    Where samples alike stand under two labels, the better supported label wins. One that is like
    nothing else is no misfit: it may be the only one at its speed.
    """
    if len(layout.summaries) < 2:
        return
    modes = layout.modes
    native = float(np.median(modes.native))
    metric, whitening, exact, _ = layout.unlabelled_view(native, METRIC_GAP)
    centres = exact.astype(np.float32)
    window = layout.noise_variance(metric, native) / (native + modes.noise)
    # A centre of few samples is itself noisy, and so farther from everything.
    steady = native + layout.drift_variance(metric, 0.0).mean() / window.mean()
    blur = 1 + modes.noise / steady
    standing = _support(layout) ** SUPPORT_POWER
    agreement = modes.agreement.T**EVIDENCE_POWER
    largest = modes.size[layout.largest][layout.owner]
    main = modes.size >= np.minimum(RIVAL_SIZE, RIVAL_SHARE * largest)
    rivals = np.flatnonzero(main)
    rivals = rivals[np.argsort(-standing[rivals], kind="stable")[:MAX_RIVALS]]
    nearness = (1 / (agreement * standing * blur))[:, rivals].astype(np.float32)
    rival_centres = centres[rivals]

    for number, summary in enumerate(layout.summaries):
        points, own = summary.points, np.flatnonzero(layout.owner == number)
        rows, home = np.arange(len(summary.samples)), own[summary.mode_of]
        whitened = points.vectors @ whitening
        distances = pairwise(whitened, rival_centres)
        distances[:, layout.owner[rivals] == number] = np.inf
        best = (distances * nearness[points.located]).argmin(axis=1)
        rival, theirs = rivals[best], distances[rows, best]
        outside = np.maximum(
            modes.slowest[rival] - points.speed, points.speed - modes.fastest[rival]
        )
        gaps = np.fmax(outside, 0)
        expected = (points.noise + modes.noise[rival]) * window[rival] + layout.drift_variance(
            metric, gaps, rival
        )

        # A sample's own mode is judged as it would be without it.
        ours = pairwise(whitened, centres[own]) / (blur * agreement[points.located])[:, own]
        rest = np.maximum(1 - modes.noise[home] / points.noise, 1e-6)
        ours[rows, summary.mode_of] *= blur[home] / (rest**2 + rest * modes.noise[home] / steady)
        alone = modes.size[home] == 1
        ours[alone, summary.mode_of[alone]] = np.inf
        # Two strays from one hour are alike, and must not vouch for each other.
        fitting = (theirs <= CLOSE_FIT_LIMIT * expected) & (gaps <= METRIC_GAP)
        fitting &= points.noise <= LONE_NOISE
        ours[np.ix_(fitting, ~main[own])] = np.inf
        ours *= np.clip(standing[rival, None] / standing[own], 1 / MAX_FAVOUR, MAX_FAVOUR)

        ours *= _knocking(layout, own, points.kurtosis[:, None], points.noise[:, None])
        theirs = theirs * _knocking(layout, rival, points.kurtosis, points.noise)

        outranked = ~alone | (standing[rival] > standing[home])
        margin = np.where(outranked & (gaps <= METRIC_GAP), MARGIN, WIDE_MARGIN)
        better = margin * theirs / (blur[rival] * agreement[points.located, rival]) < ours.min(
            axis=1
        )
        if len(rows) == 1:
            # With no classmate to compare with, only better support at its own speed counts.
            better &= (margin == MARGIN) & (points.noise <= LONE_NOISE)
            better &= theirs <= LONE_FIT_LIMIT * expected
        for row in np.flatnonzero(better & (theirs <= FIT_LIMIT * expected)):
            yield number, int(row), int(layout.owner[rival[row]])


def _knocking(layout: Layout, modes: Indices, kurtosis: Floats, noise: Doubles) -> Doubles:
    """How much farther from healthy `modes` a sample counts, for impacts that most members lack."""
    usual, both = layout.modes.median_kurtosis[modes], noise + layout.modes.noise[modes]
    return 1 + ImpactLimit(usual, layout.healthy[modes], both, 0.0).squared_excess(kurtosis)


def _support(layout: Layout) -> Doubles:
    """Each mode's size, up to a quorum, times its size against the largest of its class.

    So neither a large class nor its few strays outvote a small one.
    """
    size = layout.modes.size
    return np.asarray(np.minimum(size, QUORUM) * size / size[layout.largest][layout.owner])


def confusable(layout: Layout) -> list[tuple[int, int]]:
    """The pairs of classes with main modes that lie no farther apart than chance puts them."""
    modes = layout.modes
    native = float(np.median(modes.native))
    metric, _, centres, _ = layout.view(native, METRIC_GAP)
    window = layout.noise_variance(metric, native) / (native + modes.noise)
    chance = (CHANCE_FACTOR * modes.noise + USELESS_SHARE * native) * window
    chance += layout.drift_variance(metric, 0.0) / 2
    main = np.union1d(np.flatnonzero(layout.share >= MAIN_SHARE), layout.largest)
    close = pairwise(centres[main], centres[main]) <= chance[main, None] + chance[main]
    owner = layout.owner[main]
    first, second = np.nonzero(close & (owner[:, None] < owner))
    return sorted(set(zip(owner[first].tolist(), owner[second].tolist(), strict=True)))
