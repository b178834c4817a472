"""Recordings as a model sees them."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from slgpn.signals.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Embeddings:
    """One row a stretch of signal."""

    vectors: Floats
    precisions: Floats
    points: Floats
    """The length behind each row, at the catalog's rate."""
    rpm: Floats
    """NaN where no motion was given."""

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: slice | Indices) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def to_bytes(self) -> bytes:
        """The stored form, in bundles and in the registry."""
        table = np.column_stack([self.points, self.rpm, self.vectors, self.precisions])
        buffer = io.BytesIO()
        np.save(buffer, table.astype("<f4"))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        table = np.load(io.BytesIO(data))
        vectors, precisions = np.split(table[:, 2:], 2, axis=1)
        return cls(vectors, precisions, table[:, 0], table[:, 1])
