import numpy as np
import pytest

from midrib import io
from midrib.cloud import Cloud
from midrib.errors import MidribError


@pytest.fixture
def cloud():
    """Georeferenced points with every part that a Cloud can have."""
    rng = np.random.default_rng(0)
    count = 50
    return Cloud(
        np.round(rng.random((count, 3)) * 100, 4) + np.array([698000, 6259000, 10]),
        {
            "rgb": rng.integers(0, 256, (count, 3)).astype(np.float32) / 255,
            "normal": rng.normal(size=(count, 3)).astype(np.float32),
            "intensity": rng.integers(0, 4000, count).astype(np.float32),
            "return_number": np.ones(count, np.float32),
            "number_of_returns": np.full(count, 2, np.float32),
        },
        labels=rng.integers(0, 70, count),
        instances=rng.integers(-1, 100_000, count),
        extras={"radius": rng.random(count), "centre": rng.random((count, 3)), "valid": np.arange(count) > 9},
    )


@pytest.fixture
def refusal():
    """Return the message with which a file is refused: one line that names it."""

    def read(path, **options):
        with pytest.raises(MidribError) as caught:
            io.read(path, **options)
        message = str(caught.value)
        assert message.startswith(f"{path}: ") and message.isprintable()
        return message

    return read
