import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.numpy import save_file

import midrib
from midrib.models.contract import Example
from midrib.pipeline.auto import Survey, resolve
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.frame import ingested
from midrib.pipeline.model_file import Card
from midrib.pipeline.recipe import Recipe
from midrib.pipeline.scans import scan_of
from midrib.pipeline.stages import walk
from midrib.simulate import TOWN_CLASSES, town

CLOUD = town(1, 24)


@pytest.fixture(scope="module")
def model():
    torch.set_num_threads(1)
    network = {"features": ["colour", "height", "interior_radius"], "width": 0.25, "block_points": 512}
    recipe = resolve(
        Recipe(model=network, training={"steps": 120, "batch_size": 4}), Survey("outdoor", 0.32, {"rgb"})
    )
    card = Card(recipe=recipe, classes={name: [code] for code, name in enumerate(TOWN_CLASSES)}, frame={})
    cloud = town(0, 24)
    tables = walk(recipe, {"ingest": ingested(cloud, np.eye(3))})
    examples = [Example(scan_of(recipe, tables)[0], cloud.labels[tables["prepare"]["row"]])]
    classifier = Classifier.untrained(card)
    classifier.model.fit(examples, examples, np.ones(6))
    return classifier


def test_a_saved_model_labels_an_unseen_town_as_it_did(model, tmp_path):
    model.save(tmp_path / "model.midrib")
    probabilities = midrib.load_model(tmp_path / "model.midrib").predict_proba(CLOUD)
    np.testing.assert_array_equal(probabilities, model.predict_proba(CLOUD))
    assert (probabilities.argmax(axis=1) == CLOUD.labels).mean() > 0.7


def test_labels_and_location_make_no_difference(model):
    moved = replace(CLOUD, xyz=CLOUD.xyz + np.array([6e6, -6e6, 2000]), labels=None, instances=None)
    assert (
        model.predict_proba(moved).argmax(axis=1) == model.predict_proba(CLOUD).argmax(axis=1)
    ).mean() > 0.99


@pytest.mark.parametrize("count", [0, 1, 2, 3, 20, 600])
def test_every_point_with_a_position_is_labelled(model, count):
    cloud = CLOUD[np.r_[np.arange(count), np.arange(count), 0]]
    cloud.xyz[-1] = np.nan
    probabilities = model.predict_proba(cloud)
    np.testing.assert_allclose(probabilities.sum(axis=1), [1] * 2 * count + [0], atol=1e-5)
    np.testing.assert_array_equal(probabilities[:count], probabilities[count:-1])


def test_a_stray_point_at_the_origin_of_the_map_disturbs_no_other(model):
    cloud = CLOUD[np.r_[np.arange(len(CLOUD)), 0]]
    cloud.xyz[-1] = 0
    with_stray, without = (model.predict_proba(each).argmax(axis=1) for each in (cloud, CLOUD))
    assert (with_stray[:-1] == CLOUD.labels).mean() > (without == CLOUD.labels).mean() - 0.02


@pytest.mark.parametrize("name", ["format_1", "format_2_spg", "format_2_forest", "format_3_best"])
def test_stored_models_still_label_the_simulated_town(name):
    """The files were trained on simulated towns. Later versions must open them as they are."""
    model = midrib.load_model(Path(__file__).with_name(f"{name}.midrib"))
    assert list(model.classes) == list(TOWN_CLASSES)
    assert (model.predict_proba(CLOUD).argmax(axis=1) == CLOUD.labels).mean() > 0.9


def test_a_missing_channel_is_named(model):
    with pytest.raises(midrib.MidribError, match="has no rgb"):
        model.predict_proba(midrib.Cloud(CLOUD.xyz))


def test_bad_model_files_are_named(model, tmp_path):
    path = tmp_path / "model.midrib"
    with pytest.raises(midrib.MidribError, match=r"model\.midrib: cannot be opened"):
        midrib.load_model(path)

    model.save(path)
    with safe_open(path, "np") as file:
        header = json.loads(file.metadata()["midrib"])
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(midrib.MidribError, match="not a whole Midrib model"):
        midrib.load_model(path)

    model.save(path)
    stored = path.read_bytes()
    path.write_bytes(stored[:-5000] + bytes([stored[-5000] ^ 1]) + stored[-4999:])
    with pytest.raises(midrib.MidribError, match="not a whole Midrib model"):
        midrib.load_model(path)

    save_file(model.model.save(), path, {"midrib": json.dumps(header | {"format": 99})})
    with pytest.raises(midrib.MidribError, match="has format 99"):
        midrib.load_model(path)


@pytest.mark.parametrize(
    ("statement", "unused"),
    [
        ("import midrib; midrib.read", "numba torch snakemake laspy"),
        ("import midrib.jobs.plan", "numba torch"),
        ("import midrib.jobs.stage, midrib.jobs.warm_up", "torch snakemake"),
    ],
)
def test_heavy_libraries_load_only_where_they_are_used(statement, unused):
    code = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not set(unused.split()) & set(loaded)
