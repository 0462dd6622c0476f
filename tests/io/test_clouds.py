"""What holds for every format."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from midrib import io
from midrib.cloud import Cloud
from midrib.errors import MidribError
from midrib.io import scans

every_format = pytest.mark.parametrize("suffix", sorted({*io.SUFFIXES} - {".e57"}))


def assert_same(found, expected):
    np.testing.assert_allclose(found.xyz, expected.xyz, rtol=0, atol=1e-8)
    assert found.channels.keys() == expected.channels.keys()
    for name, values in expected.channels.items():
        np.testing.assert_allclose(found.channels[name], values, atol=1e-5, strict=True)
    np.testing.assert_array_equal(found.labels, expected.labels, strict=True)
    np.testing.assert_array_equal(found.instances, expected.instances, strict=True)
    for name, values in expected.extras.items():
        np.testing.assert_array_equal(found.extras[name], values)


def read_table(tmp_path, options=None, **columns):
    pq.write_table(pa.table({"X": [0.0, 1], "Y": [2.0, 3], "Z": [4.0, 5], **columns}), tmp_path / "a.parquet")
    return io.read(tmp_path / "a.parquet", **(options or {}))


@every_format
def test_round_trip(cloud, tmp_path, suffix):
    path = tmp_path / f"a{suffix.upper()}"
    io.write(cloud, path)
    assert_same(io.read(path), cloud)
    assert list(tmp_path.iterdir()) == [path]


@every_format
def test_round_trip_of_values_beyond_the_usual_types(cloud, tmp_path, suffix):
    fine = np.linspace(0, 1, 3 * len(cloud), dtype=np.float32).reshape(-1, 3)
    odd = replace(cloud, channels={"rgb": fine, "intensity": -fine[:, 0]}, labels=cloud.labels * 2**33 - 1)
    io.write(odd, tmp_path / f"a{suffix}")
    assert_same(io.read(tmp_path / f"a{suffix}"), odd)


@every_format
def test_no_points(cloud, tmp_path, suffix):
    io.write(cloud[:0], tmp_path / f"a{suffix}")
    io.write_labelled(tmp_path / f"a{suffix}", tmp_path / f"b{suffix}", [], [])
    assert io.read(tmp_path / f"a{suffix}").xyz.shape == io.read(tmp_path / f"b{suffix}").xyz.shape == (0, 3)


@pytest.mark.parametrize("suffix", [".ply", ".pcd", ".parquet", ".csv", ".xyz", ".npy", ".npz"])
def test_points_that_are_not_finite_stay_in_place(tmp_path, suffix):
    xyz = np.array([[np.nan] * 3, [1, 2, 3], [np.inf, 0, 0], [np.nan] * 3])
    io.write(Cloud(xyz), tmp_path / f"a{suffix}")
    np.testing.assert_array_equal(io.read(tmp_path / f"a{suffix}").xyz, xyz)


@every_format
@pytest.mark.parametrize("had_labels", [True, False])
def test_labelled_copy(cloud, tmp_path, suffix, had_labels):
    source, copy, again = (tmp_path / f"{name}{suffix}" for name in "abc")
    io.write(cloud if had_labels else replace(cloud, labels=None), source)
    codes = np.arange(len(cloud))
    io.write_labelled(source, copy, codes[::-1], np.ones(len(cloud)))
    io.write_labelled(copy, again, codes, codes / 64)
    assert_same(
        io.read(again), replace(cloud, labels=codes, extras=cloud.extras | {"confidence": codes / 64})
    )


@every_format
def test_labelled_copy_into_a_new_field(cloud, tmp_path, suffix):
    source, copy = tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
    io.write(cloud, source)
    io.write_labelled(source, copy, cloud.labels + 300, np.ones(len(cloud)), label_field="guess")
    assert np.array_equal(io.read(copy, label_field="guess").labels, cloud.labels + 300)
    assert np.array_equal(io.read(copy).labels, cloud.labels)


@every_format
def test_labelled_copy_in_another_format(cloud, tmp_path, suffix):
    io.write(cloud, tmp_path / "a.ply")
    codes = np.arange(len(cloud))
    io.write_labelled(tmp_path / "a.ply", tmp_path / f"b{suffix}", codes, codes / 64)
    expected = replace(cloud, labels=codes, extras=cloud.extras | {"confidence": codes / 64})
    assert_same(io.read(tmp_path / f"b{suffix}"), expected)


@every_format
@pytest.mark.parametrize("seed", range(6))
def test_random_clouds_survive_a_round_trip(tmp_path, suffix, seed):
    rng = np.random.default_rng(seed)
    count = rng.choice([1, 2, 3, 40, 700])
    xyz = rng.uniform(-1e7, 1e7, 3).round() + (rng.normal(size=(count, 3)) * 10 ** rng.uniform(-1, 4)).round(
        3
    )
    channels = {
        "rgb": rng.integers(1, 256, (count, 3)).astype(np.float32) / 255,
        "normal": rng.normal(size=(count, 3)).astype(np.float32),
        "intensity": rng.integers(1, 2**16, count).astype(np.float32),
    }
    types = rng.choice(["u1", "i1", "u2", "i4", "f4", "f8"], 3)
    extras = {f"extra{i}": rng.integers(0, 100, count).astype(kind) for i, kind in enumerate(types)}
    present = {name: values for name, values in channels.items() if rng.random() < 0.6}
    cloud = Cloud(xyz, present, rng.integers(0, 256, count), extras=extras)
    io.write(cloud, tmp_path / f"a{suffix}")
    assert_same(io.read(tmp_path / f"a{suffix}"), cloud)


@every_format
def test_chunks_make_the_same_cloud_and_the_same_copy(cloud, tmp_path, monkeypatch, suffix):
    cloud.channels["rgb"][:20], cloud.channels["intensity"][:20] = 0, 0  # as if the file had neither
    cloud.channels["rgb"][20:40] = 1 / 255  # as if it had less depth
    io.write(cloud, tmp_path / f"a{suffix}")
    monkeypatch.setattr(scans, "CHUNK_POINTS", 20)
    file = io.CloudFile(tmp_path / f"a{suffix}")
    for start, chunk in zip([0, 20, 40], file.chunks(), strict=True):
        assert_same(chunk, cloud[start : start + 20])
    assert_same(file.every(3), cloud[::3])
    np.testing.assert_allclose(file.overview.bounds, [cloud.xyz.min(0), cloud.xyz.max(0)], rtol=0, atol=1e-8)
    io.write_labelled(file.path, tmp_path / f"b{suffix}", np.arange(50), np.ones(50))
    assert_same(io.read(tmp_path / f"b{suffix}"), replace(cloud, labels=np.arange(50)))


@pytest.mark.parametrize("name", ["a.e57", "a.copc.laz"])
def test_formats_that_are_only_read(cloud, tmp_path, name):
    with pytest.raises(MidribError, match=r"write a\.laz instead"):
        io.write(cloud, tmp_path / name)


@pytest.mark.parametrize(
    ("name", "count", "cause"),
    [("a.ply", 50, "never overwritten"), ("b.doc", 50, "not a known format"), ("b.ply", 3, "50 points")],
)
def test_refused_copy_leaves_nothing(cloud, tmp_path, name, count, cause):
    io.write(cloud, tmp_path / "a.ply")
    with pytest.raises(MidribError, match=cause):
        io.write_labelled(tmp_path / "a.ply", tmp_path / name, np.ones(count), np.ones(count))
    assert [path.name for path in tmp_path.iterdir()] == ["a.ply"]
    assert_same(io.read(tmp_path / "a.ply"), cloud)


@pytest.mark.parametrize("suffix", io.SUFFIXES)
def test_missing_empty_and_foreign_files(tmp_path, refusal, suffix):
    path = tmp_path / f"a{suffix}"
    assert "No such file" in refusal(path)
    path.touch()
    assert "no bytes" in refusal(path)
    for content in (b"Dear reader,\nthis is a letter.\n" * 20, bytes(range(256))):
        path.write_bytes(content)
        assert "; " in refusal(path)
        assert path.read_bytes() == content


def test_unknown_suffix(cloud, tmp_path, refusal):
    (tmp_path / "a.doc").write_text("1 2 3")
    assert ".laz" in refusal(tmp_path / "a.doc")
    with pytest.raises(MidribError, match="not a known format"):
        io.write(cloud, tmp_path / "a.doc")


@pytest.mark.parametrize("suffix", [".las", ".laz", ".ply", ".pcd", ".parquet", ".npy", ".npz"])
def test_cut_files(cloud, tmp_path, refusal, capfd, suffix):
    path = tmp_path / f"a{suffix}"
    io.write(cloud, path)
    whole = path.read_bytes()
    for size in range(10, len(whole) - 16, 97):
        path.write_bytes(whole[:size])
        assert "cut off" in refusal(path)
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("stored", "white"),
    [([0.5, 1.0], 1), ([0, 1], 255), ([3.0, 255.0], 255), (np.uint16([3, 200]), 255), ([3, 256], 65535)],
)
def test_colour_depth_is_decided_for_the_file(tmp_path, stored, white):
    rgb = read_table(tmp_path, R=stored, G=[0, 0], B=[0, 0]).channels["rgb"]
    np.testing.assert_allclose(rgb[:, 0], np.divide(stored, white), rtol=1e-6)


def test_black_is_no_colour(tmp_path):
    assert read_table(tmp_path, red=[0, 0], green=[0, 0], blue=[0, 0]).channels == {}


def test_names_and_float_labels(tmp_path):
    normal = {"Normal_X": [1, 1], "normal y": [0, 0], "NZ": [0, 0]}
    cloud = read_table(tmp_path, X_noise=[7, 8], scalar_Label=[2.0, 5.0], InstanceId=[1, 9], **normal)
    assert (cloud.labels.tolist(), cloud.instances.tolist()) == ([2, 5], [1, 9])
    assert cloud.channels["normal"].tolist() == [[1, 0, 0]] * 2
    assert list(cloud.extras) == ["X_noise"]


def test_named_fields(tmp_path):
    options = {"label_field": "Truth", "instance_field": "tree"}
    cloud = read_table(tmp_path, options, classification=[1, 1], truth=[3, 4], tree=[5, 6])
    assert (cloud.labels.tolist(), cloud.instances.tolist()) == ([3, 4], [5, 6])
    io.write(cloud, tmp_path / "b.ply")
    assert io.read(tmp_path / "b.ply").extras["extra_classification"].tolist() == [1, 1]
    with pytest.raises(MidribError, match="no field 'Truth'; name one of X, Y, Z, other"):
        read_table(tmp_path, options, other=[0, 0])


@pytest.mark.parametrize("bad", [[1, 2.5], [1, np.inf], ["1", "tree"]])
def test_labels_must_be_whole_numbers(tmp_path, bad):
    with pytest.raises(MidribError, match=r"label is .* at point 2"):
        read_table(tmp_path, label=bad)


def test_a_missing_label_is_minus_one(tmp_path):
    assert read_table(tmp_path, label=[1, None], instance=[np.nan, 4]).labels.tolist() == [1, -1]


def test_import_loads_no_format_library():
    script = "import sys, midrib.io; print({'laspy', 'plyfile', 'pyarrow', 'pye57'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
