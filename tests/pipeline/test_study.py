import re
from pathlib import Path

import pytest

from midrib.errors import MidribError
from midrib.jobs.config import Config, experiment_files, read_study, study_recipes

EXPERIMENTS = experiment_files(Path(__file__).parents[2] / "config")
NOISE = "experiments: [rgb, mat_rs]\ngrid: {prepare.noise: [0, 0.1]}\n"


@pytest.fixture
def read(tmp_path):
    def study_and_recipes(text, **config):
        (path := tmp_path / "s.yaml").write_text(text)
        study = read_study("s", {"s": path}, Config(**config))
        return study, study_recipes(study, path, EXPERIMENTS, Config(**config))

    return study_and_recipes


@pytest.mark.parametrize(
    ("baseline", "expected"),
    [
        ("", [0, 0, 0, 0]),
        ("baseline: rgb", [0, 1, 0, 1]),
        ("baseline: prepare.noise=0.1", [1, 1, 3, 3]),
        ("baseline: [mat_rs, prepare.noise=0]", [2, 2, 2, 2]),
    ],
)
def test_each_variant_is_compared_with_its_like(read, baseline, expected):
    variants = read(NOISE + baseline)[0].variants
    names = [f"{name}, prepare.noise={noise}" for name in ("rgb", "mat_rs") for noise in (0, 0.1)]
    assert [variant.name for variant in variants] == names
    assert [names.index(variant.baseline) for variant in variants] == expected


def test_what_a_study_varies_comes_before_overrides_and_those_before_its_settings(read):
    text = NOISE + "settings: {training: {steps: 5, batch_size: 3}}\nseeds: [4, 7]"
    recipes = read(text, seed=9, settings={"training": {"steps": 6}, "prepare": {"noise": 2}})[1]
    assert [[(each.prepare.noise, each.seed) for each in by_seed] for by_seed in recipes[:2]] == [
        [(0, 4), (0, 7)],
        [(0.1, 4), (0.1, 7)],
    ]
    assert (recipes[0][0].training.steps, recipes[0][0].training.batch_size) == (6, 3)
    assert read(text, seeds=[1])[0].seeds == [1]


def test_cases_and_values_that_are_lists(read):
    text = "experiments: rgb\ncases: {plain:, wide: {model: {width: 2}}}\n"
    study, recipes = read(text + "grid: {model.features: [[height], [rgb, height]]}")
    assert study.variants[-1].name == "wide, model.features=[rgb, height]"
    assert (recipes[-1][0].model.width, recipes[-1][0].model.features) == (2, ["rgb", "height"])
    assert recipes[0][0].model.width == "auto"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds: [0]", "experiments: is required"),
        ("experiments: [rgb, mat_sr]", "mat_sr.yaml: not found; did you mean"),
        ("experiments: [rgb, rgb]", "'rgb' is given twice"),
        (NOISE + "seeds: [1, 1]", "'seed 1' is given twice"),
        (NOISE + "baseline: rbg", "baseline: 'rbg' is not in the study; did you mean 'rgb'?"),
        (NOISE + "baseline: [rgb, mat_rs]", "baseline: names two"),
        ("experiments: rgb\ngrid: {seed: [0, 1]}", "list them under `seeds`"),
        ("experiments: rgb\ngrid: {prepare.noise: []}", "grid"),
        ("experiments: [rgb, 3def]\ngrid: {model.width: [1]}", "3def, model.width=1: model: unknown setting"),
        ("experiments: rgb\ngrid: {" + ", ".join(f"k{i}: [1, 2]" for i in range(40)) + "}", "limit is 200"),
        (NOISE + "published: {a: {source: b, figures: {spg: {miou: 1}}}}", "'spg' is no variant"),
        ("experiments: rgb\npublished: {a: {source: b, figures: {rgb: {class_iou: [1]}}}}", "for 0 classes"),
    ],
)
def test_a_faulty_study_is_named(read, text, message):
    with pytest.raises(MidribError, match=re.escape(message)):
        read(text)
