"""From a file to its labelled copy."""

import os
from dataclasses import replace

import laspy
import numpy as np
import pytest
from sklearn.metrics import homogeneity_score

import midrib
from midrib.io import scans
from midrib.simulate import town

TOWN = town(1, 24)
WRITABLE = [".las", ".laz", ".ply", ".pcd", ".csv", ".xyz", ".parquet", ".npy", ".npz"]


@pytest.fixture
def label(tmp_path):
    def run(model, cloud, suffix=".laz", **options):
        midrib.write(cloud, tmp_path / f"in{suffix}")
        return midrib.read(
            midrib.label_file(model, tmp_path / f"in{suffix}", tmp_path / f"out{suffix}", **options)
        )

    return run


def with_codes(*codes):
    return replace(TOWN, labels=np.resize(codes, len(TOWN)))


@pytest.mark.parametrize("suffix", WRITABLE)
def test_a_file_gets_the_labels_that_the_cloud_gets(town_model, label, monkeypatch, suffix):
    monkeypatch.setattr(scans, "CHUNK_POINTS", 2500)
    source = replace(TOWN, xyz=TOWN.xyz.round(3), labels=None)
    copy, expected = label(town_model, source, suffix, probabilities=True), town_model.predict_proba(source)
    np.testing.assert_allclose(copy.xyz, source.xyz, rtol=0, atol=1e-8)
    assert (copy.labels == expected.argmax(axis=1)).mean() > 0.995
    shares = np.column_stack([copy.extras[f"probability_{name}"] for name in town_model.classes])
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(shares.max(axis=1), copy.extras["confidence"])
    np.testing.assert_array_equal(shares.argmax(axis=1), copy.labels)


@pytest.mark.parametrize("point_format", range(11))
def test_las_points_stay_bit_for_bit(untrained, tmp_path, monkeypatch, point_format):
    monkeypatch.setattr(scans, "CHUNK_POINTS", 70)
    header = laspy.LasHeader(version="1.4", point_format=point_format)
    header.scales, header.offsets = np.array([1e-7, 2e-7, 1e-8]), np.array([5e5, 6e6, 0.3])
    noise = np.random.default_rng(0).integers(0, 256, 200 * header.point_format.size, np.uint8)
    laspy.LasData(
        header, laspy.PackedPointRecord(noise.view(header.point_format.dtype()), header.point_format)
    ).write(tmp_path / "a.las")
    after = laspy.read(
        midrib.label_file(untrained(), tmp_path / "a.las", tmp_path / "b.las", relabel_noise=True)
    )
    before = laspy.read(tmp_path / "a.las")
    assert set(after.classification) <= {2, 5, 6}
    before.classification = after.classification
    for name in before.points.array.dtype.names:
        assert after.points.array[name].tobytes() == before.points.array[name].tobytes(), name
    np.testing.assert_equal([after.header.scales, after.header.offsets], [header.scales, header.offsets])


def test_labels_in_the_file_make_no_difference(town_model, label):
    np.testing.assert_array_equal(label(town_model, TOWN).labels, label(town_model, with_codes(9, 65)).labels)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, {7}),
        ({"relabel_noise": True}, set()),
        ({"only_unclassified": True}, {3, 7, 9, 65}),
        ({"only_unclassified": True, "keep": [1]}, {1, 3, 7, 9, 65}),
        ({"keep": ["tree", 65]}, {3, 7, 65}),
    ],
)
def test_which_codes_stay(untrained, label, options, kept):
    source = with_codes(0, 1, 3, 7, 9, 65)
    copy = label(untrained(), source, probabilities=True, **options)
    stays = np.isin(source.labels, [*kept])
    np.testing.assert_array_equal(copy.labels[stays], source.labels[stays])
    assert set(copy.labels[~stays]) <= {2, 5, 6}
    believed = np.where(source.labels == 3, copy.extras["probability_tree"], 0)
    np.testing.assert_array_equal(copy.extras["confidence"][stays], believed[stays])


def test_outside_las_codes_mean_only_what_the_model_says(untrained, label):
    model, source = untrained({"floor": [5, 1], "wall": [6]}), with_codes(-1, 0, 1, 7)
    assert 7 not in label(model, source, ".ply").labels
    copy = label(model, source, ".ply", only_unclassified=True)
    assert (copy.labels == source.labels)[:4].tolist() == [False, False, True, True]


def test_an_unknown_class_to_keep(untrained, label):
    with pytest.raises(
        midrib.MidribError, match="'trees' is neither a code nor a class; did you mean 'tree'"
    ):
        label(untrained(), TOWN, keep=["trees"])


@pytest.mark.parametrize("mark", ["withheld", "noise"])
def test_marked_reflections_under_the_road_disturb_nothing(town_model, label, mark):
    cloud = TOWN[np.tile(np.arange(len(TOWN)), 2)]
    is_echo = np.arange(len(cloud)) >= len(TOWN)
    cloud.xyz[is_echo, 2] = TOWN.xyz[:, 2].min() - 5  # a whole false floor
    cloud = replace(cloud, labels=7 * is_echo) if mark == "noise" else replace(cloud, extras={mark: is_echo})
    assert (label(town_model, cloud).labels[~is_echo] == TOWN.labels).mean() > 0.9


@pytest.mark.parametrize("names", [["=a b/c", "x" * 40], ["дерево", "дом"], ["Low veg", "low_veg"]])
@pytest.mark.parametrize("suffix", [".laz", ".pcd", ".xyz"])
def test_any_class_names_give_fields_that_can_be_told_apart(untrained, label, names, suffix):
    copy = label(
        untrained({name: [code] for code, name in enumerate(names)}), TOWN[:200], suffix, probabilities=True
    )
    assert sum(name.startswith("probability_") for name in copy.extras) == 2


PLANE = np.mgrid[:40, :40, :1].reshape(3, -1).T * 0.3
ODD_CLOUDS = {
    "empty": np.empty((0, 3)),
    "one point": [[1, 2, 3]],
    "copies of one point": np.ones((5000, 3)),
    "only gaps": np.full((9, 3), np.nan),
    "gaps": np.where(np.arange(len(PLANE))[:, None] % 3, PLANE, [np.nan, 0, np.inf]),
    "a plane": PLANE,
    "a pole": PLANE[:, [2, 2, 0]],
    "a stray": np.r_[PLANE, [[1e6, 0, 0]]],
    "a stray overhead": np.r_[PLANE, [[0, 0, 1e6]]],
    "the wrong unit": np.random.default_rng(0).random((500, 3)) * 1e9,
}


@pytest.mark.parametrize("case", ODD_CLOUDS)
def test_odd_clouds_are_labelled_and_get_features(untrained, label, tmp_path, case):
    cloud = midrib.Cloud(ODD_CLOUDS[case])
    placed = np.isfinite(cloud.xyz).all(axis=1)
    copy = label(untrained(features=["height", "interior_radius"]), cloud, ".ply")
    np.testing.assert_array_equal(copy.xyz, cloud.xyz)
    np.testing.assert_array_equal(np.isin(copy.labels, [2, 5, 6]), placed)
    np.testing.assert_array_equal(copy.extras["confidence"] > 0.3, placed)

    featured = midrib.read(midrib.add_features(tmp_path / "in.ply", tmp_path / "features.ply"))
    np.testing.assert_allclose(np.linalg.norm(featured.channels["normal"][placed], axis=1), 1, atol=1e-5)
    for name in "interior_radius", "exterior_separation_deg", "height_above_ground":
        np.testing.assert_array_equal(np.isfinite(featured.extras[name]), placed)


def test_a_stray_point_1000_km_away_changes_no_label(town_model):
    cloud = TOWN[np.r_[np.arange(len(TOWN)), 0]]
    cloud.xyz[-1, 0] += 1e6
    assert (town_model.predict(cloud)[:-1] == town_model.predict(TOWN)).mean() > 0.97


def test_text_without_a_header_is_read_like_the_training_files(untrained, tmp_path):
    model = untrained(columns=["x", "y", "z", "red", "green", "blue", "label"])
    rows = np.c_[TOWN.xyz, 255 * TOWN.channels["rgb"], TOWN.labels][:300].round()
    for width in 6, 7:
        np.savetxt(tmp_path / "a.txt", rows[:, :width], "%d")
        header = midrib.label_file(model, tmp_path / "a.txt", tmp_path / "b.txt").read_text().split("\n")[0]
        assert header == f"# x y z red green blue {'label' if width == 7 else 'classification'} confidence"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_input_is_not_overwritten_under_another_name(untrained, tmp_path, link):
    midrib.write(TOWN, tmp_path / "a.laz")
    link(tmp_path / "a.laz", tmp_path / "b.laz")
    with pytest.raises(midrib.MidribError, match="never overwritten"):
        midrib.label_file(untrained(), tmp_path / "a.laz", tmp_path / "b.laz")


def test_a_failure_midway_leaves_the_earlier_output_whole(untrained, label, tmp_path, monkeypatch):
    model = untrained()
    label(model, TOWN)
    before = (tmp_path / "out.laz").read_bytes()

    def disk_full(writer, points):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(laspy.LasWriter, "write_points", disk_full)
    with pytest.raises(midrib.MidribError, match=r"out\.laz: No space left"):
        midrib.label_file(model, tmp_path / "in.laz", tmp_path / "out.laz")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.laz", "out.laz"]
    assert (tmp_path / "out.laz").read_bytes() == before


def test_a_files_own_normals_may_be_zero_or_nan(tmp_path, caplog):
    normals = TOWN.channels["normal"].copy()
    normals[::10], normals[1::10] = 0, np.nan
    midrib.write(replace(TOWN, channels={"normal": normals}), tmp_path / "a.ply")
    copy = midrib.read(
        midrib.add_features(tmp_path / "a.ply", tmp_path / "b.ply", orientation="file", radius=9)
    )
    without = np.arange(len(TOWN)) % 10 < 2
    assert (
        set(copy.extras["interior_radius"][without]) == {9}
        and not copy.extras["interior_valid"][without].any()
    )
    assert copy.extras["interior_valid"].any() and "20.0% of a cloud's points have no normal" in caplog.text


def test_features_in_tiles_give_each_sheet_an_id_of_its_own(tmp_path):
    cloud = town(2, 60)
    midrib.write(cloud, tmp_path / "a.ply")
    whole, tiled = (
        midrib.read(
            midrib.add_features(tmp_path / "a.ply", tmp_path / "b.ply", radius=5, tile_points=points)
        ).extras
        for points in (10**6, len(cloud) // 3)
    )
    in_both = (whole["interior_sheet"] > 0) & (tiled["interior_sheet"] > 0)
    assert homogeneity_score(whole["interior_sheet"][in_both], tiled["interior_sheet"][in_both]) > 0.98
    assert np.isclose(whole["interior_radius"], tiled["interior_radius"], rtol=0.01).mean() > 0.97
