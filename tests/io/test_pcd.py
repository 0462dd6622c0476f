import struct

import lzf
import numpy as np
import pytest
from pypcd4 import PointCloud

from midrib import io

# With an opaque alpha, the first is NaN as a float. Without, the second is a denormal.
COLOURS = np.array([[255, 200, 100], [0, 2, 3]], np.uint8)
PACKED = COLOURS.astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32)


def write_pcd(path, fields, sizes, types, body, data="binary", counts=None, width=2, height=1):
    lines = ["# comment", "VERSION .7", f"FIELDS {fields}", f"SIZE {sizes}", f"TYPE {types}"]
    lines += [f"COUNT {counts}"] * bool(counts)
    lines += [f"WIDTH {width}", f"HEIGHT {height}", "VIEWPOINT 1 2 3 1 0 0 0", f"POINTS {width * height}"]
    path.write_bytes("\n".join([*lines, f"DATA {data}", ""]).encode() + body)
    return path


def labelled(path):
    count = len(io.read(path))
    io.write_labelled(path, path.with_stem("copy"), np.arange(count), np.ones(count))
    return path.with_stem("copy")


@pytest.mark.parametrize(("name", "kind", "alpha"), [("rgb", "F", 0), ("rgb", "F", 255), ("rgba", "U", 255)])
def test_packed_colour_is_read_by_its_bits(tmp_path, name, kind, alpha):
    body = b"".join(struct.pack("<fffI", 1, 2, 3, bits | alpha << 24) for bits in PACKED.tolist())
    path = write_pcd(tmp_path / "a.pcd", f"x y z {name}", "4 4 4 4", f"F F F {kind}", body)
    for each in path, labelled(path):
        np.testing.assert_allclose(io.read(each).channels["rgb"] * 255, COLOURS, rtol=1e-6)
    assert PointCloud.from_path(labelled(path)).pc_data[name].tobytes() == body[12:16] + body[28:]


def test_text_stays_text_and_keeps_its_packed_colour(tmp_path):
    rows = "".join(f"1.5\t2  3 {value!r} \r\n" for value in PACKED.view(np.float32).tolist())
    path = write_pcd(tmp_path / "a.pcd", "x y z rgb", "4 4 4 4", "F F F F", rows.encode(), "ascii")
    copy = labelled(path)
    assert "FIELDS x y z rgb label confidence" in copy.read_text()
    np.testing.assert_allclose(io.read(copy).channels["rgb"] * 255, COLOURS, rtol=1e-6)


def test_one_point_as_text(tmp_path):
    path = write_pcd(tmp_path / "a.pcd", "x y z", "8 8 8", "F F F", b"6000000.001 2 3\n", "ascii", width=1)
    assert io.read(labelled(path)).xyz.tolist() == [[6000000.001, 2, 3]]


def test_padding_from_ros_is_stepped_over(tmp_path):
    body = b"".join(struct.pack("<fff4sf12s", i, 2, 3, b"junk", 7 + i, b"more junk") for i in range(2))
    path = write_pcd(
        tmp_path / "a.pcd", "x y z _ intensity _", "4 4 4 1 4 1", "F F F U F U", body, counts="1 1 1 4 1 12"
    )
    for cloud in io.read(path), io.read(labelled(path)):
        assert cloud.xyz.tolist() == [[0, 2, 3], [1, 2, 3]]
        assert cloud.channels["intensity"].tolist() == [7, 8]
        assert cloud.extras.keys() <= {"confidence"}


def test_a_compressed_field_with_several_values_a_point(tmp_path):
    plain = np.float32([1, 2, 0, 0, 0, 0, *range(40)]).tobytes()
    packed = lzf.compress(plain, 1000)
    body = struct.pack("<II", len(packed), len(plain)) + packed
    path = write_pcd(
        tmp_path / "a.pcd", "x y z fpfh", "4 4 4 4", "F F F F", body, "binary_compressed", "1 1 1 20"
    )
    for each in path, labelled(path):
        np.testing.assert_array_equal(io.read(each).extras["fpfh"], np.arange(40).reshape(2, 20))


def test_an_organised_cloud_keeps_its_grid_its_gaps_and_its_viewpoint(tmp_path):
    xyz = np.arange(18, dtype=np.float32).reshape(6, 3)
    xyz[[0, 4]] = np.nan
    copy = labelled(
        write_pcd(tmp_path / "a.pcd", "x y z", "4 4 4", "F F F", xyz.tobytes(), width=3, height=2)
    )
    header = PointCloud.from_path(copy).metadata
    assert (header.width, header.height, header.viewpoint[:3]) == (3, 2, (1, 2, 3))
    np.testing.assert_array_equal(io.read(copy).xyz, xyz)


@pytest.mark.parametrize(("data", "body"), [("binary", bytes(24)), ("ascii", b"1 2 3\n4 5 6\n")])
def test_a_header_that_promises_too_much(tmp_path, refusal, data, body):
    path = write_pcd(tmp_path / "a.pcd", "x y z", "4 4 4", "F F F", body, data, width=10**12)
    assert "promises 1000000000000 points, but there are 2" in refusal(path)
