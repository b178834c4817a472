from dataclasses import replace

import numpy as np
import pytest

from slgpn.diagnosis.bundle import Bundle, shipped_bundle
from slgpn.diagnosis.model import Model
from slgpn.errors import InvalidBundle

SHIPPED = Bundle.from_bytes(shipped_bundle())


def with_one_sample(**columns):
    sample = SHIPPED.classes[0].samples[0]
    rows = replace(
        sample.embeddings, **{k: f(getattr(sample.embeddings, k)) for k, f in columns.items()}
    )
    entry = replace(SHIPPED.classes[0], samples=(replace(sample, embeddings=rows),))
    return replace(SHIPPED, classes=(entry,)).to_bytes()


def test_a_bundle_is_written_as_it_was_read():
    again = Bundle.from_bytes(SHIPPED.to_bytes())
    assert (again.graph, again.calibration, again.card) == (
        SHIPPED.graph,
        SHIPPED.calibration,
        SHIPPED.card,
    )
    assert again.to_bytes() == SHIPPED.to_bytes()


@pytest.mark.parametrize("position", np.linspace(100, len(shipped_bundle()) - 30, 8, dtype=int))
def test_a_truncated_bundle_is_refused(position):
    with pytest.raises(InvalidBundle):
        Bundle.from_bytes(shipped_bundle()[:position])


@pytest.mark.parametrize(
    "columns",
    [{"vectors": lambda v: v * np.nan}, {"points": np.zeros_like}, {"located": lambda v: v + 99}],
)
def test_impossible_embeddings_are_refused(columns):
    with pytest.raises(InvalidBundle):
        Bundle.from_bytes(with_one_sample(**columns))


def test_classes_from_another_graph_are_refused():
    data = with_one_sample(vectors=lambda v: v[:, :50], precisions=lambda v: v[:, :50])
    with pytest.raises(InvalidBundle, match="not embedded by its graph"):
        Model(Bundle.from_bytes(data))


@pytest.mark.parametrize(("offset", "value"), [(6, 99), (8, 1), (10, 12), (10, 99)])
def test_a_damaged_directory_is_refused(offset, value):
    """It asks for a later ZIP version, a password, or another way of packing."""
    data = bytearray(shipped_bundle())
    data[data.rindex(b"PK\x01\x02") + offset] = value
    with pytest.raises(InvalidBundle):
        Bundle.from_bytes(bytes(data))
