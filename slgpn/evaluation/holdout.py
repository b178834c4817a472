"""How well a catalog does on its own samples, each held out in turn."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.embeddings import Embeddings

MAX_FOLDS = 5


class Tally(NamedTuple):
    tested: int
    right: int
    misled: int


def hold_out(catalog: Catalog, ids: Collection[str]) -> Tally:
    """Classify the samples in `ids` with the rest of the catalog, a share of each class at a time.

    A sample that is alone in its class is not tested: without it, there is no right answer.
    """
    tested = right = misled = 0
    candidates = [
        [sample for sample in entry.samples if sample.id in ids]
        if entry.inherited or len(entry.samples) > 1
        else []
        for entry in catalog.classes
    ]
    for fold in range(MAX_FOLDS):
        held = [members[fold::MAX_FOLDS] for members in candidates]
        truth = [position for position, members in enumerate(held) for _ in members]
        if not truth:
            break
        out = {sample for members in held for sample in members}
        rest = tuple(
            replace(entry, samples=tuple(sample for sample in entry.samples if sample not in out))
            for entry in catalog.classes
        )
        classifier = catalog.changed(classes=rest).classifier
        assert classifier is not None
        queries = Embeddings.join([sample.embeddings[:1] for members in held for sample in members])
        verdicts = classifier.classify(queries)
        for expected, nearest, reason in zip(
            truth, verdicts.nearest, verdicts.reasons, strict=True
        ):
            tested += 1
            right += reason is None and nearest == expected
            misled += reason is None and nearest != expected
    return Tally(tested, right, misled)
