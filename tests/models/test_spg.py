import numpy as np
import pytest
import torch

from midrib.models.contract import Example, Graph, Scan, Task
from midrib.models.settings import SpgSettings, TrainingSettings
from midrib.models.spg.batch import Superpoints
from midrib.models.spg.model import SuperpointGraph
from midrib.models.spg.network import Batch, Network

SMALL = {
    "name": "spg",
    "part_points": 4,
    "views": 2,
    "members": 1,
    "width": 0.25,
    "block_parts": 64,
    "transformer": False,
}


def marked_pairs(seed, pairs=60):
    """Parts come in linked pairs. One shows the class in its feature, and the other shows nothing."""
    rng = np.random.default_rng(seed)
    classes, parts = rng.integers(2, size=pairs).repeat(2), np.arange(2 * pairs, dtype=np.int32).repeat(5)
    points = (rng.random((pairs, 3)).repeat(10, axis=0) * 50 + rng.random((len(parts), 3))).astype(np.float32)
    features = np.where(parts % 2, 0, 2 * classes[parts] - 1).astype(np.float32)[:, None]
    edges = np.c_[np.arange(2 * pairs) ^ 1, np.arange(2 * pairs)]
    return Example(
        Scan(points, features, Graph(parts, edges, np.ones((len(edges), 1), np.float32))), classes[parts]
    )


def fitted(example, steps=50, **settings):
    task = Task(np.array(["scalar"]), 2, 0.1, 0, np.array(["scalar"]))
    training = TrainingSettings(steps=steps, batch_size=1, learning_rate=0.01)
    model = SuperpointGraph(SpgSettings(**SMALL | {"iterations": 2} | settings), training, task)
    model.fit([example], [example], np.ones(2))
    return model


def predicted(model, scan):
    return model.predict_proba(scan, np.ones(len(scan.points), bool), np.arange(len(scan.points)))


@pytest.mark.parametrize(
    ("settings", "solves"),
    [({"members": 2}, True), ({"filters": "matrix", "transformer": True}, True), ({"iterations": 0}, False)],
)
def test_context_travels_along_superedges(settings, solves):
    scan, labels, _ = marked_pairs(1)
    accuracy = (predicted(fitted(marked_pairs(0), **settings), scan).argmax(axis=1) == labels).mean()
    assert accuracy > 0.97 if solves else 0.6 < accuracy < 0.87


@pytest.mark.parametrize("parts", [[0], [0] * 6, [0, 0, 1, 1, 2, 2]])
def test_one_superpoint_or_no_edges_trains_and_predicts(parts):
    points = np.random.default_rng(0).random((len(parts), 3), np.float32)
    scan = Scan(
        points, points[:, :1], Graph(np.array(parts), np.empty((0, 2), int), np.empty((0, 1), np.float32))
    )
    assert (predicted(fitted(Example(scan, np.ones(len(parts), int)), 20), scan)[:, 1] > 0.9).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_edges_among_some_parts_are_those_of_brute_force(seed):
    rng = np.random.default_rng(seed)
    edges = np.argwhere(rng.random((30, 30)) < 0.2)[:, ::-1]
    scan = Scan(rng.random((30, 3), np.float32), np.zeros((30, 1)), Graph(np.arange(30), edges, edges))
    parts = rng.permutation(30)[:12]
    local, rows = Superpoints(scan, np.arange(30)).edges_among(parts)
    np.testing.assert_array_equal(parts[local.T], edges[rows])
    assert sorted(rows) == np.flatnonzero(np.isin(edges, parts).all(axis=1)).tolist()


@pytest.mark.parametrize("filters", ["vector", "matrix"])
def test_messages_and_the_gru_follow_the_published_equations(filters):
    torch.manual_seed(0)
    network = Network(SpgSettings(**SMALL, iterations=1, filters=filters), 4, 3, 2, 3).eval()
    for bias in network.gru.input_bias, network.gru.state_bias:
        torch.nn.init.normal_(bias)
    edges = torch.tensor([[1, 2, 0], [0, 0, 1]])
    batch = Batch(torch.randn(3, 4, 4), torch.randn(3, 3), edges, torch.randn(3, 2), torch.arange(3))
    states, theta, gru, rows = (
        network.embed(*batch[:2]),
        network.filters(batch.edge_features),
        network.gru,
        [],
    )
    for part, state in enumerate(states):
        incoming = [
            theta[edge] * states[source] if filters == "vector" else states[source] @ theta[edge].view(32, 32)
            for edge, (source, target) in enumerate(edges.T)
            if target == part
        ]
        gated = gru.gate(state).sigmoid() * (sum(incoming) / max(len(incoming), 1))
        x, h = (
            ((each - each.mean()) / (each.var(correction=0) + 1e-5).sqrt() + bias).chunk(3)
            for each, bias in (
                (gru.from_input(gated), gru.input_bias),
                (gru.from_state(state), gru.state_bias),
            )
        )
        reset, keep = (x[0] + h[0]).sigmoid(), (x[1] + h[1]).sigmoid()
        rows.append(torch.cat([state, (1 - keep) * (x[2] + reset * h[2]).tanh() + keep * state]))
    torch.testing.assert_close(network(batch), network.classify(torch.stack(rows)))
