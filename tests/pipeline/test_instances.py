"""JSIS3D from a cloud to a labelled file. The stored model was trained on the simulated rooms."""

from dataclasses import replace
from pathlib import Path

import laspy
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import midrib
from midrib.jobs.config import Config, experiment_files, read_recipe
from midrib.models.contract import Example
from midrib.pipeline.auto import Survey, resolve
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.frame import ingested
from midrib.pipeline.model_file import Card
from midrib.pipeline.scans import scan_of
from midrib.pipeline.stages import walk
from midrib.simulate import TOWN_CLASSES, room, town

FILES = experiment_files(Path(__file__).parents[2] / "config")


@pytest.fixture(scope="module")
def model():
    return midrib.load_model(Path(__file__).with_name("format_3_jsis3d.midrib"))


@pytest.fixture(scope="module")
def labelled(model):
    cloud = room(100, 0.05)
    return cloud, *model.predict_instances(cloud)


def test_the_stored_model_finds_the_objects_of_a_room(labelled):
    cloud, codes, instances = labelled
    assert (codes == cloud.labels).mean() > 0.8 and adjusted_rand_score(instances, cloud.instances) > 0.6
    assert set(instances) - {0} == set(range(1, instances.max() + 1))
    assert all(len(set(codes[instances == each])) == 1 for each in range(1, instances.max() + 1))


def test_objects_that_span_tiles_keep_one_id(model, labelled):
    cloud, _, whole = labelled
    _, tiled = model.predict_instances(cloud, tile_points=len(cloud) // 3)
    floor = tiled[cloud.labels == 1]
    assert adjusted_rand_score(tiled, whole) > 0.95 and (floor == np.bincount(floor).argmax()).mean() > 0.95


@pytest.mark.parametrize("suffix", ["laz", "ply", "csv"])
def test_a_copy_has_the_instances_in_place_of_the_files_own_except_where_labels_are_kept(
    model, tmp_path, suffix
):
    cloud = room(100, 0.05)
    cloud = cloud[cloud.xyz[:, 0] < np.quantile(cloud.xyz[:, 0], 0.1)]
    midrib.write(cloud, source := tmp_path / f"a.{suffix}")
    copy = midrib.read(
        midrib.label_file(model, source, tmp_path / f"b.{suffix}", keep=["floor"], relabel_noise=True)
    )
    expected = model.predict_instances(midrib.read(source))[1]
    assert expected.max() > 1
    np.testing.assert_array_equal(copy.instances, np.where(cloud.labels == 1, 0, expected))


@pytest.mark.parametrize("count", [0, 1, 2, 30])
def test_scraps_get_a_class_and_no_instance(model, labelled, count):
    codes, instances = model.predict_instances(labelled[0][:count])
    assert len(codes) == count and (codes < 13).all() and not instances.any()


def test_a_field_too_narrow_for_the_ids_is_widened(model, labelled, tmp_path):
    cloud = labelled[0][labelled[0].xyz[:, 0] < np.quantile(labelled[0].xyz[:, 0], 0.1)]
    midrib.write(
        replace(cloud, instances=None, extras={"instance": np.ones(len(cloud), np.uint8)}), tmp_path / "a.las"
    )
    copy = laspy.read(midrib.label_file(model, tmp_path / "a.las", tmp_path / "b.las"))
    assert copy["instance"].dtype == np.int32 and copy["instance"].max() > 1


def test_a_model_of_classes_alone_says_so(town_model):
    with pytest.raises(midrib.MidribError, match="finds no instances"):
        town_model.predict_instances(town(0, 24))


@pytest.mark.parametrize("name", ["pointnet", "jsis3d_original", "jsis3d_pointnet2"])
def test_each_variant_learns(name):
    cloud = town(0, 24)
    settings = {
        "model": {"block_points": 256},
        "training": {"steps": 40, "batch_size": 4, "learning_rate": 0.006},
    }
    recipe = resolve(read_recipe(name, FILES, Config(settings=settings)), Survey("outdoor", 0.32, {"rgb"}))
    tables = walk(recipe, {"ingest": ingested(cloud, np.eye(3))})
    kept = cloud[tables["prepare"]["row"]]
    examples = [
        Example(scan_of(recipe, tables)[0], kept.labels, np.unique(kept.instances, return_inverse=True)[1])
    ]
    classes = {name: [code] for code, name in enumerate(TOWN_CLASSES)}
    classifier = Classifier.untrained(Card(recipe=recipe, classes=classes, frame={}))
    history = classifier.model.fit(examples, examples, np.ones(6))
    assert history[-1]["loss"] < 0.8 * history[0]["loss"]
    assert (classifier.predict(cloud) == cloud.labels).mean() > np.bincount(cloud.labels).max() / len(
        cloud
    ) + 0.1
