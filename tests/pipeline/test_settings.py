import json
from pathlib import Path

import pytest

from midrib import MidribError
from midrib.jobs.config import SCHEMAS, Config, experiment_files, read_recipe
from midrib.jobs.survey import on_ladder
from midrib.pipeline.auto import Survey, resolve
from midrib.pipeline.description import Description
from midrib.pipeline.recipe import Recipe
from midrib.pipeline.stages import stages_for
from midrib.settings import parse, read_yaml

ROOT = Path(__file__).parents[2]
CLASSES = "classes: {ground: [2], car: [10, 13]}\n"


def loaded(kind, text, tmp_path, encoding="utf-8"):
    path = tmp_path / "file.yaml"
    path.write_bytes(text.encode(encoding))
    return parse(kind, read_yaml(path), path)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (Recipe, "medial: {raduis: 3}", "medial: unknown setting 'raduis'; did you mean 'radius'?"),
        (Recipe, "zzz: 1", "unknown setting 'zzz'; choose from budget, seed"),
        (Recipe, "medial: {radius: -3}", "medial.radius: should be greater than 0, not '-3'"),
        (Recipe, "medial: {radius: 0,5}", "medial: unknown setting '5'"),
        (Recipe, "prepare: {noise: nan}", "prepare.noise: should be a finite number"),
        (Recipe, "budget: long", "budget: should be 'quick' or 'paper', not 'long'"),
        (Recipe, "model: {features: [hieght]}", "unknown feature 'hieght'; did you mean 'height'?"),
        (Recipe, "seed: 1\nseed: 2", "line 2: 'seed' is given twice"),
        (Recipe, "model:\n\twidth: 1", "line 2: "),
        (Recipe, "- rgb", "should hold lines of 'key: value'"),
        (Description, "scene: indoor", "classes: is required"),
        (Description, "classes: {a: [1], b: [2, 1]}", "code 1 is in both a and b"),
        (Description, "classes: {a: [1], all: [2]}", "'all' names the last row"),
        (Description, "classes: {a: [1], b: []}", "classes: b: has no codes"),
        (Description, "classes: {a: [1], b: [two]}", "classes.b: should be a valid integer"),
        (Description, CLASSES + "weights: {bus: 2}", "weights: 'bus' is not a class"),
        (Description, CLASSES + "units: furlong", "units: should be one of m, cm"),
    ],
)
def test_bad_settings_get_one_line_with_the_file_and_key(kind, text, message, tmp_path):
    with pytest.raises(MidribError) as error:
        loaded(kind, text, tmp_path)
    assert str(error.value).startswith(f"{tmp_path / 'file.yaml'}: ")
    assert message in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_description_as_people_type_it(encoding, tmp_path):
    text = "units: ft\r\nweights:\r\nclasses:\r\n  no: 02\r\n  forêt: [010, '11']\r\n  7: [7.0]\r\n"
    description = loaded(Description, text, tmp_path, encoding)
    assert description.classes == {"no": [2], "forêt": [10, 11], "7": [7]}
    assert description.units == 0.3048


@pytest.mark.parametrize(
    ("channels", "features"),
    [
        ({"rgb", "intensity"}, ["rgb", "height"]),
        ({"intensity", "return_number", "number_of_returns"}, ["intensity", "returns", "height"]),
        ({"normal", "return_number"}, ["height"]),
    ],
)
def test_colour_falls_back_on_the_sensor_channels(channels, features):
    assert resolve(Recipe(), Survey("outdoor", 0.25, channels)).model.features == features


def test_auto_lengths_follow_the_spacing_and_given_ones_stay():
    fine, coarse = (resolve(Recipe(medial={"radius": 7}), Survey("outdoor", spacing)) for spacing in (0.5, 1))
    assert (coarse.model.radius, coarse.prepare.voxel) == (2 * fine.model.radius, 2 * fine.prepare.voxel)
    assert coarse.medial.radius == fine.medial.radius == 7
    assert resolve(Recipe(prepare={"voxel": 1}), Survey("outdoor", 0.5)).model.radius == coarse.model.radius
    assert "auto" not in coarse.model_dump_json(exclude={"partition"})


@pytest.mark.parametrize(
    ("scene", "spacing", "voxel"),
    [("outdoor", 0.25, 0.25), ("outdoor", 0.05, 0.16), ("indoor", 0.01, 0.05), ("outdoor", 0.001, 0.008)],
)
def test_dense_clouds_are_thinned_but_never_to_nothing(scene, spacing, voxel):
    assert resolve(Recipe(), Survey(scene, spacing)).prepare.voxel == voxel


@pytest.mark.parametrize(("points", "steps"), [(10, 800), (450_000, 1500), (10**9, 2400)])
def test_quick_training_grows_with_the_data_up_to_a_limit(points, steps):
    assert resolve(Recipe(), Survey("outdoor", 1, points=points)).training.steps == steps


@pytest.mark.parametrize(
    ("scene", "spacing", "is_dense"),
    [("outdoor", 0.25, False), ("outdoor", 0.05, True), ("indoor", 0.05, True)],
)
def test_best_has_a_forest_only_on_dense_scans(scene, spacing, is_dense):
    recipe = resolve(
        read_recipe("best", experiment_files(ROOT / "config"), Config()), Survey(scene, spacing, {"rgb"})
    )
    assert stages_for(recipe) == ["prepare", "ground", *["shape", "normals", "partition", "pairs"] * is_dense]
    assert "auto" not in recipe.model_dump_json(exclude={"partition"})


def test_the_budget_fills_only_what_is_auto():
    recipe = resolve(Recipe(budget="paper", training={"steps": 7}), Survey("indoor", 0.04))
    assert (recipe.training.steps, recipe.model.width, recipe.model.neighbours) == (7, 1, 32)


def test_experiments_need_only_the_stages_of_their_features():
    files = experiment_files(ROOT / "config")
    stages = {
        name: stages_for(resolve(read_recipe(name, files, Config()), Survey("outdoor", 1, {"rgb"})))
        for name in files
    }
    assert stages.pop("rgb") == ["prepare", "ground"]
    assert stages["spg"] == ["prepare", "ground", "shape", "partition", "graph"]
    assert stages["3def_unary"] == ["prepare", "ground", "shape", "normals", "partition"]
    medial = [needed for name, needed in stages.items() if name.startswith("mat")]
    assert medial == [["prepare", "ground", "normals", "medial"]] * 9


@pytest.mark.parametrize(
    ("measured", "rung"), [(0.236, 0.25), (0.27, 0.25), (0.031, 0.032), (0.097, 0.1), (12, 12.5)]
)
def test_spacing_is_rounded_to_a_ladder(measured, rung):
    assert on_ladder(measured) == rung


@pytest.mark.parametrize("name", SCHEMAS)
def test_schemas_are_those_of_the_settings(name):
    stored = json.loads((ROOT / f"workflow/schemas/{name}.schema.json").read_text())
    assert stored == SCHEMAS[name].model_json_schema(), "run `make schemas`"
