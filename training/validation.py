"""The score that stops training early."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from slgpn.evaluation.usable import problem_with
from slgpn.signals.arrays import Floats
from slgpn.signals.recording import Recording
from slgpn.training.dataset import Dataset, Split
from slgpn.training.episodes import SegmentPool
from slgpn.training.methods.base import Method
from slgpn.training.preview import PreviewModel, enrol

SAMPLES, SAMPLE_WINDOWS = 12, 4
QUERY_WINDOWS = 40


class Validation:
    """Enrols some training segments in a catalog, and diagnoses held-out windows with it.

    An episode's own loss would not do: soft labels raise it on purpose, and the weights are
    wanted for the served classifier.
    """

    def __init__(self, dataset: Dataset, splits: Mapping[str, Split]) -> None:
        self._rate, self._window = dataset.rate, dataset.window
        self._samples: dict[str, list[Recording]] = {}
        self.queries: dict[str, list[Recording]] = {}
        for label, split in splits.items():
            if samples := self._cut(dataset.signals(split.train), SAMPLE_WINDOWS, SAMPLES):
                self._samples[label] = samples
                if queries := self._cut(dataset.signals(split.validation), 1, QUERY_WINDOWS):
                    self.queries[label] = queries

    def __call__(self, method: Method) -> float:
        """Half for the stated label's probability and half for answering with it, by class.

        Each alone could be raised by rescaling the embedding, one by each direction. Both are
        bounded, so that a few wrong labels cannot outvote the rest.
        """
        catalog = enrol(PreviewModel(method.backbone, self._rate), self._samples)
        return fmean(
            fmean(
                (answer.probabilities[label] + (answer.fault_class == label)) / 2
                for answer in catalog.diagnose_batch(queries)
            )
            for label, queries in self.queries.items()
        )

    def _cut(self, signals: Sequence[Floats], windows: int, count: int) -> list[Recording]:
        if not signals:
            return []
        pool = SegmentPool(signals, min(windows * self._window, *map(len, signals)))
        recordings = [Recording(segment, self._rate) for segment in pool.spread(count)]
        return [each for each in recordings if not problem_with(each, self._rate, self._window)]
