import numpy as np
import pytest
import torch

from midrib.kernels.threads import limit_threads, thread_count
from midrib.models import trainer
from midrib.models.blocks import boxes_with_margins
from midrib.models.contract import Checkpoint, Example, Scan, Task
from midrib.models.muon import orthogonalised
from midrib.models.pyramid import model as module
from midrib.models.pyramid.batch import joined_floors
from midrib.models.pyramid.model import Pyramid, overlap_loss
from midrib.models.pyramid.pooling import GroupMaximum, NeighbourMaximum, Spread
from midrib.models.settings import PyramidSettings, TrainingSettings


def assert_same_function(ours, plain, inputs):
    torch.testing.assert_close(ours, plain, rtol=1e-4, atol=1e-4)
    slopes = torch.randn(plain.shape)
    torch.testing.assert_close(
        *(torch.autograd.grad(x, inputs, slopes) for x in (ours, plain)), rtol=1e-3, atol=1e-3
    )


@pytest.mark.parametrize("width", [16, 48])
def test_pooling_has_the_values_and_gradients_of_plain_torch(width):
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    values, weights = torch.randn(50, width, requires_grad=True), torch.randn(4, width, requires_grad=True)
    neighbours, edges = rng.integers(50, size=(50, 12), dtype=np.int32), rng.random((50, 12, 4), np.float32)
    plain = (values[neighbours] + torch.from_numpy(edges) @ weights).amax(dim=1)
    assert_same_function(NeighbourMaximum.apply(values, weights, neighbours, edges), plain, [values, weights])

    groups = rng.permutation(50).astype(np.int32) % 7
    plain = torch.stack([values[groups == group].amax(dim=0) for group in range(7)])
    assert_same_function(GroupMaximum.apply(values, groups), plain, [values])
    assert_same_function(Spread.apply(values, groups), values[groups], [values])


def test_muon_evens_out_singular_values_and_keeps_their_vectors():
    torch.manual_seed(0)
    for matrices in torch.randn(3, 16, 40) * torch.linspace(0.1, 1, 40), torch.randn(2, 48, 16):
        left, _, right = torch.linalg.svd(matrices, full_matrices=False)
        core = left.mT @ orthogonalised(matrices) @ right.mT
        assert (core - torch.eye(16)).abs().max() < 0.35


def test_the_overlap_loss_by_hand():
    logits, labels = torch.tensor([[0.0, 0, -99], [99, 0, 0], [0, 0, 99]]), np.array([0, 1, -1])
    assert overlap_loss(logits, labels).item() == pytest.approx(1 - (0.5 / (2 + 1) + 0) / 2)


@pytest.mark.parametrize("seed", range(3))
def test_every_wanted_point_is_inside_one_box_with_all_that_lies_within_the_margin(seed):
    rng = np.random.default_rng(seed)
    points = (rng.normal(size=(3000, 3)) ** 3 * 10).round(1).astype(np.float32)
    wanted, times_inside = rng.random(3000) < 0.7, np.zeros(3000, int)
    boxes = list(boxes_with_margins(points, wanted, 300, 2))
    for rows, is_inside in boxes:
        times_inside[rows[is_inside]] += 1
        gaps = np.abs(points[:, None, :2] - points[rows[is_inside], :2]).max(axis=2).min(axis=1)
        assert set(np.flatnonzero(gaps < 1.99)) <= set(rows)
    assert len(boxes) > 10 and (times_inside == wanted).all()


def floor_and_walls(seed, count=1200):
    """Classes that only their shape tells apart: the feature is noise."""
    rng = np.random.default_rng(seed)
    u, v = rng.random((2, count), np.float32) * [[count / 300], [2]]
    points = np.vstack([np.c_[u, v, 0 * u], np.c_[u, 0 * u, v]]).astype(np.float32)
    return Example(Scan(points, rng.random((2 * count, 1), np.float32)), np.repeat([0, 1], count))


def fitted(steps, checkpoint=None, train=None):
    settings = PyramidSettings(
        name="pyramid",
        features=["intensity"],
        levels=3,
        least_scale=0.9,
        width=0.5,
        block_points=300,
        members=2,
        views=2,
        forest=False,
    )
    training = TrainingSettings(steps=steps, batch_size=2, learning_rate=0.01, optimiser="muon")
    model = Pyramid(settings, training, Task(np.array(["sensor"]), 2, 0.1, 0))
    model.fit([train or floor_and_walls(0)], [floor_and_walls(1, 300)], np.ones(2), checkpoint)
    return model


@pytest.fixture(scope="module")
def model():
    return fitted(24)


def probabilities(model, scan):
    return model.predict_proba(scan, np.ones(len(scan.points), bool), np.arange(len(scan.points)))


def test_it_learns_shape_and_boxes_leave_no_seams(model, monkeypatch):
    scan, labels, _ = floor_and_walls(2, 9000)
    whole = probabilities(model, scan)
    assert (whole.argmax(axis=1) == labels).mean() > 0.93
    monkeypatch.setattr(module, "_BOX_POINTS", 8000)
    assert np.abs(probabilities(model, scan) - whole).mean() < 2e-3


def test_blocks_laid_end_to_end_do_not_see_each_other(model):
    scan, member = floor_and_walls(2).scan, model.network[0].eval()
    blocks = [model.inputs.for_labelling(scan, rows, 0)[1] for rows in np.split(np.arange(2400), [1, 900])]
    torch.testing.assert_close(
        member(joined_floors(blocks)), torch.cat([*map(member, blocks)]), rtol=1e-3, atol=1e-3
    )


def test_a_run_that_was_killed_and_resumed_on_one_thread_ends_the_same(model, tmp_path, monkeypatch):
    schedule, checkpoint, threads = (
        trainer._schedule,
        Checkpoint(tmp_path / "checkpoint", "a"),
        thread_count(),
    )
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(trainer, "_schedule", lambda step, steps: schedule(step, steps) / (step != 20))
        fitted(24, checkpoint)
    monkeypatch.setattr(trainer, "_schedule", lambda step, steps: schedule(step, steps) / (step > 17))
    limit_threads(1)
    try:
        resumed = fitted(24, checkpoint).save()
    finally:
        limit_threads(threads)
    assert all(np.array_equal(values, resumed[name]) for name, values in model.save().items())


def test_a_lone_point_can_be_trained_on():
    lone = Example(Scan(np.zeros((1, 3), np.float32), np.zeros((1, 1), np.float32)), np.array([1]))
    assert np.isfinite(probabilities(fitted(3, train=lone), lone.scan)).all()
