import laspy
import numpy as np
import pytest
from pye57 import E57, libe57

from midrib import io

POINTS = {"cartesianX": [1, 0], "cartesianY": [0, 2], "cartesianZ": [0, 3]}


def write_e57(path, *scans):
    """Each scan is its fields, and a tree of the numbers in its header."""
    with E57(str(path), "w") as e57:
        image = e57.image_file

        def tree(values):
            if not isinstance(values, dict):
                return libe57.FloatNode(image, float(values))
            node = libe57.StructureNode(image)
            for name, inner in values.items():
                node.set(name, tree(inner))
            return node

        for fields, header in scans:
            scan, prototype = tree(header), libe57.StructureNode(image)
            for name in fields:
                is_whole = name.startswith("color") or name.endswith("State")
                prototype.set(name, libe57.IntegerNode(image, 0, 0, 65535) if is_whole else tree(0))
            points = libe57.CompressedVectorNode(image, prototype, libe57.VectorNode(image, True))
            scan.set("points", points)
            e57.data3d.append(scan)
            arrays = {name: np.array(values, float) for name, values in fields.items()}
            buffers = libe57.VectorSourceDestBuffer()
            for name, array in arrays.items():
                buffers.append(libe57.SourceDestBuffer(image, name, array, len(array), True, True))
            writer = points.writer(buffers)
            writer.write(len(array))
            writer.close()
    return path


def test_every_scan_is_moved_by_whatever_pose_it_has(tmp_path):
    far, quarter_turn = {"x": 6e6 + 0.001, "y": 0, "z": 0}, {"z": 0.5**0.5, "x": 0, "y": 0, "w": 0.5**0.5}
    poses = [{}, {"pose": {"translation": far}}, {"pose": {"rotation": quarter_turn, "translation": far}}]
    cloud = io.read(write_e57(tmp_path / "a.e57", *((POINTS, pose) for pose in poses)))
    expected = np.array([[1, 0, 0], [0, 2, 3], [1, 0, 0], [0, 2, 3], [0, 1, 0], [-2, 0, 3]], float)
    expected[2:, 0] += far["x"]
    np.testing.assert_allclose(cloud.xyz, expected, rtol=0, atol=1e-8)
    assert cloud.extras["scan"].tolist() == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize(("limit", "white"), [(255, 255), (4095, 4095), (None, 65535)])
def test_colour_is_scaled_by_its_declared_limits(tmp_path, limit, white):
    names = "colorRed", "colorGreen", "colorBlue"
    limits = {f"{name}{end}": value for name in names for end, value in (("Minimum", 0), ("Maximum", limit))}
    scan = POINTS | dict.fromkeys(names, (200, 10)), {"colorLimits": limits} if limit else {}
    rgb = io.read(write_e57(tmp_path / "a.e57", scan)).channels["rgb"]
    np.testing.assert_allclose(rgb[:, 1] * white, [200, 10], rtol=1e-6)


def test_spherical_scans_and_rays_without_a_return(tmp_path):
    fields = {
        "sphericalRange": [2, 0, 3],
        "sphericalAzimuth": [np.pi / 2, 0, 0],
        "sphericalElevation": [0, 0, np.pi / 2],
        "sphericalInvalidState": [0, 2, 0],
    }
    cloud = io.read(write_e57(tmp_path / "a.e57", (fields, {})))
    np.testing.assert_allclose(cloud.xyz, [[0, 2, 0], [np.nan] * 3, [0, 0, 3]], atol=1e-12)


def test_a_labelled_copy_is_laz_with_every_row(tmp_path):
    first = POINTS | {"intensity": [0.25, 0.5], "cartesianInvalidState": [0, 1]}
    path = write_e57(tmp_path / "a.e57", (first, {}), (POINTS, {}))
    io.write_labelled(path, tmp_path / "b.e57", [1, 2, 3, 4], [1, 1, 1, 1])
    las = laspy.read(tmp_path / "b.laz")
    assert (list(las.classification), list(las.withheld)) == ([1, 2, 3, 4], [0, 1, 0, 0])
    assert io.read(tmp_path / "b.laz").channels["intensity"].tolist() == [0.25, 0.5, 0, 0]


def test_a_cut_file(tmp_path, refusal):
    path = write_e57(tmp_path / "a.e57", (POINTS, {}))
    size = path.stat().st_size
    path.write_bytes(path.read_bytes()[:1024])
    assert f"promises {size} bytes, but there are 1024" in refusal(path)
