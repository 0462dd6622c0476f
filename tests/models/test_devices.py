"""What a GPU does differently. The first tests force it on the CPU; the others need a GPU."""

import threading
from pathlib import Path

import numpy as np
import pytest
import torch
from in_memory import run_stages, run_training

import midrib
from midrib.models import block_network, trainer
from midrib.models.ahead import one_ahead
from midrib.simulate import town

TESTS = Path(__file__).parents[1]
TOWN = town(0, 24)
BLOCKS = {"block_points": 256, "width": 0.25}
NETWORKS = {"rgb": BLOCKS, "jsis3d": BLOCKS, "spg": {"members": 1, "views": 1, "block_parts": 32}}
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture
def on(monkeypatch):
    return lambda name: monkeypatch.setattr(block_network, "best_device", lambda: torch.device(name))


def fitted(name, steps, **training):
    training |= {"steps": steps, "batch_size": 2}
    settings = {"model": NETWORKS[name], "training": training, "partition": {"strength": 0.05}}
    classifier, _, history = run_training(*run_stages(name, TOWN, settings), TOWN.labels // 2, "abc")
    return history, classifier.model.save()


def test_the_next_step_is_prepared_while_this_one_is_used_and_no_further():
    begun = [threading.Event() for _ in range(4)]
    results = one_ahead(lambda step: begun[step].set() or 10 * step, range(4))
    assert next(results) == 0 and begun[1].wait(30) and not begun[2].is_set()
    assert list(results) == [10, 20, 30]


@pytest.mark.parametrize("name", NETWORKS)
def test_preparing_batches_ahead_changes_no_weight(name, on, monkeypatch):
    on("cpu")
    expected = fitted(name, 3)[1]
    monkeypatch.setattr(trainer, "is_accelerator", lambda device: True)
    np.testing.assert_equal(fitted(name, 3)[1], expected)


@pytest.mark.parametrize("name", NETWORKS)
def test_mixed_precision_rounds_the_loss_a_little_and_keeps_full_weights(name, on, monkeypatch):
    on("cpu")
    monkeypatch.setattr(block_network, "has_fast_bfloat16", lambda device: True)
    (full, before), (mixed, after) = fitted(name, 2, mixed_precision=False), fitted(name, 2)
    assert (
        mixed[0]["loss"] == pytest.approx(full[0]["loss"], rel=0.02) and mixed[0]["loss"] != full[0]["loss"]
    )
    assert [array.dtype for array in after.values()] == [array.dtype for array in before.values()]


@needs_gpu
@pytest.mark.parametrize("name", NETWORKS)
def test_cuda_learns_as_well_as_the_cpu(name, on):
    scores = {}
    for device in "cpu", "cuda":
        on(device)
        scores[device] = max(row["val_miou"] for row in fitted(name, 200)[0])
    assert scores["cuda"] > scores["cpu"] - 0.05


@needs_gpu
@pytest.mark.parametrize("name", ["format_1", "format_2_spg", "format_3_jsis3d"])
def test_cuda_labels_as_the_cpu_does(name, on):
    labels = {}
    for device in "cpu", "cuda":
        on(device)
        labels[device] = midrib.load_model(TESTS / f"pipeline/{name}.midrib").predict(TOWN)
    assert (labels["cuda"] == labels["cpu"]).mean() > 0.99
