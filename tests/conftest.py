from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real scans, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real scans are not beside this checkout")
    return folder
