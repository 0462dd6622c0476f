"""Attribution, on a town whose labels follow its colour and nothing else."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from in_memory import run_stages, run_training

from midrib.features.regions import region_column_features, region_columns
from midrib.models.block_network import Probe
from midrib.models.gradients import integrated_gradients
from midrib.pipeline import attribution
from midrib.simulate import town

BLOCKS = {"features": ["height", "rgb"], "block_points": 256}
MODELS = {
    "rgb": BLOCKS | {"width": 0.25},
    "pointnet": BLOCKS,
    "jsis3d": BLOCKS | {"crf": {"steps": 0}},
    "best": BLOCKS | {"members": 1, "levels": 2},
    "spg": {"features": ["height", "rgb"], "members": 1, "views": 1, "block_parts": 32},
    "3def": {"features": ["planarity", "rgb"], "trees": 10},
}


@cache
def trained(name):
    cloud = town(0, 24)[::3]
    labels = (np.floor(cloud.xyz[:, :2] / 4).sum(axis=1) % 2).astype(int)
    cloud = replace(cloud, channels={"rgb": np.float32([[0.9, 0.2, 0.2], [0.2, 0.2, 0.9]])[labels]})
    training = {"steps": 40, "batch_size": 2, "learning_rate": 0.01, "colour_drop": 0}
    partition = {"strength": 0.05, "features": ["rgb"], "seeds": [4]}
    settings = {"model": MODELS[name], "training": training, "partition": partition}
    return run_training(*run_stages(name, cloud, settings, 0.5), labels, ["red", "blue", "none"])[:2]


@pytest.mark.parametrize("name", MODELS)
def test_each_method_finds_the_feature_that_matters(name, monkeypatch):
    monkeypatch.setattr(attribution, "_BLOCKS", 2)
    found = attribution.attributions(*trained(name))
    methods = ["permutation"] if name == "3def" else ["permutation", "integrated_gradients"]
    assert list(dict.fromkeys(each.method for each in found)) == methods
    assert all(np.isnan(each.values[:, 2]).all() for each in found)
    for method in methods:
        means = {each.feature: each.values[:, :2].mean() for each in found if each.method == method}
        assert means.pop("rgb") > max(0.2, 3 * max(map(abs, means.values())))


@pytest.mark.parametrize("name", [name for name in MODELS if name != "3def"])
def test_integrated_gradients_sum_to_the_change_in_probability(name):
    classifier, examples = trained(name)
    (probe,) = classifier.model.probes(examples, 1)
    with torch.no_grad():
        change = (probe.probabilities(probe.features) - probe.probabilities(0 * probe.features)).cpu().numpy()
    expected = [change[probe.labels == label, label].mean() for label in (0, 1)]
    np.testing.assert_allclose(integrated_gradients([probe], 2, steps=48).sum(axis=1), expected, atol=0.02)


def test_integrated_gradients_of_a_product_by_hand():
    def probabilities(x):
        return torch.stack([x[:, 0] ** 2 * x[:, 1], x[:, 2]], dim=1)

    probe = Probe(torch.tensor([[1.0, 0.6, 9], [5, 5, 0.3], [7, 7, 7]]), probabilities, np.array([0, 1, -1]))
    np.testing.assert_allclose(integrated_gradients([probe], 2), [[0.4, 0.2, 0], [0, 0, 0.3]], atol=1e-3)


def test_a_segments_columns_are_named_after_their_features():
    arguments = ["geometry", "surroundings"], ["lab", "planarity"]
    pairs = list(zip(region_columns(*arguments), region_column_features(*arguments), strict=True))
    assert all(column.startswith(feature) for column, feature in pairs)
    assert [feature for _, feature in pairs].count("lab") == 9


def test_many_labels_are_cut_down_to_some_in_each_cloud(monkeypatch):
    monkeypatch.setattr(attribution, "_MOST_POINTS", 300)
    kept = attribution._some_points(trained("3def")[1] * 3)
    assert [np.count_nonzero(each.labels >= 0) for each in kept] == [101] * 3


def test_a_model_that_only_meets_the_contract_is_judged_by_permutation():
    network, examples = trained("pointnet")
    plain = replace(network, model=SimpleNamespace(predict_proba=network.model.predict_proba))
    found = [(each.method, each.feature) for each in attribution.attributions(plain, examples)]
    assert found == [("permutation", "height"), ("permutation", "rgb")]
