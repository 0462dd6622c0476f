"""The rearranged layers against PointNet++ as it is published."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from torch.nn import functional

from midrib.models import shared_layers
from midrib.models.contract import Scan
from midrib.models.pointnet2.architecture import architecture
from midrib.models.pointnet2.batch import make_batch
from midrib.models.pointnet2.network import Network, _drop_out

GROUPINGS = ["single_scale", "multi_scale", "multi_resolution"]
CPU = torch.device("cpu")


def blocks(*sizes):
    rng = np.random.default_rng(0)
    return [Scan(rng.random((size, 3), np.float32), rng.random((size, 5), np.float32)) for size in sizes]


def used_network(grouping):
    """A network whose normalisations are far from the identity, some with negative scales."""
    torch.manual_seed(0)
    network = Network(architecture(grouping, 0.2, 8, 0.25), 5, 4, dropout=0)
    for norm in network.modules():
        if isinstance(norm, shared_layers.FoldedNorm):
            norm.weight.data.normal_(0.8, 1), norm.bias.data.normal_(0.2, 0.2)
            norm.mean.normal_(0, 0.1), norm.variance.uniform_(0.2, 1)
    return network


def plain_layers(x, first_weight, shared):
    for weight, norm in zip(
        [first_weight, *(linear.weight for linear in shared.linears)], shared.norms, strict=True
    ):
        rows = (x @ weight.T).flatten(0, -2)
        rows = functional.batch_norm(
            rows, norm.mean.clone(), norm.variance.clone(), norm.weight, norm.bias, norm.training
        )
        x = rows.relu().view(*x.shape[:-1], -1)
    return x


def plain_propagation(decoder, coarse, fine, level):
    interpolated = (coarse[level.nearest] * level.weights[..., None]).sum(dim=1)
    weight = torch.cat([decoder.from_coarse.weight, decoder.from_fine.weight], dim=1)
    return plain_layers(torch.cat([interpolated, fine], dim=1), weight, decoder.layers)


def plain_forward(network, batch):
    positions, features = [batch.positions], [batch.features]
    for level, branches, encoders in zip(
        batch.levels, network.architecture.levels, network.encoders, strict=True
    ):
        summaries = []
        for branch, encoder, groups in zip(branches, encoders, level.groups, strict=True):
            offsets = (positions[branch.source][groups] - level.positions[:, None]) / branch.radius
            grouped = torch.cat([offsets, features[branch.source][groups]], dim=2)
            weight = torch.cat([encoder.from_offsets.weight, encoder.from_features.weight], dim=1)
            summaries.append(plain_layers(grouped, weight, encoder.layers).max(dim=1).values)
        positions.append(level.positions)
        features.append(torch.cat(summaries, dim=1))
    x = features.pop()
    for level, decoder in reversed(list(zip(batch.levels, network.decoders, strict=True))):
        x = plain_propagation(decoder, x, features.pop(), level)
    return network.classify(x)


def assert_same_values_and_gradients(module, ours, plain):
    torch.testing.assert_close(ours, plain, rtol=1e-3, atol=1e-3)
    gradients = [torch.autograd.grad(x.square().mean(), list(module.parameters())) for x in (ours, plain)]
    for a, b in zip(*gradients, strict=True):
        assert (a - b).norm() <= 0.01 * b.norm() + 1e-6


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_the_network_is_the_published_function(grouping, monkeypatch):
    monkeypatch.setattr(shared_layers, "_CHUNK_NUMBERS", 2000)
    network = used_network(grouping).eval()
    batch = make_batch(blocks(600, 333), network.architecture, CPU)
    assert_same_values_and_gradients(network, network(batch), plain_forward(network, batch))
    with torch.inference_mode():
        torch.testing.assert_close(network(batch), plain_forward(network, batch), rtol=1e-3, atol=1e-3)


def test_folded_statistics_are_batch_normalisation_when_the_sample_is_everything():
    network = used_network("single_scale").train()
    batch, decoder = make_batch(blocks(900), network.architecture, CPU), network.decoders[0]
    level, coarse = batch.levels[0], torch.randn(225, decoder.from_coarse.in_features)
    ours = decoder(coarse, batch.features, level.nearest, level.weights)
    assert_same_values_and_gradients(decoder, ours, plain_propagation(decoder, coarse, batch.features, level))


def test_sampled_statistics_are_close_to_those_of_all_rows():
    network = used_network("single_scale").train()
    batch = make_batch(blocks(4096, 4096), network.architecture, CPU)
    level, encoder = batch.levels[0], network.encoders[0][0]
    ours = encoder(batch.positions, batch.features, level.positions, level.groups[0])
    offsets = (batch.positions[level.groups[0]] - level.positions[:, None]) / encoder.radius
    weight = torch.cat([encoder.from_offsets.weight, encoder.from_features.weight], dim=1)
    plain = plain_layers(
        torch.cat([offsets, batch.features[level.groups[0]]], 2), weight, encoder.layers
    ).amax(1)
    assert (ours - plain).norm() < 0.1 * plain.norm()


def test_groups_lie_in_their_balls_and_weights_follow_distance():
    shape = architecture("multi_resolution", 0.2, 8)
    batch = make_batch(blocks(1024), shape, CPU)
    positions = [batch.positions, *(level.positions for level in batch.levels)]
    assert list(map(len, positions)) == [1024, 256, 64, 16, 4]
    for finer, level, branches in zip(positions, batch.levels, shape.levels, strict=False):
        for branch, groups in zip(branches, level.groups, strict=True):
            assert (positions[branch.source][groups] - level.positions[:, None]).norm(
                dim=2
            ).max() < branch.radius
        inverse = 1 / (np.sort(cdist(finer, level.positions))[:, :3] + 1e-8)
        np.testing.assert_allclose(level.weights, inverse / inverse.sum(axis=1, keepdims=True), atol=1e-4)


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_a_block_is_labelled_the_same_in_any_company(grouping):
    network, scans = used_network(grouping).eval(), blocks(300, 1, 5, 500)
    alone = [network(make_batch([scan], network.architecture, CPU)) for scan in scans]
    torch.testing.assert_close(
        network(make_batch(scans, network.architecture, CPU)), torch.cat(alone), atol=1e-3, rtol=1e-3
    )


@pytest.mark.parametrize("classes", [2, 5, 13])
def test_there_is_a_logit_for_each_class(classes):
    network = Network(architecture("single_scale", 0.2, 8, 0.25), 5, classes, dropout=0).eval()
    batch = make_batch(blocks(50), network.architecture, CPU)
    torch.testing.assert_close(network(batch), plain_forward(network, batch), rtol=1e-3, atol=1e-3)


def test_a_batch_of_one_point_trains():
    network = used_network("single_scale").train()
    network(make_batch(blocks(1), network.architecture, CPU)).sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


def test_the_single_scale_network_has_the_published_size():
    network = Network(architecture("single_scale", 0.1), 9, 13, 0.5)
    assert sum(map(torch.numel, network.parameters())) == pytest.approx(970_000, rel=0.01)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = _drop_out(torch.ones(999, 101), 0.25)
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


def test_a_training_step_leaves_nothing_on_the_cpu():
    """The `meta` device computes nothing, but like a GPU it refuses to mix with CPU tensors."""
    network = Network(architecture("multi_resolution", 0.2, 8, 0.25), 5, 4, dropout=0.5).to("meta")
    network(make_batch(blocks(300, 200), network.architecture, torch.device("meta"))).sum().backward()
    assert all(parameter.grad.is_meta for parameter in network.parameters())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu():
    network = used_network("multi_scale").eval()
    on_gpu = deepcopy(network).cuda()(make_batch(blocks(900), network.architecture, torch.device("cuda")))
    on_cpu = network(make_batch(blocks(900), network.architecture, CPU))
    torch.testing.assert_close(on_gpu.cpu(), on_cpu, atol=1e-2, rtol=1e-2)
