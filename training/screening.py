"""Wrong labels, found before they can shape the weights.

Soft labels only blunt a wrong label. And where a long recording has one, validation on its later
part rewards the weights for learning it.
"""

from collections.abc import Container, Mapping, Sequence

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.signals.recording import Recording
from slgpn.training.backbones import SpectralBackbone
from slgpn.training.devices import repeatable
from slgpn.training.preview import PreviewModel

FOLDS = 5


def doubted_labels(classes: Mapping[str, Sequence[Recording]], rate: float) -> dict[str, str]:
    """By fingerprint, the other class that a recording belongs to by the look of it.

    The judge is a catalog on the default backbone's starting weights, which have seen none of
    these labels. A recording is a suspect if the catalog says so, or takes it for another class
    when it is held out. It is doubted if that happens even with all the suspects taken out. One
    that is merely unusual, such as the only one at its speed, is unknown and keeps its label.
    """
    with repeatable(0):
        empty = Catalog(PreviewModel(SpectralBackbone(), rate), sample_rate=rate)
    samples = {label: empty.embed(recordings)[1] for label, recordings in classes.items()}

    def enrolled(without: Container[str]) -> Catalog:
        """A class that would be left with no sample keeps them all."""
        catalog = empty
        for label, members in samples.items():
            kept = [sample for sample in members if sample.id not in without]
            catalog = catalog.with_samples(label, kept or members, rate)
        return catalog

    suspects = set(enrolled(()).suspects)
    for fold in range(FOLDS):
        held_out = {sample.id for members in samples.values() for sample in members[fold::FOLDS]}
        suspects.update(_strays(enrolled(held_out), samples))
    return _strays(enrolled(suspects), samples)


def _strays(catalog: Catalog, samples: Mapping[str, Sequence[Sample]]) -> dict[str, str]:
    """Of the samples that `catalog` lacks, those that it answers with another label."""
    absent = [
        (label, sample)
        for label, members in samples.items()
        for sample in members
        if catalog.class_of(sample.id) is None
    ]
    if not absent or catalog.classifier is None:
        return {}
    verdicts = catalog.classifier.classify(Embeddings.join([s.embeddings[:1] for _, s in absent]))
    return {
        sample.id: catalog.labels[nearest]
        for (label, sample), nearest, unknown in zip(
            absent, verdicts.nearest, verdicts.reasons, strict=True
        )
        if not unknown and catalog.labels[nearest] != label
    }
