import numpy as np
import pytest
from scipy.special import softmax

from midrib.evaluation.calibration import best_temperature, calibration_counts, calibration_rows


def test_the_error_by_hand():
    counts = calibration_counts(np.array([0.5, 0.5, 1, 1, 1, 0.96]), np.array([1, 1, 1, 1, 0, 0], bool))
    low, high, both = calibration_rows(counts)
    assert low == ["0.47 to 0.53", 2, 0.5, 1, 0.5] and high[1:] == pytest.approx([4, 0.99, 0.5, 0.49])
    # Too little confidence in one bin does not make up for too much in another.
    assert both[1:] == pytest.approx([6, 4.96 / 6, 4 / 6, (2 * 0.5 + 4 * 0.49) / 6])


@pytest.mark.parametrize("temperature", [0.7, 1, 2])
def test_the_temperature_that_made_the_labels_is_found(temperature):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2, (20_000, 4))
    labels = rng.multinomial(1, softmax(scores / temperature, axis=1)).argmax(axis=1)
    labels[::2] = -1
    assert best_temperature(scores, labels) == pytest.approx(temperature, rel=0.07)
