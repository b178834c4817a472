"""A bundle's embedder, ready to run."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from slgpn.diagnosis.agreement import finding_code
from slgpn.diagnosis.axis import Axis
from slgpn.diagnosis.bundle import Bundle, shipped_bundle
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.impacts import stray_blocks, sustained_kurtosis
from slgpn.diagnosis.prototypes import gaussian_prototype
from slgpn.diagnosis.session import Device, Session
from slgpn.errors import InvalidBundle
from slgpn.signals.arrays import Doubles, Floats
from slgpn.signals.evidence.result import Analysis
from slgpn.signals.features import features

DB_PER_NAT = 10 / np.log(10)


class Model:
    def __init__(self, bundle: Bundle, *, id: str | None = None, device: Device = "cpu") -> None:
        self.bundle = bundle
        self.id = id or f"{bundle.card.name}:1"
        """`name:version`, as a registry numbered it."""
        self.session = Session(bundle.graph, bundle.front_end.width, device)
        dim = self.session.run(np.zeros((1, bundle.front_end.width), np.float32))[0].shape[1]
        if any(entry.samples[0].embeddings.vectors.shape[1] != dim for entry in bundle.classes):
            raise InvalidBundle("The bundle's classes were not embedded by its graph. Train again.")
        self.axis = Axis.of(dim, bundle.calibration)
        if self.axis.bands < 1:
            raise InvalidBundle("The bundle's calibration does not fit its graph. Train again.")

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None, *, device: Device = "cpu") -> Self:
        """The model in the bundle at `path`, or else the one that comes with the package."""
        try:
            data = shipped_bundle() if path is None else Path(path).read_bytes()
        except OSError as error:
            raise InvalidBundle(f"Cannot read {path}: {error.strerror}.") from error
        return cls(Bundle.from_bytes(data), device=device)

    def embed(
        self,
        signals: Floats,
        analyses: Sequence[Analysis],
        rate: float,
        *,
        bandwidth: float = 1.0,
        kurtosis: Sequence[float | None] | None = None,
    ) -> Embeddings:
        """One row for each of the standardised `signals` (n, length), at the catalog's `rate`.

        They are true up to `bandwidth`, a share of half that rate. Their plain `kurtosis`, if
        given, saves measuring those in which no knock can be left out.
        """
        front_end = self.bundle.front_end
        inputs = features(signals, front_end)
        count, frames, width = inputs.shape
        vectors, precisions = self.session.run(inputs.reshape(-1, width))
        if frames > 1:
            shape = (count, frames, -1)
            vectors, precisions = gaussian_prototype(
                vectors.reshape(shape), precisions.reshape(shape)
            )
        points, coverage = signals.shape[1], min(bandwidth / front_end.reach, 1)
        facts = [(points, each.rpm, finding_code(each.evidence), coverage) for each in analyses]
        lengths, rpm, located, covered = np.array(facts, np.float32).T
        impacts = np.array([0] * count if kurtosis is None else kurtosis, np.float32)
        for row, each in enumerate(analyses):
            if (strays := stray_blocks(points, rate, each.rpm)) or kurtosis is None:
                impacts[row] = sustained_kurtosis(signals[row], strays)
        return Embeddings(vectors, precisions, lengths, rpm, located, covered, impacts)

    def spectrum(self, embeddings: Embeddings) -> Floats | None:
        """Levels (n, bands) in dB about their mean: the spectrum as the embedder leaves it.

        None where the embedding is not a spectrum.
        """
        if not self.bundle.calibration.is_spectrum:
            return None
        levels = embeddings.vectors[:, : self.axis.bands] * np.float32(
            DB_PER_NAT / self.bundle.calibration.unit
        )
        return np.asarray(levels - levels.mean(axis=1, keepdims=True))

    def band_frequencies(self, rate: float) -> Doubles:
        """The centres in Hz of the bands of `spectrum`, in a catalog that works at `rate`."""
        centres = self.bundle.front_end.band_centres(rate)
        return np.asarray(centres.reshape(self.axis.bands, -1).mean(axis=1))
