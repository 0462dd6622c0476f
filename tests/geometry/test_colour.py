import numpy as np
import pytest

from midrib.errors import MidribError
from midrib.geometry.colour import delta_e94, lab_of


def test_known_colours_as_floats_and_as_bytes():
    rgb = np.array([[0, 0, 0], [255, 255, 255], [255, 0, 0], [0, 0, 255], [5, 5, 5]], np.uint8)
    lab = [[0, 0, 0], [100, 0, 0], [53.24, 80.09, 67.20], [32.30, 79.19, -107.86], [1.37, 0, 0]]
    for given in (rgb, rgb / 255):
        assert lab_of(given).dtype == np.float32
        np.testing.assert_allclose(lab_of(given), lab, atol=0.02)


def test_differences_of_lightness_count_in_full_and_those_of_vivid_colours_less():
    first = np.array([[50.0, 0, 0], [50, 40, 0], [50, 40, 0]])
    second = np.array([[60.0, 0, 0], [50, 90, 0], [50, -40, 0]])
    np.testing.assert_allclose(delta_e94(first, second), [10, 50 / 3.7, 80 / 1.6])


@pytest.mark.parametrize("rgb", [[[0.0, 255.0, 0.0]], [[0, 65535, 0]], [[0, np.nan, 0]], [0.5, 0.5, 0.5]])
def test_other_ranges_and_shapes_are_refused(rgb):
    with pytest.raises(MidribError, match="rgb must"):
        lab_of(np.array(rgb))
