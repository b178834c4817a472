"""Each protocol, run with the model and with the baseline on the same split."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median
from typing import Self, TypeAlias

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import Sample, label_key
from slgpn.diagnosis.model import Model
from slgpn.evaluation import location, metrics, protocols
from slgpn.evaluation.baseline import Baseline
from slgpn.evaluation.metrics import Outcome, Share
from slgpn.evaluation.protocols import Split, Subject
from slgpn.evaluation.report import figures
from slgpn.evaluation.report.results import Result
from slgpn.evaluation.report.segments import Rows, grouped, spread
from slgpn.evaluation.report.splits import Planner, Skipped, reshaped
from slgpn.signals.quality.inspection import RATE_TOLERANCE
from slgpn.signals.recording import Recording, as_recordings

MIN_NOISY_SHOTS = 4
"""With fewer samples a class, the right labels are no clear majority."""
MAX_LOCATED, MAX_SLOW_LOCATED = 160, 60
NO_RESULT = Result("", "", "", {})

Run: TypeAlias = Callable[[Split, Subject], list[Outcome]]


@dataclass(frozen=True, eq=False, repr=False)
class SiteCatalog(Catalog):
    """Knows which labels the manifest calls healthy, and embeds a segment once for all trials."""

    healthy_keys: frozenset[str] = frozenset()
    embedded: dict[Recording, Sample] = field(default_factory=dict)

    def embed(self, recordings: Recording | Sequence[Recording]) -> tuple[float, list[Sample]]:
        assert self.sample_rate is not None
        batch = as_recordings(recordings)
        if new := [recording for recording in batch if recording not in self.embedded]:
            self.embedded.update(zip(new, super().embed(new)[1], strict=True))
        return self.sample_rate, [self.embedded[recording] for recording in batch]

    def with_samples(
        self,
        label: str,
        samples: Iterable[Sample],
        rate: float,
        *,
        healthy: bool | None = None,
        confirmed: bool = False,
    ) -> Self:
        healthy = label_key(label) in self.healthy_keys
        return super().with_samples(label, samples, rate, healthy=healthy, confirmed=confirmed)


@dataclass(frozen=True)
class Bench:
    """A method for each protocol, which raises Skipped where the data does not allow it."""

    rows: Rows
    planner: Planner
    model: Model
    seed: int

    @cached_property
    def empty(self) -> Catalog:
        return SiteCatalog(self.model, sample_rate=self.rows.rate, healthy_keys=self.rows.healthy)

    @cached_property
    def baseline(self) -> Baseline:
        return Baseline(self.rows.rate)

    @cached_property
    def seconds(self) -> float:
        return median(segment.recording.duration for segment in self.planner.segments)

    @property
    def evidence_seconds(self) -> float:
        return max(location.SEGMENT_S, self.seconds)

    def same_condition(self) -> Result:
        return self._enrolled(self.planner.same_condition())

    def all_conditions(self) -> Result:
        return self._enrolled(self.planner.all_conditions())

    def other_condition(self) -> Result:
        return self._enrolled(self.planner.across_conditions(), protocols.other_speed)

    def other_bearing(self) -> Result:
        return self._enrolled(self.planner.across_bearings())

    def wrong_labels(self) -> Result:
        setup = replace(protocols.WRONG_LABELS, seed=self.seed)
        segments = self.planner.segments
        if self.rows.can_halve(self.seconds):
            segments = self.rows.cut(self.seconds / 2).segments
        split = _by_time(Planner(segments, setup.shots))
        support = reshaped(split.support, lambda cell: cell * (len(cell) >= MIN_NOISY_SHOTS))
        split = _matched(
            Split(support, split.queries),
            f"It needs two classes with {2 * MIN_NOISY_SHOTS} segments each at one condition.",
        )
        outcomes, filings = protocols.wrong_labels(split, self.empty, setup)
        result = self._scored(outcomes, protocols.wrong_labels(split, self.baseline, setup)[0])
        marks = figures.from_shares(
            wrong_marked=metrics.wrong_marked(filings), right_marked=metrics.right_marked(filings)
        )
        return replace(result, model=result.model | marks)

    def short_queries(self) -> Result:
        return self._enrolled(self._windows("queries"))

    def short_enrolment(self) -> Result:
        return self._enrolled(self._windows("support"))

    def model_classes(self) -> Result:
        catalog = Catalog.from_model(self.model)
        asked = {
            known.label: cell
            for label, cell in self.planner.everything().items()
            if (known := catalog.find(label))
        }
        if not asked:
            raise Skipped("No label of the manifest is one of the model's own classes.")
        if self.rows.rate < (rate := self.model.bundle.sample_rate) * (1 - RATE_TOLERANCE):
            raise Skipped(f"The model's own classes need recordings at {rate:g} Hz or more.")
        return self._scored(protocols.ask(catalog, asked, "all", "all"), [])

    def unknown(self) -> Result:
        return self._left_out(_by_time(self.planner))

    def unknown_short_queries(self) -> Result:
        return self._left_out(self._windows("queries"))

    def unknown_short_enrolment(self) -> Result:
        return self._left_out(self._windows("support"))

    def location(self) -> Result:
        known = [
            entry
            for entry in self.rows.entries
            if entry.recording.bearing and entry.recording.has_motion
        ]
        if not known:
            raise Skipped(
                "It needs the motion, such as `rpm`, and `bpfo`, `bpfi`, `bsf` and `ftf`."
            )
        classes = grouped(filter(location.true_location, known), lambda entry: entry.label)
        if not classes:
            raise Skipped("It needs labels that name the part: inner, outer, ball or cage.")
        quota = max((MAX_SLOW_LOCATED if self.rows.slow else MAX_LOCATED) // len(classes), 1)
        trials = [
            trial
            for members in classes.values()
            for entry in spread(members, quota)
            for segment in self.rows.sample(
                entry, self.evidence_seconds, max(quota // len(members), 1)
            )
            for trial in location.locate([segment], duration=segment.recording.duration)
        ]
        if not any(any(trial.evidence.strengths.values()) for trial in trials):
            raise Skipped(" ".join(each.message for each in trials[0].evidence.findings[:1]))
        sound = location.tally(trials, "none")
        faults = [location.tally(trials, part) for part in {t.truth for t in trials} - {"none"}]
        total, right = sum(t.total for t in faults), sum(t.right for t in faults)
        unresolved, wrong = sum(t.unresolved for t in faults), sum(t.wrong for t in faults)
        shares = figures.from_shares(
            located=Share(right, total),
            unresolved=Share(unresolved, total),
            misled=Share(wrong, total),
            misses=Share(total - right - unresolved - wrong, total),
            false_alarms=Share(sound.wrong, sound.total),
        )
        return replace(NO_RESULT, model=shares)

    def _windows(self, side: str) -> Split:
        """The split by time, with one side cut down to the model's window."""
        if self.rows.slow:
            raise Skipped("One window of a slow bearing holds too few ball passes.")
        if not self.rows.can_halve(self.seconds):
            raise Skipped(f"The segments are not much longer than {self.rows.window} points.")

        def shortened(cell: list[Recording]) -> list[Recording]:
            return list(filter(self.rows.accepts, map(self.rows.first_window, cell)))

        split = _by_time(self.planner)
        return _matched(
            split._replace(**{side: reshaped(getattr(split, side), shortened)}),
            "It needs two classes whose first windows pass the signal check.",
        )

    def _enrolled(self, split: Split, run: Run = protocols.same_speed) -> Result:
        return self._scored(run(split, self.empty), run(split, self.baseline))

    def _scored(self, outcomes: Sequence[Outcome], plain: Sequence[Outcome]) -> Result:
        reasons = (o.diagnosis.reason for o in outcomes if o.diagnosis)
        return replace(
            NO_RESULT,
            model=figures.of_enrolled(outcomes, self.rows.healthy, self.seed),
            baseline=figures.of_enrolled(plain, self.rows.healthy, self.seed),
            confusion=figures.confusion(outcomes),
            baseline_confusion=figures.confusion(plain),
            reliability=figures.reliability(outcomes),
            calibration_error=100 * metrics.calibration_error(outcomes),
            reasons=dict(Counter(reason.code for reason in reasons if reason).most_common()),
        )

    def _left_out(self, split: Split) -> Result:
        split = _matched(split, "It needs two classes, so that one can be left out.")
        model, baseline = (
            figures.of_left_out(protocols.unknown_class(split, subject), self.rows.healthy)
            for subject in (self.empty, self.baseline)
        )
        return replace(NO_RESULT, model=model, baseline=baseline)


def _by_time(planner: Planner) -> Split:
    """A turn for each condition, unless that would leave out a class."""
    try:
        split = planner.same_condition()
    except Skipped:
        if len({segment.condition for segment in planner.segments}) == 1:
            raise
        return planner.all_conditions()
    enrolled = {label for classes in split.support.values() for label in classes}
    return split if enrolled == {s.label for s in planner.segments} else planner.all_conditions()


def _matched(split: Split, needs: str) -> Split:
    """The turns that have two classes and a query, without queries of classes not enrolled."""
    kept = Split({}, {})
    for at, classes in split.support.items():
        asked = {label: cell for label, cell in split.queries[at].items() if label in classes}
        if len(classes) > 1 and asked:
            kept.support[at], kept.queries[at] = classes, asked
    if not kept.support:
        raise Skipped(needs)
    return kept
