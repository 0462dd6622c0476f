import numpy as np
import pytest
import torch
from torch.nn import functional

from midrib.models.contract import Scan
from midrib.models.jsis3d.losses import block_losses, embedding_loss
from midrib.models.pointnet.network import Network, make_batch, orthogonality_loss

CPU = torch.device("cpu")


def blocks(*sizes):
    rng = np.random.default_rng(0)
    return [Scan(rng.random((size, 3), np.float32), rng.random((size, 2), np.float32)) for size in sizes]


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = Network(2, 4, 0.125).eval()
    for transformation in network.input_transform, network.feature_transform:
        transformation.change.data.normal_(0, 3)
    return network


def plain_layers(x, module, context=0):
    linears = [lambda x: module.first(x) + context, *module.layers.linears]
    for linear, norm in zip(linears, module.layers.norms, strict=True):
        x = functional.batch_norm(linear(x), norm.mean, norm.variance, norm.weight, norm.bias).relu()
    return x


def plain_forward(network, x):
    def matrix(transformation, x):
        hidden = transformation.hidden(plain_layers(x, transformation.summarise).amax(dim=0))
        return torch.eye(x.shape[1]) + (hidden[:, None, None] * transformation.change).mean(dim=0)

    x = plain_layers(x @ matrix(network.input_transform, x), network.local)
    x = x @ matrix(network.feature_transform, x)
    summary = plain_layers(x, network.summarise).amax(dim=0)
    return network.classify(plain_layers(x, network.head, network.from_summary(summary)))


def test_blocks_of_any_sizes_go_through_as_each_would_alone(network):
    scans = blocks(100, 1, 37)
    alone = [plain_forward(network, torch.from_numpy(np.c_[s.points / 2, s.features])) for s in scans]
    torch.testing.assert_close(network(make_batch(scans, 2, CPU)), torch.cat(alone), rtol=1e-3, atol=1e-4)


def test_the_penalty_is_zero_only_for_a_rotation(network):
    assert orthogonality_loss(torch.tensor([[[0.0, -1], [1, 0]]])) == 0
    assert orthogonality_loss(torch.tensor([[[2.0, 0], [0, 1]], [[1, 0], [0, 1]]])) == 9 / 2
    network.with_penalty(make_batch(blocks(50), 1, CPU))[1].backward()
    assert network.feature_transform.change.grad.any()


def test_pull_push_and_regularisation_by_hand():
    # Means at 0 and 2; the first instance's points stray by 1.5. The last point has no instance.
    embeddings, ids = torch.tensor([[-1.5], [1.5], [2], [99]]), np.array([4, 4, 9, -1])
    expected = [2 * (1.5 - 0.5) ** 2 / 3, (3 - 2) ** 2, 0.001 * (0 + 2) / 2]
    assert [loss.item() for loss in block_losses(embeddings, ids)] == pytest.approx(expected)


@pytest.mark.parametrize("ids", [[0, 0], [0, 1], [-1, -1]])
def test_the_gradient_is_finite_with_one_instance_or_none_or_no_distance(ids):
    embeddings = torch.zeros(2, 3, requires_grad=True)
    embedding_loss(embeddings, [np.array(ids)]).backward()
    assert embeddings.grad.isfinite().all()
