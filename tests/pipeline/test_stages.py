from pathlib import Path

import numpy as np
import pytest

from midrib import Cloud, MidribError
from midrib.features.points import point_features
from midrib.jobs.config import Config, experiment_files, read_recipe
from midrib.models.contract import Example, Scan
from midrib.pipeline.auto import Survey, resolve
from midrib.pipeline.description import Frame
from midrib.pipeline.examples import class_counts, class_weights, hold_out, require_labels
from midrib.pipeline.frame import ingested, stream_of, to_metres
from midrib.pipeline.recipe import Recipe
from midrib.pipeline.stages import walk
from midrib.simulate import town

TOWN = town(0, 24)


def walked(cloud=TOWN, **settings):
    return walk(
        resolve(Recipe(**settings), Survey("outdoor", 0.32, {"rgb"})), {"ingest": ingested(cloud, np.eye(3))}
    )


def test_every_experiment_gives_the_network_something_different():
    files = experiment_files(Path(__file__).parents[2] / "config")
    files = {name: path for name, path in files.items() if name.startswith(("rgb", "mat"))}
    tables = walked(model={"features": ["height", "interior_radius"]})
    recipes = {
        name: resolve(read_recipe(name, files, Config()), Survey("outdoor", 0.32, {"rgb"})) for name in files
    }
    features = {name: point_features(recipe.model.features, tables, 0.32) for name, recipe in recipes.items()}
    assert {name: values.shape[1] - 4 for name, values in features.items()} == {
        **{"rgb": 3, "mat_rs": 7, "mat_r": 5, "mat_s": 5, "mat_c": 9, "mat_i": 6, "mat_sp": 9, "mat_bis": 9},
        **{"mat_rs_interior": 5, "mat_rs_no_colour": 4},
    }
    assert len({values.tobytes() for values in features.values()}) == len(files)
    assert all(values.std(axis=0).min() > 0.01 for values in features.values())


def test_intensity_is_the_same_at_any_depth_or_offset():
    raw = np.random.default_rng(0).integers(0, 256, 1000).astype(np.float32)
    scaled = [
        point_features(["intensity"], {"prepare": {"xyz": x, "intensity": x}}, 1)
        for x in (raw, 256 * raw, raw - 2048)
    ]
    np.testing.assert_allclose(scaled[1:], [scaled[0]] * 2, atol=1e-5)


def test_labels_never_reach_a_stage():
    assert set(ingested(TOWN, np.eye(3))) == {"xyz", "rgb", "normal"}


@pytest.mark.parametrize("up", ["x", "y", "z", "-x", "-y", "-z"])
def test_the_frame_turns_up_to_z_without_mirroring(up):
    cloud = Cloud(np.eye(3), {"normal": np.eye(3)})
    table = ingested(cloud, to_metres(stream_of(cloud), Frame(units="mm", up=up), "indoor"))
    assert table["normal"]["xyz".index(up[-1])].tolist() == [0, 0, -1 if "-" in up else 1]
    assert np.linalg.det(table["normal"]) == 1
    np.testing.assert_array_equal(table["xyz"], table["normal"] / 1000)


def test_preparation_drops_gaps_copies_and_outliers():
    line = np.outer(np.arange(100.0), [1, 0, 0])
    xyz = np.vstack([[[np.nan, 0, 0], [3e38, 0, 0], [0, 500, 0]], line, line[:5]])
    cloud = Cloud(xyz, {"rgb": xyz})
    assert walked(cloud, prepare={"voxel": 0})["prepare"]["row"].tolist() == list(range(2, 103))
    prepared = walked(cloud, prepare={"voxel": 0, "outliers": {}, "min_distance": 1.5})["prepare"]
    np.testing.assert_array_equal(prepared["rgb"], line[::2])


def test_cropping_is_for_training_only():
    middle = TOWN.xyz[:, 0].mean()
    recipe = resolve(Recipe(prepare={"crop": {"x": [0, middle]}}), Survey("outdoor", 0.32, {"rgb"}))
    cropped, whole = (
        walk(r, {"ingest": ingested(TOWN, np.eye(3))})["prepare"]["xyz"]
        for r in (recipe, recipe.for_labelling())
    )
    assert middle - 0.5 < cropped[:, 0].max() <= middle < whole[:, 0].max() - 5


def test_noise_has_its_deviation_and_repeats():
    noisy, again = (walked(prepare={"noise": 0.1})["prepare"] for _ in range(2))
    assert (noisy["xyz"] - TOWN.xyz[noisy["row"]]).std() == pytest.approx(0.1, rel=0.03)
    np.testing.assert_array_equal(noisy["xyz"], again["xyz"])


def test_each_orientation_is_its_own():
    results = [
        walked(model={"features": ["normal"]}, normals={"orientation": orientation})
        for orientation in ("file", "free_space", "spanning_tree")
    ]
    from_file, by_rays, by_tree = (tables["normals"]["normal"] for tables in results)
    np.testing.assert_allclose(from_file, TOWN.channels["normal"][results[0]["prepare"]["row"]], atol=1e-6)
    np.testing.assert_array_equal(np.abs(by_rays), np.abs(by_tree))
    assert (by_rays != by_tree).any()


def example(labels):
    return Example(Scan(np.random.default_rng(0).random((len(labels), 3), np.float32) * 10, None), labels)


@pytest.mark.parametrize(
    ("scheme", "expected"), [("none", [1, 3]), ("inverse", [0.5005, 300]), ("sqrt", [0.7075, 30])]
)
def test_class_weights(scheme, expected):
    examples = [example(np.repeat([-1, 0, 1], [500, 1000, 1]))]
    assert class_weights(examples, ["a", "b"], scheme, {"b": 3}) == pytest.approx(expected, rel=1e-3)


def test_a_class_that_preparation_removed_is_named():
    with pytest.raises(MidribError, match=r"classes\.b: none of its training points"):
        require_labels([example(np.zeros(5, int))], ["a", "b"], every_class=True)


def test_the_held_out_part_is_whole_squares_and_spares_rare_classes():
    whole = example(np.repeat([0, 1, 2], [5000, 4999, 1]))
    (train,), (val,) = hold_out([whole], 3, spacing=1 / 48)
    assert ((train.labels >= 0) != (val.labels >= 0)).all()
    assert 0.15 <= (val.labels >= 0).mean() < 0.17
    assert class_counts([train], 3)[2] == 1
    squares = [{*map(tuple, np.floor(whole.scan.points[part.labels >= 0, :2]))} for part in (train, val)]
    assert not squares[0] & squares[1]
