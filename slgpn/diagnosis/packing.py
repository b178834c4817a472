"""A bundle's classes and calibration, from its graph and labelled recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from slgpn.diagnosis.axis import WINDOW_VARIANCE
from slgpn.diagnosis.bundle import Bundle, BundleClass, Calibration
from slgpn.diagnosis.classes import HEALTHY_LABELS, Sample, label_key
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.observation import embed_samples
from slgpn.signals.recording import Recording

SAMPLE_WINDOWS = 16
"""The length to cut long recordings to: they then show what stays the same between windows."""


def with_classes(
    bundle: Bundle,
    recordings: Mapping[str, Sequence[Recording]],
    healthy: Mapping[str, bool | None],
) -> Bundle:
    """Embed `recordings` by label. Where `healthy` does not say, the label decides."""
    model, classes = Model(bundle), []
    for label, members in recordings.items():
        samples = {s.id: s for s in embed_samples(members, model, bundle.sample_rate)}
        stated = healthy.get(label)
        is_healthy = label_key(label) in HEALTHY_LABELS if stated is None else stated
        classes.append(BundleClass(label, is_healthy, tuple(map(_rounded, samples.values()))))
    calibration = calibrated(bundle.calibration, [entry.samples for entry in classes])
    return replace(bundle, classes=tuple(classes), calibration=calibration)


def calibrated(calibration: Calibration, classes: Sequence[Sequence[Sample]]) -> Calibration:
    """Scale an embedding so that its windows vary as a spectrum's do, and drift by as much.

    One that is a spectrum has physical units already.
    """
    if calibration.is_spectrum:
        return calibration
    members = [Embeddings.join([sample.embeddings for sample in samples]) for samples in classes]
    windows = [rows.vectors[rows.points == rows.points.min()] for rows in members]
    everything = Embeddings.join(members)
    squares = [np.mean((w - w.mean(axis=0)) ** 2, axis=1) for w in windows if len(w) > 1]
    # With one shot a class, all there is to go by is that classes lie well apart.
    variance = (
        np.median(np.concatenate(squares))
        if squares
        else everything.vectors.var(axis=0).mean() / 25
    )
    return Calibration(
        unit=float(np.sqrt(variance / WINDOW_VARIANCE)) or 1.0,
        drift=WINDOW_VARIANCE / float(np.mean(1 / everything.precisions)),
    )


def _rounded(sample: Sample) -> Sample:
    """To three digits, which is far below the noise and halves the file."""
    rows = sample.embeddings
    vectors, precisions = (
        (np.ascontiguousarray(values).view(np.uint32) & np.uint32(0xFFFF_E000)).view(np.float32)
        for values in (rows.vectors, rows.precisions)
    )
    return replace(sample, embeddings=replace(rows, vectors=vectors, precisions=precisions))
