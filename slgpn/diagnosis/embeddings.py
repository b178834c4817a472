"""Recordings as a model sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from slgpn.diagnosis.agreement import CODES
from slgpn.signals.arrays import Floats, Indices, Mask

_HEADER_BYTES = 4
_SCALARS = 5


@dataclass(frozen=True, eq=False)
class Embeddings:
    """One row a stretch of signal."""

    vectors: Floats
    precisions: Floats
    points: Floats
    """The length behind each row, at the catalog's rate."""
    rpm: Floats
    """NaN where no motion was given."""
    located: Floats
    """What the envelope analysis found: see `slgpn.diagnosis.agreement`."""
    coverage: Floats
    """The share of the spectrum's bands, from the lowest up, that resampling left as they were."""
    kurtosis: Floats
    """3 for noise, and more with impacts, which a mean spectrum hardly shows. Stray knocks are
    left out: see `slgpn.diagnosis.impacts`."""

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: slice | Indices | Mask) -> Self:
        return type(self)(*(column[rows] for column in self._columns()))

    def _columns(self) -> tuple[Floats, ...]:
        facts = self.points, self.rpm, self.located, self.coverage, self.kurtosis
        return self.vectors, self.precisions, *facts

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        columns = zip(*(part._columns() for part in parts), strict=True)
        return cls(*(np.concatenate(column) for column in columns))

    def check(self) -> None:
        """Raises ValueError unless a model could have given these rows."""
        positive = np.column_stack([self.precisions, self.points, self.coverage])
        finite = all(np.isfinite(part).all() for part in (self.vectors, self.kurtosis, positive))
        if not (finite and (positive > 0).all() and np.isin(self.located, CODES).all()):
            raise ValueError("An embedding holds impossible values.")

    def to_bytes(self) -> bytes:
        """The stored form, in bundles and in the registry: the dimension, then float32 rows."""
        dim: int = self.vectors.shape[1]
        table: Floats = np.column_stack(self._columns()).astype("<f4")
        return dim.to_bytes(_HEADER_BYTES, "little") + table.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises ValueError unless `data` holds whole rows."""
        dim = int.from_bytes(data[:_HEADER_BYTES], "little")
        table = np.frombuffer(data, "<f4", offset=_HEADER_BYTES).reshape(-1, 2 * dim + _SCALARS)
        return cls(table[:, :dim], table[:, dim : 2 * dim], *table[:, 2 * dim :].T)
