"""From a manifest's entries to an evaluation."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from slgpn.diagnosis.classes import label_key
from slgpn.diagnosis.model import Model
from slgpn.errors import InvalidInput, TooLarge
from slgpn.evaluation.manifest import Entry
from slgpn.evaluation.report.audit import Audit
from slgpn.evaluation.report.bench import Bench
from slgpn.evaluation.report.results import ClassSummary, Evaluation, Result, Skip
from slgpn.evaluation.report.segments import UNSTATED, Cut, Rows, grouped
from slgpn.evaluation.report.splits import Planner, Skipped
from slgpn.evaluation.report.trials import TRIALS
from slgpn.evaluation.report.verdict import verdict
from slgpn.evaluation.usable import RowFinding, Usable, usable_rows

MAX_CLASSES = 100
MAX_NAMED = 8
MANY_DOUBTED = 1 / 3
PAPER = Skip(
    "paper", "The paper's benchmark", "It trains a model for each cell: see `slgpn reproduce`."
)


def evaluate(
    entries: Sequence[Entry],
    model: Model,
    *,
    seed: int = 0,
    segment_s: float | None = None,
    report: Callable[[int, int, str], None] = lambda done, total, detail: None,
) -> Evaluation:
    """Run every protocol that `entries` allow, calling `report(done, total, detail)`."""
    if (count := len({entry.label for entry in entries})) > MAX_CLASSES:
        raise TooLarge(
            f"The manifest has {count} labels, and {MAX_CLASSES} can be evaluated. A label names "
            "a class, such as `outer`, that many rows share.",
            field="label",
        )
    steps, window = len(TRIALS) + 2, model.bundle.front_end.window
    report(0, steps, "Checking the recordings")
    usable = usable_rows(entries, window=window)
    if not usable.entries:
        first = usable.left_out[0]
        raise InvalidInput(f"No row can be used. Row {first.row}: {first.finding.message}")
    rows = Rows.of(usable, window)
    cut = rows.cut(segment_s or rows.usual_seconds())
    bench = Bench(rows, Planner(cut.segments), model, seed)
    results, skipped = [], []
    for done, trial in enumerate(TRIALS, start=1):
        report(done, steps, trial.title)
        try:
            result = trial.run(bench)
        except Skipped as reason:
            skipped.append(Skip(trial.name, trial.title, str(reason)))
        else:
            results.append(replace(result, name=trial.name, title=trial.title, method=trial.method))
    report(steps - 1, steps, "Checking the labels")
    audit = Audit(bench)
    doubted = audit.doubted()
    points = audit.points({each.row for each in doubted})
    report(steps, steps, "Done")
    seen, classes = set(model.bundle.card.trained_on), _classes(rows)
    trained_on = [entry.row for entry in rows.entries if entry.recording.fingerprint in seen]
    return Evaluation(
        verdict=verdict(results, skipped, classes=len(classes), trained_on=bool(trained_on)),
        warnings=[
            *_about_rows(usable, rows, cut, trained_on),
            *_about_classes(entries, rows, results),
            *_about_doubts(doubted, classes),
        ],
        model=model.id,
        seed=seed,
        sample_rate=rows.rate,
        segment_s=bench.seconds,
        classes=classes,
        conditions=list(dict.fromkeys(entry.condition or UNSTATED for entry in rows.entries)),
        protocols=results,
        skipped=[*skipped, PAPER],
        likely_wrong_labels=doubted,
        left_out=usable.left_out,
        trained_on_rows=trained_on,
        map=points,
    )


def _classes(rows: Rows) -> list[ClassSummary]:
    return [
        ClassSummary(
            label,
            label_key(label) in rows.healthy,
            len(members),
            sum(entry.recording.duration for entry in members),
            len({entry.condition for entry in members}),
            len({entry.bearing_id for entry in members} - {None}),
        )
        for label, members in grouped(rows.entries, lambda entry: entry.label).items()
    ]


def _about_rows(usable: Usable, rows: Rows, cut: Cut, trained_on: Sequence[int]) -> Iterator[str]:
    if trained_on:
        yield (
            f"The model was trained on {len(trained_on)} of these {len(rows.entries)} recordings "
            f"(rows {_some(trained_on)}), so the figures are better than new ones would give."
        )
    if usable.left_out:
        yield f"Rows left out as unusable: {_some([each.row for each in usable.left_out])}."
    if len(rates := {entry.recording.sample_rate for entry in rows.entries}) > 1:
        yield (
            f"The rates differ, up to {max(rates):g} Hz, and all is evaluated at the lowest, "
            f"{rows.rate:g} Hz. If classes differ in rate, the recorder may give them away."
        )
    if cut.unusable:
        yield f"Segments left out for a bad signal or too little motion: {cut.unusable}."
    if cut.overlapping:
        yield f"Segments left out because they share samples with another row: {cut.overlapping}."


def _about_classes(
    entries: Sequence[Entry], rows: Rows, results: Sequence[Result]
) -> Iterator[str]:
    asked = {label for r in results if r.name != "model_classes" for label in r.confusion}
    if untested := [label for label in grouped(entries, lambda e: e.label) if label not in asked]:
        yield f"Classes with too little usable data to be tested: {_some(untested)}."
    if not rows.healthy:
        yield (
            "No class is healthy, so false alarms and misses cannot be counted. Label one "
            "'normal', or mark it in the manifest's column 'healthy'."
        )
    conditions = grouped(rows.entries, lambda entry: entry.condition).values()
    mixed = any(len({entry.label for entry in members}) > 1 for members in conditions)
    if not mixed and len({entry.label for entry in rows.entries}) > 1:
        yield (
            "No two classes share a condition, so the speed or load alone may tell them apart. "
            "Record them at the same one."
        )


def _about_doubts(doubted: Sequence[RowFinding], classes: Sequence[ClassSummary]) -> Iterator[str]:
    counts = Counter(each.label for each in doubted)
    if many := [c.label for c in classes if counts[c.label] > max(c.rows * MANY_DOUBTED, 2)]:
        yield (
            f"Many rows are doubted in {_some(many)}. The model may be unable to tell such a class "
            "from another, so check your records before you change any label."
        )


def _some(items: Sequence[object]) -> str:
    more = len(items) - MAX_NAMED
    return ", ".join(map(repr, items[:MAX_NAMED])) + (f" and {more} more" if more > 0 else "")
