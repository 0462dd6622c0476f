from types import SimpleNamespace

import numpy as np
import pytest
import torch

from midrib.errors import MidribError
from midrib.models import trainer
from midrib.models.blocks import core_of, covering_blocks
from midrib.models.contract import Checkpoint, Example, Scan, Task
from midrib.models.inputs import Inputs
from midrib.models.pointnet2.model import PointNet2
from midrib.models.settings import PointNet2Settings, TrainingSettings


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    torch.set_num_threads(1)  # networks this small only wait for each other on more


def floor_and_wall(seed):
    """Two classes that only their shape tells apart: the feature is noise."""
    rng = np.random.default_rng(seed)
    u, v = rng.random((2, 400), np.float32) * 2
    points = np.vstack([np.c_[u, v, 0 * u], np.c_[u, 0 * u, v]])
    return Example(Scan(points, rng.random((800, 1), np.float32)), np.repeat([0, 1], 400))


def fitted(steps=8, seed=0, grouping="single_scale", checkpoint=None, train=None, learning_rate=0.01):
    settings = PointNet2Settings(grouping=grouping, radius=0.25, neighbours=8, width=0.25, block_points=256)
    model = PointNet2(
        settings,
        TrainingSettings(steps=steps, batch_size=2, learning_rate=learning_rate),
        Task(np.array(["scalar"]), 2, 0.1, seed),
    )
    history = model.fit([train or floor_and_wall(0)], [floor_and_wall(1)], np.ones(2), checkpoint)
    return model, history


def same_weights(a, b):
    return all(np.array_equal(values, b.save()[name]) for name, values in a.save().items())


@pytest.mark.parametrize("grouping", ["single_scale", "multi_scale", "multi_resolution"])
def test_every_grouping_learns_shape(grouping):
    scan, labels, _ = floor_and_wall(2)
    probabilities = fitted(100, grouping=grouping)[0].predict_proba(
        scan, np.ones(len(scan.points), bool), np.arange(len(scan.points))
    )
    assert (probabilities.argmax(axis=1) == labels).mean() > 0.85
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)


def test_a_seed_reproduces_a_run_exactly():
    (first, history), (again, history_again) = fitted(), fitted()
    assert same_weights(first, again)
    assert history == history_again
    assert not same_weights(first, fitted(seed=1)[0])


@pytest.mark.parametrize(("stamp", "damage", "steps_left"), [("a", 0, 10), ("other", 0, 16), ("a", 99, 16)])
def test_a_run_resumes_exactly_from_its_own_whole_checkpoint(
    tmp_path, monkeypatch, stamp, damage, steps_left
):
    unbroken, history = fitted(16)
    path, schedule, steps_run = tmp_path / "checkpoint", trainer._schedule, []

    def killed_once(step, steps):
        steps_run.append(step)
        if steps_run == list(range(8)):
            raise KeyboardInterrupt
        return schedule(step, steps)

    monkeypatch.setattr(trainer, "_schedule", killed_once)
    with pytest.raises(KeyboardInterrupt):
        fitted(16, checkpoint=Checkpoint(path, "a"))
    path.write_bytes(path.read_bytes()[: -damage or None])
    resumed, resumed_history = fitted(16, checkpoint=Checkpoint(path, stamp))
    assert len(steps_run) - 8 == steps_left
    assert same_weights(resumed, unbroken)
    assert resumed_history == history


def test_a_checkpoint_counts_the_time_of_all_attempts(tmp_path, monkeypatch):
    checkpoint, clock = Checkpoint(tmp_path / "checkpoint", "a"), SimpleNamespace(now=0)
    monkeypatch.setattr(trainer, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(trainer, "_schedule", lambda step, steps: setattr(clock, "now", clock.now + 1) or 1)
    fitted(4, checkpoint=checkpoint)
    clock.now += 1000
    fitted(8, checkpoint=checkpoint)
    assert float(checkpoint.metadata()["seconds"]) == 8


def test_the_weights_with_the_best_validation_score_are_kept():
    scan, labels, _ = floor_and_wall(0)
    model, history = fitted(64, train=Example(scan, 1 - labels))
    scores = [row["val_miou"] for row in history]
    assert scores[-1] < max(scores) == model._score(model._validation_blocks([floor_and_wall(1)]))


def test_class_weights_tilt_the_loss_and_ignored_points_stay_out():
    logits, labels = torch.tensor([[2.0, 0], [1, 0], [9, -9]]), torch.tensor([0, 1, -1])
    expected = (np.log1p(np.exp(-2)) + 3 * np.log1p(np.exp(1))) / 4
    assert trainer.class_loss(logits, labels, torch.tensor([1.0, 3]), 0).item() == pytest.approx(expected)


def test_divergence_names_the_setting():
    with pytest.raises(MidribError, match=r"training\.learning_rate"):
        fitted(learning_rate=1e30)


@pytest.mark.parametrize("copies", [1, 300])
def test_blocks_cover_every_point(copies):
    points = np.repeat(np.random.default_rng(0).random((3000 // copies, 3), np.float32), copies, axis=0)
    cores = [
        core_of(rows, len(points), 0.6) for rows in covering_blocks(points, 200, np.arange(len(points)), 0.6)
    ]
    assert len(np.unique(np.concatenate(cores))) == len(points)


def test_augmentation_turns_vectors_and_places_with_the_points():
    points = floor_and_wall(0).scan.points
    offsets = points - points[0]
    inputs = Inputs(np.repeat(["vector", "place", "scalar"], 3), spacing=1e-3, colour_drop=0)
    block = inputs.block(
        Scan(points, np.c_[offsets, 0 * offsets, offsets]), np.arange(800), np.random.default_rng(0)
    )
    moved = block.points * np.linalg.norm(offsets) / np.linalg.norm(block.points)
    assert np.abs(moved - offsets).max() > 0.5
    np.testing.assert_allclose(block.features, np.c_[moved, moved, offsets], atol=1e-3)
