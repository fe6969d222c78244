import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not part of the repository."""
    folder = os.environ.get("IMBREPORT_TEST_DATA")
    if not folder:
        pytest.skip("IMBREPORT_TEST_DATA is not set")
    return Path(folder)
