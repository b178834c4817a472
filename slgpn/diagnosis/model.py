"""A bundle's embedder, ready to run."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from slgpn.diagnosis.bundle import Bundle, shipped_bundle
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.prototypes import gaussian_prototype
from slgpn.diagnosis.session import Device, Session
from slgpn.errors import InvalidBundle
from slgpn.signals.arrays import Floats
from slgpn.signals.evidence.result import Analysis
from slgpn.signals.features import features


class Model:
    def __init__(self, bundle: Bundle, *, id: str | None = None, device: Device = "cpu") -> None:
        self.bundle = bundle
        self.id = id or f"{bundle.card.name}:1"
        """`name:version`, as a registry numbered it."""
        self.session = Session(bundle.graph, bundle.front_end.width, device)

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None, *, device: Device = "cpu") -> Self:
        """The model in the bundle at `path`, or else the one that comes with the package."""
        try:
            data = shipped_bundle() if path is None else Path(path).read_bytes()
        except OSError as error:
            raise InvalidBundle(f"Cannot read {path}: {error.strerror}.") from error
        return cls(Bundle.from_bytes(data), device=device)

    def embed(self, signals: Floats, analyses: Sequence[Analysis]) -> Embeddings:
        """One row for each of the standardised `signals` (n, length), at the catalog's rate."""
        inputs = features(signals, self.bundle.front_end)
        count, frames, width = inputs.shape
        vectors, precisions = self.session.run(inputs.reshape(-1, width))
        if frames > 1:
            shape = (count, frames, -1)
            vectors, precisions = gaussian_prototype(
                vectors.reshape(shape), precisions.reshape(shape)
            )
        points = np.full(count, signals.shape[1], np.float32)
        rpm = np.array([analysis.rpm for analysis in analyses], np.float32)
        return Embeddings(vectors, precisions, points, rpm)
