import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from midrib.partition.pursuit.batches import Choice, wire
from midrib.partition.pursuit.building import problem_of
from midrib.partition.pursuit.flow import SOURCE, minimum_cut, new_network


def wired(count, edges, capacities):
    """Return a network of the edges, and the node that each vertex became."""
    problem, nodes = problem_of(np.zeros((count, 1)), edges.astype(np.uint32), capacities.astype(float))
    same, everyone = np.zeros(count, np.uint32), np.arange(count, dtype=np.uint32)
    network = new_network(count, 2 * len(edges))
    wire(
        problem,
        Choice(same, same, same + 1, everyone, everyone, np.array([0, count]), same),
        0,
        count,
        network,
    )
    return network, nodes


def scipy_flow(edges, capacities, supplies):
    count = len(supplies)
    matrix = np.zeros((count + 2, count + 2), np.int32)
    np.add.at(matrix, tuple(edges.T), capacities)
    matrix += matrix.T
    matrix[count, :count], matrix[:count, count + 1] = supplies.clip(0), (-supplies).clip(0)
    return maximum_flow(csr_array(matrix), count, count + 1).flow_value


@pytest.mark.parametrize(("count", "degree", "reach"), [(2, 1, 1), (9, 2, 9), (256, 3, 256), (400, 4, 12)])
@pytest.mark.parametrize("share_with_supply", [0.1, 1])
def test_the_cut_costs_as_much_as_the_maximum_flow_even_after_the_supplies_change(
    count, degree, reach, share_with_supply
):
    rng = np.random.default_rng(count)
    for _ in range(15):
        tails = rng.integers(count, size=count * degree)
        edges = np.c_[tails, (tails + rng.integers(1, reach + 1, len(tails))) % count]
        capacities = rng.integers(0, 8, len(edges))
        network, nodes = wired(count, edges, capacities)
        supplies = np.zeros(count, int)
        for _ in range(2):
            change = rng.integers(-30, 31, count) * (rng.random(count) < share_with_supply)
            supplies += change
            network.supplies[nodes] += change
            minimum_cut(network, count)
            with_source = network.trees[nodes] == SOURCE
            cost = capacities[with_source[edges[:, 0]] != with_source[edges[:, 1]]].sum()
            cost += np.where(with_source, -supplies, supplies).clip(0).sum()
            assert cost == scipy_flow(edges, capacities, supplies)
