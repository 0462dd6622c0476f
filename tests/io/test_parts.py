import numpy as np
import pytest

from midrib import io
from midrib.errors import MidribError

CODES = {"ceiling": 0, "wall": 2, "office_chair": 8}


@pytest.fixture
def room(tmp_path):
    files = {
        "wall_3 (1).txt": b"7 -9.1\x100 9 1 1 1\n",
        "ceiling_1.txt": b"1 2 3 10 20 30\n4 5 6 185\x00187 182\n",
        "office_chair_12.txt": b"0 0 0 0.0 1.0 0.0 \n",
        ".DS_Store": b"\x00\x00\x00\x01Bud1",
        "._wall_1.txt": b"\x00\x05\x16\x07",
        "Icon": b"",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


def test_room_with_blemishes(room):
    names = [path.name for path in io.part_files(room)]
    assert names == ["ceiling_1.txt", "office_chair_12.txt", "wall_3 (1).txt"]
    cloud = io.read_parts(room, CODES, columns=["x", "y", "z", "r", "g", "b"])
    assert cloud.xyz.tolist() == [[1, 2, 3], [4, 5, 6], [0, 0, 0], [7, -9.1, 9]]
    assert (cloud.labels.tolist(), cloud.instances.tolist()) == ([0, 0, 8, 2], [0, 0, 1, 2])
    colours = [[10, 20, 30], [185, 187, 182], [0, 1, 0], [1, 1, 1]]
    np.testing.assert_allclose(cloud.channels["rgb"] * 255, colours, rtol=1e-6)


def test_one_dark_part_is_not_taken_for_normals(room):
    assert list(io.read_parts(room, CODES).channels) == ["rgb"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("stairs_1.txt", "1 2 3 4 5 6", "the class 'stairs' is not among ceiling, wall"),
        ("wall_9.txt", "1 2 3", "the rows have 3 values"),
        ("wall_9.txt", "1 2 ? 4 5 6", "z is '.' at point 1"),
    ],
)
def test_faulty_part_is_named(room, name, text, cause):
    (room / name).write_text(text)
    with pytest.raises(MidribError, match=f"{name}: {cause}"):
        io.read_parts(room, CODES)


def test_folder_without_parts(tmp_path):
    with pytest.raises(MidribError, match="no files are named like"):
        io.read_parts(tmp_path, CODES)
    with pytest.raises(MidribError, match="No such file"):
        io.read_parts(tmp_path / "absent", CODES)
