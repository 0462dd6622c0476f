import sys

import numpy as np
import pyarrow as pa
import pytest

from midrib import Cloud, MidribError


def parts(cloud):
    return cloud.xyz, cloud.channels, cloud.labels, cloud.instances, cloud.extras


@pytest.fixture
def open3d():
    return pytest.importorskip("open3d", exc_type=ImportError)


def test_arrow_there_and_back(cloud):
    table = cloud.to_arrow()
    assert table["classification"].to_pylist() == cloud.labels.tolist()
    np.testing.assert_equal(parts(Cloud.from_arrow(table)), parts(cloud))


def test_an_arrow_table_from_elsewhere():
    xyz = pa.FixedSizeListArray.from_arrays(pa.array(np.arange(6.0)), 3)
    cloud = Cloud.from_arrow(pa.table({"xyz": xyz, "Label": [4, 5]}))
    assert (cloud.xyz.tolist(), cloud.labels.tolist()) == ([[0, 1, 2], [3, 4, 5]], [4, 5])


def test_open3d_there_and_back(open3d, cloud):
    points = cloud.to_open3d()
    assert isinstance(points, open3d.geometry.PointCloud)
    back = Cloud.from_open3d(points)
    np.testing.assert_equal(
        (back.xyz, back.channels), (cloud.xyz, {n: cloud.channels[n] for n in ("rgb", "normal")})
    )
    np.testing.assert_equal(parts(Cloud.from_open3d(cloud.to_open3d(tensor=True))), parts(cloud))


@pytest.mark.parametrize("tensor", [False, True])
def test_open3d_without_points(open3d, cloud, tensor):
    assert Cloud.from_open3d(cloud[:0].to_open3d(tensor=tensor)).xyz.shape == (0, 3)


def test_without_open3d_the_error_says_how_to_get_it(cloud, monkeypatch):
    monkeypatch.setitem(sys.modules, "open3d", None)
    with pytest.raises(MidribError, match=r"midrib\[view\]"):
        cloud.to_open3d()
