"""Which labels to doubt."""

from collections.abc import Iterator

import numpy as np

from slgpn.diagnosis.impacts import ImpactLimit
from slgpn.diagnosis.kinship import kin_sizes
from slgpn.diagnosis.layout import Layout
from slgpn.diagnosis.spread import pairwise
from slgpn.signals.arrays import Doubles, Floats, Indices

MAX_RIVALS = 384
"""Samples are compared with this many modes at most, the best supported ones."""
RIVAL_SIZE, RIVAL_SHARE = 4, 0.7
"""A mode under this size, and under this share of its class's largest, may be strays itself."""
METRIC_GAP = 0.0055
SAME_SPEED, SCATTERS = 0.02, 2.0
"""Speeds count as the same up to this gap, or this multiple of their scatter within a class."""
FIT_LIMIT = 5.0
"""A sample fits a mode up to this multiple of the squared distance that is expected."""
CLOSE_FIT_LIMIT = 2.5
"""Within this, only the main modes of its own class can speak for it. Not so for a sample of
under four windows, in which another bearing with the same fault can fit a wrong class as well."""
LONE_FIT_LIMIT, LONE_NOISE = 1.3, 0.25
"""A class's only sample must fit this closely, and hold four windows. In fewer, a moderate fault
looks like a healthy machine, and doubting the sample would switch its class off."""
LEANING_LEAD = 0.9
"""A rival that owes its support to its kin may be one sample, which is near only for being at the
same speed. It must fit closely, and the sample must have under this share of its support."""
QUORUM = 7
SUPPORT_POWER, MAX_FAVOUR = 0.4, 2.5
"""A mode counts as nearer by this power of its support against the other's, up to that factor."""
EVIDENCE_POWER = 0.12
"""And by this power of the odds of the sample's evidence."""
MARGIN, WIDE_MARGIN = 1.15, 1.8
"""How much nearer another class must be. Wide, if it is at another speed or has no more support
than a lone sample."""
MAX_STRAYS = 3
"""More healthy samples than this that knock, or sound odd, are a machine of their own."""
USUAL_QUANTILE = 0.6
"""A healthy class's usual kurtosis. Above the median, so that only a minority can be doubted."""


def misfits(layout: Layout) -> Iterator[tuple[int, int, int]]:
    """Each sample that fits another class better: its class, its position there, and that class.

    Where samples alike stand under two labels, the better supported label wins. One that is like
    nothing else is no misfit: it may be the only one at its speed.
    """
    if len(layout.summaries) < 2:
        return
    modes = layout.modes
    native = float(np.median(modes.native))
    scatter = SCATTERS * np.median([_speed_scatter(each.points.speed) for each in layout.summaries])
    view = layout.unlabelled_view(native, max(scatter, METRIC_GAP))
    metric, centres = view.metric, view.centres.astype(np.float32)
    window = layout.noise_variance(metric, native) / (native + modes.noise)
    # A centre of few samples is itself noisy, and so farther from everything.
    steady = native + layout.drift_variance(metric, 0.0).mean() / window.mean()
    blur = 1 + modes.noise / steady
    sizes = kin_sizes(layout, view, window)
    support = _support(layout, sizes)
    standing = support**SUPPORT_POWER
    agreement = modes.agreement.T**EVIDENCE_POWER
    least = np.minimum(RIVAL_SIZE, RIVAL_SHARE * _largest(layout, sizes))
    main, leaning = sizes >= least, modes.size < least
    rivals = np.flatnonzero(main)
    rivals = rivals[np.argsort(-standing[rivals], kind="stable")[:MAX_RIVALS]]
    nearness = (1 / (agreement * standing * blur))[:, rivals].astype(np.float32)
    rival_centres = centres[rivals]

    for number, summary in enumerate(layout.summaries):
        points, own = summary.points, np.flatnonzero(layout.owner == number)
        rows, home = np.arange(len(summary.samples)), own[summary.mode_of]
        whitened = points.vectors @ view.whitening
        distances = pairwise(whitened, rival_centres)
        distances[:, layout.owner[rivals] == number] = np.inf
        best = (distances * nearness[points.located]).argmin(axis=1)
        rival, theirs = rivals[best], distances[rows, best]
        gaps = np.fmax(modes.gaps(points.speed, points.speed, rival), 0)
        level = gaps <= max(scatter, SAME_SPEED)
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
        close = theirs <= CLOSE_FIT_LIMIT * expected
        fitting = close & level & (points.noise <= LONE_NOISE)
        ours[np.ix_(fitting, ~main[own])] = np.inf
        ours *= np.clip(standing[rival, None] / standing[own], 1 / MAX_FAVOUR, MAX_FAVOUR)

        ours *= _knocking(layout, own, points.kurtosis[:, None], points.noise[:, None])
        theirs = theirs * _knocking(layout, rival, points.kurtosis, points.noise)

        outranked = ~alone | (standing[rival] > standing[home])
        margin = np.where(outranked & level, MARGIN, WIDE_MARGIN)
        better = margin * theirs / (blur[rival] * agreement[points.located, rival]) < ours.min(
            axis=1
        )
        better &= ~leaning[rival] | (close & (support[home] < LEANING_LEAD * support[rival]))
        if len(rows) == 1:
            # With no classmate to compare with, only better support at its own speed counts.
            better &= (margin == MARGIN) & (points.noise <= LONE_NOISE)
            better &= theirs <= LONE_FIT_LIMIT * expected
        for row in np.flatnonzero(better & (theirs <= FIT_LIMIT * expected)):
            yield number, int(row), int(layout.owner[rival[row]])


def knockers(layout: Layout) -> Iterator[tuple[int, int]]:
    """Each sample of a healthy mode that knocks far more than its class: the class and position.

    Many faults show no pattern in the envelope, and none does without the bearing's orders.
    """
    for number in np.flatnonzero(layout.healthy[layout.starts]).tolist():
        summary = layout.summaries[number]
        modes, kurtosis = summary.modes, summary.points.kurtosis
        usual = np.quantile(kurtosis, USUAL_QUANTILE, method="higher")
        calm = modes.median_kurtosis <= usual
        gaps = modes.gaps(modes.slowest[calm, None], modes.fastest[calm, None])
        gaps = np.fmax(np.fmin.reduce(gaps, initial=np.nan), 0)
        limit = ImpactLimit(np.full(len(calm), usual), ~calm, modes.noise + modes.native, gaps)
        loud = limit.squared_excess(modes.median_kurtosis) > 1
        if modes.size[loud].sum() <= MAX_STRAYS:
            yield from ((number, row) for row in np.flatnonzero(loud[summary.mode_of]).tolist())


def _knocking(layout: Layout, modes: Indices, kurtosis: Floats, noise: Doubles) -> Doubles:
    """How much farther from healthy `modes` a sample counts, for impacts that most members lack."""
    usual, both = layout.modes.median_kurtosis[modes], noise + layout.modes.noise[modes]
    return 1 + ImpactLimit(usual, layout.healthy[modes], both, 0.0).squared_excess(kurtosis)


def _speed_scatter(speeds: Doubles) -> float:
    stated = speeds[~np.isnan(speeds)]
    return float(stated.std()) if len(stated) else 0.0


def _largest(layout: Layout, sizes: Doubles) -> Doubles:
    return np.maximum.reduceat(sizes, layout.starts)[layout.owner]


def _support(layout: Layout, sizes: Doubles) -> Doubles:
    """Each mode's size, up to a quorum, times its size against the largest of its class.

    So neither a large class nor its few strays outvote a small one.
    """
    return np.asarray(np.minimum(sizes, QUORUM) * sizes / _largest(layout, sizes))
