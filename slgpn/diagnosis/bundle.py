"""The one file that training writes: a model and its training classes.

A bundle is a ZIP archive of `bundle.json`, `embedder.onnx` and the classes' embeddings.
The JSON member lists the SHA-256 of every other one. Nothing in it is pickled.
"""

import hashlib
import io
import json
import math
import zipfile
import zlib
from dataclasses import asdict, dataclass, field
from importlib import resources
from typing import Any, Self

import numpy as np

from slgpn.diagnosis.classes import Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.prototypes import gaussian_prototype
from slgpn.errors import InvalidBundle
from slgpn.signals.features import FrontEnd

FORMAT_VERSION = 1
MAX_BUNDLE_BYTES = 128 * 2**20
INDEX, GRAPH = "bundle.json", "embedder.onnx"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    KeyError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True)
class Calibration:
    """The classifier's settings that depend on the embedder."""

    unit: float = 1.0
    """The step in the embedding that counts as much as a factor of e in a band's power."""
    drift: float = 1.0
    """What turns 1 / precision into the variance, in those units, that a new speed brings."""
    is_spectrum: bool = False
    """Whether the embedding is a log spectrum, whose level and tilt say little of the class."""
    floor_bands: int = 0
    """So many of its last dimensions are that spectrum's floor."""

    def __post_init__(self) -> None:
        if not (0 < self.unit < math.inf and 0 < self.drift < math.inf):
            raise ValueError("A calibration's scales are finite and above 0.")
        if not isinstance(self.floor_bands, int) or self.floor_bands < 0:
            raise ValueError("A floor has a whole number of bands.")


@dataclass(frozen=True)
class ModelCard:
    name: str
    backbone: str
    description: str = ""
    data_credit: str = ""
    recipe: dict[str, Any] = field(default_factory=dict)
    """The training settings, seed included."""
    metrics: dict[str, float] = field(default_factory=dict)
    trained_on: list[str] = field(default_factory=list)
    """Fingerprints of the recordings behind the weights or the classes."""


@dataclass(frozen=True, eq=False)
class BundleClass:
    label: str
    healthy: bool
    samples: tuple[Sample, ...]


@dataclass(frozen=True, eq=False)
class Bundle:
    graph: bytes
    front_end: FrontEnd
    calibration: Calibration
    card: ModelCard
    sample_rate: float
    """The rate at which its classes were embedded."""
    classes: tuple[BundleClass, ...] = ()

    def to_bytes(self) -> bytes:
        """Equal bundles give equal bytes."""
        members = {GRAPH: self.graph}
        for number, entry in enumerate(self.classes):
            rows = Embeddings.join([sample.embeddings for sample in entry.samples])
            prototype = io.BytesIO()
            np.save(prototype, np.stack(gaussian_prototype(rows.vectors, rows.precisions)))
            members[f"classes/{number}/prototype.npy"] = prototype.getvalue()
            members[f"classes/{number}/embeddings"] = rows.to_bytes()
        index = {
            "format": FORMAT_VERSION,
            "front_end": asdict(self.front_end),
            "calibration": asdict(self.calibration),
            "card": asdict(self.card),
            "sample_rate": self.sample_rate,
            "classes": [
                {
                    "label": entry.label,
                    "healthy": entry.healthy,
                    "samples": {sample.id: len(sample.embeddings) for sample in entry.samples},
                }
                for entry in self.classes
            ],
            "sha256": {name: hashlib.sha256(data).hexdigest() for name, data in members.items()},
        }
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, data in {INDEX: json.dumps(index, indent=1).encode(), **members}.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                return cls._read(archive)
        except _DAMAGE as error:
            raise InvalidBundle(
                "This is not a whole slgpn bundle. Use the file that `slgpn train` wrote."
            ) from error

    @classmethod
    def _read(cls, archive: zipfile.ZipFile) -> Self:
        if sum(member.file_size for member in archive.infolist()) > MAX_BUNDLE_BYTES:
            raise InvalidBundle(f"A bundle may unpack to {MAX_BUNDLE_BYTES >> 20} MiB at most.")
        index = json.loads(archive.read(INDEX))
        if index["format"] > FORMAT_VERSION:
            raise InvalidBundle(
                f"The bundle has format {index['format']}, from a newer slgpn; this release reads "
                f"up to {FORMAT_VERSION}. Upgrade slgpn."
            )

        def verified(name: str) -> bytes:
            content = archive.read(name)
            if hashlib.sha256(content).hexdigest() != index["sha256"][name]:
                raise InvalidBundle(f"The checksum of {name} is wrong. Copy the bundle again.")
            return content

        classes = []
        for number, entry in enumerate(index["classes"]):
            verified(f"classes/{number}/prototype.npy")
            rows = Embeddings.from_bytes(verified(f"classes/{number}/embeddings"))
            rows.check()
            counts = entry["samples"].values()
            if min(counts) < 1 or sum(counts) != len(rows):
                raise ValueError("A class's samples do not add up to its rows.")
            samples, start = [], 0
            for sample_id, count in entry["samples"].items():
                samples.append(Sample(sample_id, rows[start : start + count]))
                start += count
            classes.append(BundleClass(entry["label"], entry["healthy"], tuple(samples)))
        return cls(
            verified(GRAPH),
            FrontEnd(**index["front_end"]),
            Calibration(**index["calibration"]),
            ModelCard(**index["card"]),
            float(index["sample_rate"]),
            tuple(classes),
        )


def shipped_bundle() -> bytes:
    """The bundle that comes with the package."""
    return resources.files("slgpn.diagnosis").joinpath("base.slgpn").read_bytes()
