import numpy as np
import pytest

from midrib import io

XYZ = np.arange(12.0).reshape(4, 3) + 0.5
RGB = np.arange(12).reshape(4, 3) * 20


@pytest.mark.parametrize("shape", [(4, 6), (2, 2, 6)])
@pytest.mark.parametrize("dtype", ["<f4", ">f8"])
def test_plain_columns_are_named_as_in_text(tmp_path, shape, dtype):
    np.save(tmp_path / "a.npy", np.asfortranarray(np.c_[XYZ, RGB].reshape(shape).astype(dtype)))
    cloud = io.read(tmp_path / "a.npy")
    np.testing.assert_array_equal(cloud.xyz, XYZ)
    np.testing.assert_allclose(cloud.channels["rgb"] * 255, RGB, rtol=1e-6)
    assert cloud.labels is None


def test_named_columns_and_a_copy_that_keeps_the_skipped_ones(tmp_path):
    np.save(tmp_path / "a.npy", np.c_[RGB[:, :2], XYZ, [1, 2, 1, 2]])
    columns = ["_", "_", "x", "y", "z", "label"]
    assert io.read(tmp_path / "a.npy", columns=columns).labels.tolist() == [1, 2, 1, 2]
    io.write_labelled(tmp_path / "a.npy", tmp_path / "b.npy", [5] * 4, [1] * 4, columns=columns)
    assert np.load(tmp_path / "b.npy")[1].tolist() == (60, 80, 3.5, 4.5, 5.5, 5, 1)
    assert io.read(tmp_path / "b.npy").labels.tolist() == [5] * 4


def test_an_archive_of_arrays_with_the_usual_names(tmp_path):
    np.savez(
        tmp_path / "a.npz", pose=np.eye(3), color=RGB, coord=XYZ, labels=[[1], [2], [3], [4]], name="hall"
    )
    cloud = io.read(tmp_path / "a.npz")
    np.testing.assert_array_equal(cloud.xyz, XYZ)
    assert ([*cloud.channels], cloud.labels.tolist(), cloud.extras) == (["rgb"], [1, 2, 3, 4], {})
    io.write_labelled(tmp_path / "a.npz", tmp_path / "b.npz", [5] * 4, [1] * 4)
    with np.load(tmp_path / "b.npz") as copy:
        assert copy.files == ["pose", "color", "coord", "labels", "name", "confidence"]
        assert copy["labels"].tolist() == [5] * 4


@pytest.mark.parametrize(
    ("array", "cause"),
    [(np.zeros(9), "shape (9,)"), (np.zeros((3, 500)), "transpose"), (np.array([{}]), "pickle")],
)
def test_arrays_that_are_no_cloud(tmp_path, refusal, array, cause):
    np.save(tmp_path / "a.npy", array)
    assert cause in refusal(tmp_path / "a.npy")


def test_a_cut_array(tmp_path, refusal):
    np.save(tmp_path / "a.npy", XYZ)
    (tmp_path / "a.npy").write_bytes((tmp_path / "a.npy").read_bytes()[:-24])
    assert "promises 4 points, but there are 3" in refusal(tmp_path / "a.npy")
