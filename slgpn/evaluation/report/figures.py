"""The figures of one protocol, each with its counts and its spread."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from slgpn.diagnosis.answer import Condition
from slgpn.diagnosis.classes import label_key
from slgpn.evaluation import metrics
from slgpn.evaluation.metrics import CALIBRATION_BINS, Outcome, Share
from slgpn.evaluation.report.segments import grouped
from slgpn.signals.arrays import Indices

Z_95 = 1.96
RESAMPLES = 400
ALARMING: tuple[Condition, ...] = ("anomalous", "fault")


@dataclass(frozen=True)
class Figure:
    percent: float
    count: int | None
    """None where the figure is not a share."""
    total: int
    interval: tuple[float, float] | None
    """At 95%, if the queries were independent."""
    turns: tuple[float, float] | None = None
    """The lowest and the highest of several turns."""


Figures: TypeAlias = dict[str, Figure]
"""By name. One with nothing to count is absent."""


@dataclass(frozen=True)
class Bin:
    confidence: float
    """The mean of the queries in it, in percent."""
    right: Figure


def figure(share: Share) -> Figure:
    """With Wilson's interval, which stays wide for a few queries that were all right."""
    count, total = share.count, share.total
    centre = count + Z_95**2 / 2
    half = Z_95 * math.sqrt(count * (total - count) / total + Z_95**2 / 4)
    low, high = (100 * (centre + side * half) / (total + Z_95**2) for side in (-1, 1))
    return Figure(share.percent, count, total, (max(low, 0.0), min(high, 100.0)))


def from_shares(**shares: Share) -> Figures:
    return {name: figure(share) for name, share in shares.items() if share.total}


def of_enrolled(outcomes: Sequence[Outcome], healthy: Collection[str], seed: int) -> Figures:
    """For queries whose class was enrolled."""
    figures = _over_turns(
        outcomes,
        accuracy=metrics.answered_right,
        unanswered=metrics.caught,
        misled=metrics.misled,
        nearest_right=metrics.nearest_right,
        false_alarms=lambda some: _false_alarms(some, healthy),
        misses=lambda some: _misses(some, healthy),
    )
    if len({outcome.label for outcome in outcomes}) > 1:
        figures["macro_f1"] = _macro_f1(outcomes, seed)
    return figures


def of_left_out(outcomes: Sequence[Outcome], healthy: Collection[str]) -> Figures:
    """For queries whose class was not enrolled."""
    return _over_turns(
        outcomes,
        caught=metrics.caught,
        misled=metrics.misled,
        misses=lambda some: _misses(some, healthy),
    )


def confusion(outcomes: Sequence[Outcome]) -> dict[str, dict[str, int]]:
    """Counts by true label and then by answer. The empty label stands for no answer."""
    return {
        label: dict(Counter(map(_answer, members)))
        for label, members in grouped(outcomes, lambda outcome: outcome.label).items()
    }


def reliability(outcomes: Sequence[Outcome]) -> list[Bin]:
    """How often the nearest class was right, by the confidence that was stated."""
    bins = grouped(
        outcomes, lambda each: min(int(each.confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)
    )
    return [
        Bin(100 * sum(o.confidence for o in some) / len(some), figure(metrics.nearest_right(some)))
        for _, some in sorted(bins.items())
    ]


def _over_turns(
    outcomes: Sequence[Outcome], **counters: Callable[[Sequence[Outcome]], Share]
) -> Figures:
    turns = grouped(outcomes, lambda outcome: outcome.enrolled_at).values()
    figures = from_shares(**{name: count(outcomes) for name, count in counters.items()})
    return {
        name: replace(
            whole, turns=_range([s.percent for s in map(counters[name], turns) if s.total])
        )
        for name, whole in figures.items()
    }


def _false_alarms(outcomes: Sequence[Outcome], healthy: Collection[str]) -> Share:
    return Share.of(_alarms(o, healthy) for o in outcomes if label_key(o.label) in healthy)


def _misses(outcomes: Sequence[Outcome], healthy: Collection[str]) -> Share:
    """Without a healthy class nothing can pass for healthy, and a count of 0 would flatter."""
    faulty = [o for o in outcomes if label_key(o.label) not in healthy] if healthy else []
    return Share.of(not _alarms(outcome, healthy) for outcome in faulty)


def _alarms(outcome: Outcome, healthy: Collection[str]) -> bool:
    if outcome.diagnosis is not None:
        return outcome.diagnosis.condition in ALARMING
    return label_key(_answer(outcome)) not in healthy


def _macro_f1(outcomes: Sequence[Outcome], seed: int) -> Figure:
    """The interval comes from resampling the queries. Without an error, that shows nothing."""
    names = [outcome.label for outcome in outcomes] + [_answer(outcome) for outcome in outcomes]
    truth, said = np.split(np.unique(names, return_inverse=True)[1], 2)

    def score(rows: Indices) -> float:
        true, named = (np.bincount(side[rows], minlength=len(names)) for side in (truth, said))
        right = np.bincount(truth[rows], truth[rows] == said[rows], minlength=len(names))
        return float(100 * np.mean(2 * right[true > 0] / (true + named)[true > 0]))

    total, rng = len(outcomes), np.random.default_rng(seed)
    resampled = [score(rng.integers(total, size=total)) for _ in range(RESAMPLES)]
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    turns = grouped(range(total), lambda row: outcomes[row].enrolled_at).values()
    by_turn = _range([score(np.array(rows)) for rows in turns])
    return Figure(
        score(np.arange(total)), None, total, (low, high) if low < high else None, by_turn
    )


def _answer(outcome: Outcome) -> str:
    return (outcome.answered and outcome.nearest) or ""


def _range(values: Sequence[float]) -> tuple[float, float] | None:
    return (min(values), max(values)) if len(values) > 1 else None
