from dataclasses import replace

import pytest


@pytest.fixture(scope="session")
def loads(recorded, listed):
    """Three classes at the loads of the SL-GPN paper."""
    rows = [(label, load) for label in ("inner", "normal", "outer") for load in range(3)]
    entries = listed(*((label, recorded(label, 60_000, seed=load)) for label, load in rows))
    return [replace(e, condition=f"{load}hp") for e, (_, load) in zip(entries, rows, strict=True)]


@pytest.fixture(scope="session")
def speeds(recorded, listed):
    """Three classes under two conditions, at the rate of the ISSPN paper."""
    rows = [(label, seed) for label in ("inner", "normal", "outer") for seed in range(2)]
    entries = listed(*((a, recorded(a, 120_000, rate=25_600, seed=seed)) for a, seed in rows))
    return [replace(e, condition=str(seed)) for e, (_, seed) in zip(entries, rows, strict=True)]
