import struct
from ast import literal_eval

import numpy as np
import pytest
from plyfile import PlyData

from midrib import io

HEADER = """ply
format ascii 1.0
comment scanned on Monday
obj_info a corner
element vertex 3
property float x
property float y
property float z
property list uchar float weights
property uchar label
element face 1
property list uchar int vertex_indices
end_header
"""
ROWS = """\
0 0 0 1 0.5 1
1 0 0 2 0.25 0.75 1
0 1 0 0 2
3 0 1 2
"""
MESH = HEADER + ROWS
BIG_ENDIAN_ROWS = struct.pack(">3fBfB 3fB2fB 3fBB B3i", *map(literal_eval, ROWS.split()))

# plyfile reads an empty list with numpy.loadtxt, which warns.
pytestmark = pytest.mark.filterwarnings("ignore:loadtxt")


@pytest.mark.parametrize("text", [True, False])
def test_copy_of_a_mesh(tmp_path, text):
    binary = HEADER.replace("ascii", "binary_big_endian").encode() + BIG_ENDIAN_ROWS
    (tmp_path / "a.ply").write_bytes(MESH.replace("\n", "\r\n").encode() if text else binary)
    io.write_labelled(tmp_path / "a.ply", tmp_path / "b.ply", [7, 8, 300], [0.5, 0.25, 1])
    copy = PlyData.read(tmp_path / "b.ply")
    assert (copy.text, copy.comments, copy.obj_info) == (text, ["scanned on Monday"], ["a corner"])
    assert copy["face"]["vertex_indices"][0].tolist() == [0, 1, 2]
    assert copy["vertex"]["label"].tolist() == [7, 8, 300]
    assert copy["vertex"]["scalar_confidence"].tolist() == [0.5, 0.25, 1]
    assert io.read(tmp_path / "b.ply").xyz.tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    assert copy["vertex"]["weights"][1].tolist() == [0.25, 0.75]


@pytest.mark.parametrize("end", ["0 1 0 0 2", " 0 0 2", "3 0 1 2"])
def test_cut_ascii(tmp_path, refusal, end):
    (tmp_path / "a.ply").write_text(MESH[: MESH.rindex(end)])
    assert "cut off" in refusal(tmp_path / "a.ply")


def test_written_types_and_names(cloud, tmp_path):
    io.write(cloud, tmp_path / "a.ply")
    types = PlyData.read(tmp_path / "a.ply")["vertex"].data.dtype
    assert (types["x"], types["red"], types["scalar_classification"]) == (np.float64, np.uint8, np.int32)


@pytest.mark.parametrize("promised", [5, 10**13])
@pytest.mark.parametrize(
    ("kind", "body"), [("ascii", b"1 2 3\n4 5 6\n"), ("binary_little_endian", bytes(24))]
)
def test_a_header_that_promises_too_much(tmp_path, refusal, promised, kind, body):
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat {kind} 1.0\nelement vertex {promised}\n{properties}end_header\n"
    (tmp_path / "a.ply").write_bytes(header.encode() + body)
    assert f"promises {promised} points, but there are 2" in refusal(tmp_path / "a.ply")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_with_points_alone_stays_text_with_its_types_and_comments(tmp_path, newline):
    properties = "".join(f"property {each}\n" for each in ("float x", "double y", "float z", "uchar tag"))
    faces = "element face 0\nproperty list uchar int vertex_indices\n"
    text = f"ply\nformat ascii 1.0\ncomment mine\nelement vertex 2\n{properties}{faces}end_header\n"
    (tmp_path / "a.ply").write_text(text + "0.1 6000000.001 nan 255 \n1 2\t3 4\n", newline=newline)
    io.write_labelled(tmp_path / "a.ply", tmp_path / "b.ply", [7, 8], [0.5, 1])
    before, after = (PlyData.read(tmp_path / name) for name in ("a.ply", "b.ply"))
    assert after.text and after.comments == ["mine"] and "face" in after
    for name in "x", "y", "z", "tag":
        np.testing.assert_array_equal(after["vertex"][name], before["vertex"][name], strict=True)
    assert after["vertex"]["scalar_classification"].tolist() == [7, 8]
