import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings: cwru, cwru-fan-end, hit, uestc and formats."""
    folder = os.environ.get("SLGPN_TEST_DATA")
    if not folder:
        pytest.skip("SLGPN_TEST_DATA does not name the folder of real recordings")
    return Path(folder).resolve()
