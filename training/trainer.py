"""From a manifest's rows to a bundle."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from slgpn.diagnosis.bundle import Bundle, BundleClass, ModelCard
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import HEALTHY_LABELS, label_key
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.observation import embed_samples
from slgpn.diagnosis.session import Device, runtime
from slgpn.evaluation.manifest import Entry
from slgpn.training.backbones.base import Backbone
from slgpn.training.dataset import Dataset, prepare, signal_at
from slgpn.training.devices import choose_device, repeatable
from slgpn.training.episodes import EpisodeSampler
from slgpn.training.export import export_graph
from slgpn.training.loop import Report, fit
from slgpn.training.methods.sl_gpn import SlGpn
from slgpn.training.recipe import Recipe
from slgpn.training.validation import Validation

CLASS_SAMPLES = 64
"""The most samples that a class of a bundle keeps."""
SAMPLE_WINDOWS = 1
TEST_WINDOWS = 200


@dataclass(frozen=True)
class Trained:
    bundle: Bundle
    notes: list[str]


def train_bundle(
    entries: Sequence[Entry],
    kind: type[Backbone],
    card: ModelCard,
    *,
    recipe: Recipe,
    seed: int = 0,
    device: Device = "auto",
    report: Report | None = None,
) -> Trained:
    runtime()
    place = choose_device(device)
    dataset = prepare(entries, window=kind.front_end.window)
    splits = dataset.classes.values()
    train = [
        [signal_at(entry.recording, dataset.rate) for entry in split.train] for split in splits
    ]
    held_out = [
        [signal_at(entry.recording, dataset.rate) for entry in split.validation] for split in splits
    ]
    validate = Validation(train, held_out, kind.front_end) if any(held_out) else None
    sampler = EpisodeSampler(train, kind.front_end, recipe, seed=seed)
    with repeatable(seed):
        backbone = kind()
        method = SlGpn(backbone, recipe, len(train)).to(place)
        run = fit(method, sampler, validate=validate, report=report)
    graph = export_graph(backbone.cpu(), sampler().support.flatten(0, 1))
    bundle = Bundle(graph, kind.front_end, kind.calibration, card, dataset.rate)
    bundle = replace(bundle, classes=_classes(dataset, Model(bundle)))
    catalog = Catalog.from_model(Model(bundle))
    tests = [s for split in splits for s in dataset.segments(split.test, windows=1, count=200)]
    answers = catalog.diagnose_batch([s.recording for s in tests])
    right = sum(a.fault_class == s.label for a, s in zip(answers, tests, strict=True))
    card = replace(
        card,
        recipe={**asdict(recipe), "seed": seed},
        metrics={
            "episodes": run.episodes,
            "kept": run.kept,
            "test_windows": len(tests),
            "test_accuracy": right / max(len(tests), 1),
        },
        trained_on=sorted({entry.recording.fingerprint for entry in entries}),
    )
    return Trained(replace(bundle, card=card), dataset.notes)


def _classes(dataset: Dataset, model: Model) -> tuple[BundleClass, ...]:
    classes = []
    for label, split in dataset.classes.items():
        segments = dataset.segments(split.train, windows=SAMPLE_WINDOWS, count=CLASS_SAMPLES)
        samples = embed_samples([segment.recording for segment in segments], model, dataset.rate)
        classes.append(BundleClass(label, label_key(label) in HEALTHY_LABELS, tuple(samples)))
    return tuple(classes)
