"""Dataset folders, and the benchmarks' descriptions on small imitations of their layouts."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from midrib import MidribError
from midrib.jobs.ingest import open_source
from midrib.pipeline import datasets
from midrib.pipeline.description import class_indices

BUNDLED = Path(__file__).parents[2] / "config" / "datasets"
DESCRIPTION = "classes: {a: [1], b: [2]}\n"


def opened(folder, files, name="mine"):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return datasets.find_dataset(folder, BUNDLED / f"{name}.yaml", folder / "simulated")


def names(dataset):
    return {split: [source.name for source in sources] for split, sources in dataset.sources.items()}


def first_test_cloud(dataset):
    """Return the cloud and its points' class names."""
    cloud = open_source(dataset.sources["test"][0].path, dataset.description.reading).sample
    classes = dataset.description.classes
    return cloud, [[*classes, None][index] for index in class_indices(cloud.labels, classes)]


@pytest.mark.parametrize(
    ("train", "test"), [("train/a.txt", "test/b.txt"), ("City_Training.txt", "evaluation.txt")]
)
def test_3dom(tmp_path, train, test):
    rows = "".join(f"{code} 2 3 255 51 0 {code}\n" for code in range(6))
    dataset = opened(tmp_path, {train: rows, test: rows}, "3dom")
    cloud, classes = first_test_cloud(dataset)
    assert names(dataset) == {"train": [Path(train).name], "val": [], "test": [Path(test).name]}
    assert classes == ["ground", "grass", "shrub", "tree", "facade", "roof"]
    np.testing.assert_allclose(cloud.channels["rgb"][0], [1, 0.2, 0])


def test_3dom_believes_a_header_before_its_own_guess(tmp_path):
    rows = "//X Y Z Classification R G B\n1 2 3 4 255 51 0\n"
    cloud, classes = first_test_cloud(opened(tmp_path, {"train.txt": rows, "test.txt": rows}, "3dom"))
    assert classes == ["facade"]
    np.testing.assert_allclose(cloud.channels["rgb"], [[1, 0.2, 0]])


def test_synthcity(tmp_path):
    columns = ["X", "Y", "Z", "X_noise", "Y_noise", "Z_noise", "R", "G", "B", "time", "eol"]
    table = {name: np.full(9, (index + 1) / 20) for index, name in enumerate(columns)} | {
        "label": np.arange(9.0)
    }
    for area in range(1, 10):
        pq.write_table(pa.table(table), tmp_path / f"area{area}.parquet")
    dataset = opened(tmp_path, {}, "synthcity")
    cloud, classes = first_test_cloud(dataset)
    assert names(dataset)["test"] == ["area3.parquet"]
    assert len(names(dataset)["train"]) == 8
    assert (classes[0], classes[5], classes[8]) == ("building", "road", "pavement")
    np.testing.assert_allclose([*cloud.xyz[0], *cloud.channels["rgb"][0]], [0.05, 0.1, 0.15, 0.35, 0.4, 0.45])


@pytest.mark.parametrize("header", ["", "x y z label\n", "//X Y Z Scalar_field\n"])
def test_shrec(tmp_path, header):
    rows = header + "".join(f"{code}.5 2 3 {code}\n" for code in range(6))
    cloud, classes = first_test_cloud(opened(tmp_path, {"Training/1.txt": rows, "Test/2.txt": rows}, "shrec"))
    assert classes == [None, "building", "car", "ground", "pole", "vegetation"]
    assert not cloud.channels


@pytest.mark.parametrize("wrapper", ["", "Stanford3dDataset_v1.2_Aligned_Version/"])
def test_s3dis(tmp_path, wrapper):
    row = "1 2 3 255 51 0\n"
    files = {
        "Area_1/office_1/Annotations/chair_1.txt": row,
        "Area_6/office_1/Annotations/chair_1.txt": row,
        "Area_6/copyRoom_1/copy_Room_1.txt": row,
        "Area_6/copyRoom_1/Annotations/door_1.txt": row,
        "Area_5/.DS_Store": "\0",
        "Area_5/hallway_6/hallway_6.txt": row,
        "Area_5/hallway_6/Annotations/Icon": "",
        "Area_5/hallway_6/Annotations/ceiling_1.txt": row + "4 5 6 103\0" + "51 0\n",
        "Area_5/hallway_6/Annotations/stairs_1.txt": row,
        "Area_5/hallway_6/Annotations/wall_3 (1).txt": row,
    }
    dataset = opened(tmp_path, {wrapper + path: text for path, text in files.items()}, "s3dis")
    cloud, classes = first_test_cloud(dataset)
    assert len(set(names(dataset)["train"])) == 3
    assert names(dataset)["test"] == ["Area_5_hallway_6_Annotations.ply"]
    assert classes == ["ceiling", "ceiling", "clutter", "wall"]
    assert cloud.instances.tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize("name", ["3dom", "synthcity", "shrec", "s3dis"])
def test_a_missing_benchmark_says_where_to_get_it_and_put_it(tmp_path, name):
    with pytest.raises(MidribError, match=f"They come from .* Put them at {tmp_path}.* `make demo`"):
        opened(tmp_path, {}, name)


def test_a_folders_own_description_comes_first_and_only_clouds_are_found(tmp_path):
    clutter = dict.fromkeys(["train/._a.laz", "train/a.prj", "train/.old/a.laz"], "x")
    clouds = dict.fromkeys(["train/A.LAZ", "test/north/t.ply", "test/south/t.ply"], "x")
    dataset = opened(tmp_path, {"dataset.yaml": DESCRIPTION, **clutter, **clouds}, "demo")
    assert names(dataset) == {"train": ["A.LAZ"], "val": [], "test": ["north_t.ply", "south_t.ply"]}


@pytest.mark.parametrize(
    ("splits", "message"),
    [
        ("{train: ['*.laz'], test: [b.laz]}", "b.laz: is in both train and test"),
        ("{train: [a.laz, gone.laz], test: [b.laz]}", "gone.laz: not found"),
        ("{test: [a.laz]}", "no train clouds"),
        ("{train: ['**.laz']}", "should be a pattern within"),
        ("{train: [.]}", "should be a pattern within"),
        ("{train: [/a.laz]}", "splits.train: '/a.laz' should be a pattern within"),
    ],
)
def test_bad_splits(tmp_path, splits, message):
    with pytest.raises(MidribError, match=message):
        opened(tmp_path, {"dataset.yaml": f"{DESCRIPTION}splits: {splits}", "a.laz": "x", "b.laz": "x"})


def test_a_new_cloud_joins_one_shard_and_a_large_one_has_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "_SHARD_BYTES", 10)
    files = {f"train/{number}.laz": "x" for number in range(25)} | {
        "test/t.laz": "x",
        "train/large.laz": "x" * 10,
    }
    before = opened(tmp_path, {"dataset.yaml": DESCRIPTION, **files}).shards
    after = opened(tmp_path, {"train/10b.laz": "x"}).shards
    assert len(before) == 6
    assert sum(before[shard] != after[shard] for shard in after) == 1
    assert ["large.laz"] in [[source.name for source in sources] for sources in after.values()]
