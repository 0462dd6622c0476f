import numpy as np
import pytest

from midrib.errors import MidribError
from midrib.partition.graph import EDGE_FEATURES, superpoint_graph
from midrib.partition.links import delaunay_links

FAR = np.array([650_000, 6_000_000, 300])


def test_features_match_a_loop():
    rng = np.random.default_rng(0)
    xyz = rng.random((300, 3)) * [9, 4, 1]
    partition = rng.permutation(6).astype(np.int32)[(xyz[:, 0] // 3 + 3 * (xyz[:, 1] // 2)).astype(int)]
    xyz += FAR
    links = delaunay_links(xyz)
    arcs = np.vstack([links, links[:, ::-1]])

    def measures(points):
        a, b, c = np.linalg.eigvalsh(np.cov(points.T, ddof=0))[::-1]
        return np.array([a, a * b, a * b * c, len(points)])

    expected = {}
    for target, source in np.ndindex(6, 6):
        joining = arcs[(partition[arcs] == [source, target]).all(axis=1)]
        if source != target and len(joining):
            offsets = xyz[joining[:, 0]] - xyz[joining[:, 1]]
            s, t = xyz[partition == source], xyz[partition == target]
            expected[source, target] = np.r_[
                offsets.mean(axis=0),
                offsets.std(axis=0),
                s.mean(axis=0) - t.mean(axis=0),
                np.log(measures(s) / measures(t)),
            ]
    edges, features = superpoint_graph(xyz, partition, links)
    assert (edges.dtype, features.dtype) == (np.int32, np.float32)
    assert list(map(tuple, edges.tolist())) == list(expected)
    np.testing.assert_allclose(features, list(expected.values()), atol=1e-5)


def test_a_line_beside_a_single_point():
    xyz = FAR + np.array([[0, 0, 0], [2, 0, 0], [0, 0, 3]])
    edges, features = superpoint_graph(xyz, np.array([0, 0, 1]), np.array([[0, 1], [0, 2], [2, 1]]))
    assert edges.tolist() == [[1, 0], [0, 1]]
    np.testing.assert_allclose(
        features[0], [-1, 0, 3, 1, 0, 0, -1, 0, 3, np.log(1e-10), 0, 0, np.log(0.5)], atol=1e-5
    )


@pytest.mark.parametrize("count", [0, 1, 9])
def test_one_part_or_none_has_no_edges(count):
    xyz = np.random.default_rng(0).random((count, 3))
    edges, features = superpoint_graph(xyz, np.zeros(count, np.int32), delaunay_links(xyz))
    assert (edges.shape, features.shape) == ((0, 2), (0, len(EDGE_FEATURES)))


def test_links_to_missing_points_are_refused():
    with pytest.raises(MidribError, match="from 0 to 2, not -1 to 1"):
        superpoint_graph(np.eye(3), np.arange(3), np.array([[1, -1]]))
