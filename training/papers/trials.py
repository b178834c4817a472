"""One run of an experiment: the windows that it may use, and a method's accuracy on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch

from slgpn.diagnosis.catalog import Catalog
from slgpn.evaluation.baseline import Baseline
from slgpn.signals.arrays import Floats, Indices
from slgpn.signals.recording import Recording
from slgpn.training.backbones.base import Backbone
from slgpn.training.devices import repeatable
from slgpn.training.episodes import Episode, EpisodeSampler, segment_features
from slgpn.training.loop import fit
from slgpn.training.methods.base import Method
from slgpn.training.methods.sl_gpn import SlGpn
from slgpn.training.preview import PreviewModel, enrol
from slgpn.training.recipe import Recipe
from slgpn.training.screening import doubted_labels


@dataclass(frozen=True)
class Windows:
    signals: Floats
    labels: Indices

    @classmethod
    def of_classes(cls, classes: Sequence[Floats]) -> Self:
        """From an array (n, length) for each class in turn."""
        labels = np.repeat(np.arange(len(classes)), [len(windows) for windows in classes])
        return cls(np.concatenate(classes), labels)

    def by_class(self) -> list[list[Floats]]:
        return [list(self.signals[self.labels == label]) for label in np.unique(self.labels)]

    def recordings(self, rate: float) -> dict[str, list[Recording]]:
        return {
            str(label): [Recording(signal, rate) for signal in signals]
            for label, signals in enumerate(self.by_class())
        }


@dataclass(frozen=True)
class Trial:
    """The weights may see `train` and `unlabelled`. The prototypes come from `support`."""

    rate: float
    train: Windows
    support: Windows
    test: Windows
    unlabelled: Floats | None = None
    """Of shape (n, n_way, length): the first `recipe.n_unlabelled` rows are used."""


@dataclass(frozen=True)
class Learner:
    """A method, trained on the trial from the backbone's starting weights, and asked itself."""

    backbone: type[Backbone]
    recipe: Recipe
    method: type[Method] = SlGpn

    def __call__(self, trial: Trial, seed: int, device: torch.device) -> Indices:
        """The label that it gives to each test window."""
        method = self.train(trial, seed, device)
        support, test = (
            (segment_features(part.signals, self.backbone.front_end), torch.from_numpy(part.labels))
            for part in (trial.support, trial.test)
        )
        classes = torch.unique(support[1])
        episode = Episode(classes, *support, *test, self._unlabelled(trial, support[0]))
        return method.predict(episode).argmax(dim=1).numpy()

    def train(self, trial: Trial, seed: int, device: torch.device) -> Method:
        classes = trial.train.by_class()
        labelled = replace(self.recipe, n_unlabelled=0)
        sampler = EpisodeSampler(classes, self.backbone.front_end, labelled, seed=seed)
        unlabelled = self._unlabelled(trial, sampler().support)
        with repeatable(seed, parallel=self.backbone.parallel):
            method = self.method(self.backbone(), self.recipe, len(classes)).to(device)
            fit(method, lambda: replace(sampler(), unlabelled=unlabelled))
        return method

    def _unlabelled(self, trial: Trial, like: torch.Tensor) -> torch.Tensor:
        if trial.unlabelled is None or not self.recipe.n_unlabelled:
            return like[:0]
        windows = np.concatenate(trial.unlabelled[: self.recipe.n_unlabelled])
        return segment_features(windows, self.backbone.front_end)


class ServedLearner(Learner):
    """As in `slgpn train`, doubted labels reach neither the weights nor the catalog's classes."""

    def __call__(self, trial: Trial, seed: int, device: torch.device) -> Indices:
        doubted = doubted_labels(trial.train.recordings(trial.rate), trial.rate)
        kept = [Recording(x, trial.rate).fingerprint not in doubted for x in trial.train.signals]
        train = Windows(trial.train.signals[kept], trial.train.labels[kept])
        support = train if trial.support is trial.train else trial.support
        backbone = self.train(replace(trial, train=train), seed, device).backbone
        catalog = enrol(PreviewModel(backbone, trial.rate), support.recordings(trial.rate))
        return _nearest_classes(catalog, trial)


@dataclass(frozen=True)
class SpectralBaseline:
    """The nearest class mean of the log spectrum. It trains nothing."""

    def __call__(self, trial: Trial, seed: int, device: torch.device) -> Indices:
        baseline = Baseline(trial.rate)
        for label, recordings in trial.support.recordings(trial.rate).items():
            baseline = baseline.with_samples(label, baseline.embed(recordings)[1], trial.rate)
        return _nearest_classes(baseline, trial)


def _nearest_classes(catalog: Catalog | Baseline, trial: Trial) -> Indices:
    """A window that the quality check refuses has no nearest class, and so counts as wrong."""
    answers = catalog.diagnose_batch([Recording(x, trial.rate) for x in trial.test.signals])
    return np.array([int(answer.nearest_class or -1) for answer in answers])
