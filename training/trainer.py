"""From a manifest's rows to a bundle, scored on the path that will serve it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from slgpn.diagnosis.bundle import Bundle, ModelCard
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.packing import SAMPLE_WINDOWS, with_classes
from slgpn.diagnosis.session import Device, runtime
from slgpn.evaluation.manifest import Entry
from slgpn.training.backbones import Backbone
from slgpn.training.dataset import Dataset, Split, name, prepare
from slgpn.training.devices import choose_device, repeatable
from slgpn.training.episodes import EpisodeSampler
from slgpn.training.export import export_graph
from slgpn.training.loop import Report, fit
from slgpn.training.methods.sl_gpn import SlGpn
from slgpn.training.recipe import Recipe
from slgpn.training.screening import doubted_labels
from slgpn.training.validation import Validation

CLASS_SAMPLES = 64
"""The most samples that a class of a bundle keeps."""
TEST_WINDOWS = 200


@dataclass(frozen=True)
class ClassScore:
    """Counts of one class's held-out windows."""

    label: str
    recordings: int
    tested: int
    nearest_right: int
    right: int
    """Answered and right."""


@dataclass(frozen=True)
class Trained:
    bundle: Bundle
    device: str
    classes: list[ClassScore]
    warnings: list[str]


def train_bundle(
    entries: Sequence[Entry],
    kind: type[Backbone],
    card: ModelCard,
    *,
    recipe: Recipe,
    seed: int = 0,
    device: Device = "auto",
    trust_labels: bool = False,
    report: Report | None = None,
) -> Trained:
    """`card` gains the recipe, the scores and the fingerprints of the recordings."""
    runtime()  # The export needs it, and should not find it missing after the work.
    place = choose_device(device)
    dataset = prepare(entries, window=kind.front_end.window)
    splits, doubts = (dataset.classes, []) if trust_labels else _screen(dataset)

    train = [dataset.signals(split.train) for split in splits.values()]
    validation = Validation(dataset, splits)
    sampler = EpisodeSampler(train, kind.front_end, recipe, seed=seed)
    with repeatable(seed, parallel=kind.parallel):
        backbone = kind()
        method = SlGpn(backbone, recipe, len(train)).to(place)
        run = fit(
            method, sampler, validate=validation if validation.queries else None, report=report
        )

    graph = export_graph(backbone.cpu(), sampler().support.flatten(0, 1))
    empty = Bundle(graph, kind.front_end, kind.calibration, card, dataset.rate)
    trained_on = {label: split.train for label, split in splits.items()}
    bundle = _with_classes(empty, dataset, trained_on)
    scores = score_classes(bundle, dataset)
    # A short recording that was held out whole may be a third of all that is known of a fault.
    enrolled = {label: split.enrolled for label, split in splits.items()}
    if any(len(enrolled[label]) > len(trained_on[label]) for label in splits):
        bundle = _with_classes(empty, dataset, enrolled)

    metrics: dict[str, float] = {"episodes": run.episodes, "kept_episode": run.kept}
    if tested := sum(score.tested for score in scores):
        right = sum(score.right for score in scores)
        metrics |= {"test_windows": tested, "test_accuracy": right / tested}
    used = {entry.row for members in enrolled.values() for entry in members}
    card = replace(
        card,
        recipe=asdict(recipe) | {"seed": seed, "trust_labels": trust_labels},
        metrics=metrics,
        trained_on=sorted(entry.recording.fingerprint for entry in entries if entry.row in used),
    )
    return Trained(replace(bundle, card=card), place.type, scores, dataset.warnings + doubts)


def _screen(dataset: Dataset) -> tuple[dict[str, Split], list[str]]:
    """The classes without the rows whose labels look wrong, and a warning for each of those."""
    rows = {label: split.enrolled for label, split in dataset.classes.items()}
    doubted = doubted_labels(
        {label: [entry.recording for entry in members] for label, members in rows.items()},
        dataset.rate,
    )
    splits, warnings = {}, []
    for label, split in dataset.classes.items():
        fits = {e: doubted.get(e.recording.fingerprint) for e in rows[label]}
        wrong = {entry.row: entry for entry in fits if fits[entry]}
        if all(entry.row in wrong for entry in split.train):
            wrong = {}
        splits[label] = split.without(wrong)
        warnings += [
            f"{name(entry)} is left out: it is labelled {label!r} but fits {fits[entry]!r}. "
            "Correct the label, or keep it with --trust-labels."
            for entry in wrong.values()
        ]
    return splits, warnings


def _with_classes(empty: Bundle, dataset: Dataset, rows: Mapping[str, Sequence[Entry]]) -> Bundle:
    recordings = {
        label: dataset.segments(entries, windows=SAMPLE_WINDOWS, count=CLASS_SAMPLES)
        for label, entries in rows.items()
    }
    return with_classes(empty, recordings, {label: rows[label][0].healthy for label in rows})


def score_classes(bundle: Bundle, dataset: Dataset) -> list[ClassScore]:
    """Doubted rows are tested too, so that leaving hard ones out cannot flatter the score."""
    catalog, scores = Catalog.from_model(Model(bundle)), []
    for label, split in dataset.classes.items():
        answers = catalog.diagnose_batch(
            dataset.segments(split.test, windows=1, count=TEST_WINDOWS)
        )
        nearest = sum(answer.nearest_class == label for answer in answers)
        right = sum(answer.fault_class == label for answer in answers)
        scores.append(ClassScore(label, len(split.enrolled), len(answers), nearest, right))
    return scores
