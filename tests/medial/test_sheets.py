from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import midrib
from midrib.kernels import threads
from midrib.medial.graphs import adjacency_graph, flip_graph
from midrib.medial.sheets import Sheets
from midrib.simulate import town

METHODS = "combined", "bisector", "separation", "overlap"
FAR = np.array([650_000, 6_000_000, 300])
WEDGE = [(3, 0), (0, 3), (-3, 0)]
PARALLEL_WALLS = [(1, 0), (1, 6), None, (-1, 6), (-1, 0)]
GABLED_HOUSE = [(3, 0), (3, 5), (0, 8), (-3, 5), (-3, 0)]


def extruded(profile, noise=0.0):
    """Sample the faces along an anticlockwise (x, z) profile. Return the points, normals and face numbers."""
    rng, faces = np.random.default_rng(0), []
    for start, end in pairwise(profile):
        if start and end:
            dx, dz = np.subtract(end, start)
            length = np.hypot(dx, dz)
            u, v = rng.random((2, int(600 * length)))
            xyz = np.c_[start[0] + u * dx, 6 * v, start[1] + u * dz]
            faces.append((xyz, np.tile([dz, 0, -dx], (len(u), 1)) / length, np.full(len(u), len(faces))))
    xyz, normals, face = map(np.concatenate, zip(*faces, strict=True))
    return FAR + xyz + rng.normal(0, noise, xyz.shape), normals, face


def box(noise=0.0):
    rng = np.random.default_rng(0)
    face = np.repeat(np.arange(6), 1600)
    normals = np.vstack([np.eye(3), -np.eye(3)])[face]
    xyz = np.where(normals != 0, 2 * normals, rng.uniform(-2, 2, normals.shape))
    return FAR + xyz + rng.normal(0, noise, xyz.shape), normals, face


def assert_a_sheet_for_each_pair_of_faces(ids, balls, face, count):
    pairs = 10 * np.minimum(face, face[balls.touched]) + np.maximum(face, face[balls.touched])
    largest = np.argsort(-np.bincount(ids)[1:])[:count] + 1
    tallies = [np.bincount(pairs[ids == sheet]) for sheet in largest]
    assert len({tally.argmax() for tally in tallies}) == count
    assert min(tally.max() / tally.sum() for tally in tallies) > 0.95
    assert np.isin(ids, largest).sum() > 0.8 * balls.valid.sum()


@pytest.fixture(scope="module")
def town_atoms():
    cloud = town(0, 24)
    return midrib.medial_axis(cloud.xyz, cloud.channels["normal"], 10)


@pytest.mark.parametrize("noise", [0, 0.005])
@pytest.mark.parametrize(("profile", "count"), [(WEDGE, 1), (PARALLEL_WALLS, 1), (GABLED_HOUSE, 4)])
def test_sheets_of_known_profiles(profile, count, noise):
    xyz, normals, face = extruded(profile, noise)
    atoms = midrib.medial_axis(xyz, normals, 20, preserve_deg=45 if noise else 20)
    sheets = midrib.medial_sheets(atoms)
    assert_a_sheet_for_each_pair_of_faces(sheets.interior, atoms.interior, face, count)
    assert np.count_nonzero(sheets.exterior) <= (0.02 * len(xyz) if noise else 0)


@pytest.mark.parametrize("noise", [0, 0.005])
@pytest.mark.parametrize("method", ["combined", "bisector"])
def test_a_cube_has_a_sheet_for_each_edge(method, noise):
    xyz, normals, face = box(noise)
    atoms = midrib.medial_axis(xyz, normals, 20, preserve_deg=45 if noise else 20)
    assert_a_sheet_for_each_pair_of_faces(
        midrib.medial_sheets(atoms, method).interior, atoms.interior, face, 12
    )


def test_parallel_walls_are_lost_on_bisectors_alone():
    atoms = midrib.medial_axis(*extruded(PARALLEL_WALLS)[:2], 20)
    assert np.bincount(midrib.medial_sheets(atoms, "bisector").interior)[1:].max(initial=0) < 100
    assert np.bincount(midrib.medial_sheets(atoms, parallel_deg=180).interior)[1:].max(initial=0) < 100
    assert (midrib.medial_sheets(atoms, "separation").interior == 1).all()


def test_overlap_gives_one_cluster_for_each_solid():
    xyz, normals, _ = box()
    atoms = midrib.medial_axis(np.vstack([xyz, xyz + np.array([7, 0, 0])]), np.vstack([normals, normals]), 20)
    sheets = midrib.medial_sheets(atoms, "overlap")
    first, second = (np.bincount(half) for half in np.split(sheets.interior, 2))
    between = np.bincount(sheets.exterior)[1:].argmax() + 1
    assert min(first.max(), second.max()) > 0.95 * len(xyz)
    assert len({0, first.argmax(), second.argmax(), between}) == 4


def valid_atoms(atoms, name):
    return np.concatenate([getattr(balls, name)[balls.valid] for balls in atoms])


def valid_ids(atoms, sheets):
    return np.concatenate([ids[balls.valid] for ids, balls in zip(sheets, atoms, strict=True)])


@pytest.mark.parametrize("method", METHODS)
def test_sheets_are_the_large_components_of_the_links_that_pass(town_atoms, method):
    centre, bisector, separation, radius = (
        valid_atoms(town_atoms, name) for name in ("centre", "bisector", "separation", "radius")
    )
    neighbours, distances = midrib.knn(centre, 8)
    i, j = np.repeat(np.arange(len(centre)), 7), neighbours[:, 1:].ravel()
    passes = {
        "bisector": (bisector[i] * bisector[j]).sum(axis=1) > np.cos(np.radians(12)),
        "separation": abs(separation[i] - separation[j]) < 4,
        "overlap": radius[i] + radius[j] > 3 * distances[:, 1:].ravel(),
    }
    passes["combined"] = passes["bisector"] & passes["separation"]
    i, j = i[passes[method]], j[passes[method]]
    groups = connected_components(coo_array((np.ones(len(i)), (i, j)), (len(centre),) * 2), directed=False)[1]
    expected = np.where(np.bincount(groups)[groups] >= 15, groups + 1, 0)

    sheets = midrib.medial_sheets(
        town_atoms, method, k=7, bisector_deg=12, separation_deg=4, parallel_deg=180, overlap=3, min_count=15
    )
    assert expected.any()
    np.testing.assert_array_equal(valid_ids(town_atoms, sheets), np.unique(expected, return_inverse=True)[1])
    for ids, balls in zip(sheets, town_atoms, strict=True):
        assert ids.dtype == np.int32
        assert not ids[~balls.valid].any()


def test_sheets_are_the_same_on_any_number_of_threads(town_atoms, monkeypatch):
    monkeypatch.setattr(threads, "_limit", 1)
    expected = midrib.medial_sheets(town_atoms)
    monkeypatch.setattr(threads, "_limit", 5)
    np.testing.assert_array_equal(midrib.medial_sheets(town_atoms), expected)


def test_a_least_count_of_one_gives_every_valid_atom_a_sheet_and_skips_no_id(town_atoms):
    ids = valid_ids(town_atoms, midrib.medial_sheets(town_atoms, min_count=1))
    np.testing.assert_array_equal(np.unique(ids), np.arange(1, ids.max() + 1))


def test_adjacency_counts_the_links_between_sheets(town_atoms):
    sheets = midrib.medial_sheets(town_atoms)
    ids = valid_ids(town_atoms, sheets)
    rows = ids[midrib.knn(valid_atoms(town_atoms, "centre"), 6)[0]].tolist()
    expected = Counter(
        (min(own, other), max(own, other))
        for own, *others in rows
        for other in others
        if 0 != own != other != 0
    )
    edges, counts = adjacency_graph(town_atoms, sheets, 5)
    assert len(expected) > 10
    assert list(zip(map(tuple, edges.tolist()), counts, strict=True)) == sorted(expected.items())


def test_flips_count_the_points_between_two_sheets():
    edges, counts = flip_graph(Sheets(np.array([1, 2, 1, 0, 3, 3, 3]), np.array([2, 1, 0, 2, 3, 1, 0])))
    assert (edges.tolist(), counts.tolist()) == ([[1, 2], [1, 3]], [2, 1])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(0, 1, 1), (1, 1, 1), (50, 1, 1), (9, 9, 1)])
@pytest.mark.parametrize("step", [0, 1])
def test_points_lines_and_planes_have_no_sheets(method, shape, step):
    xyz = FAR + step * np.argwhere(np.ones(shape))
    atoms = midrib.medial_axis(xyz, midrib.estimate_normals(xyz))
    sheets = midrib.medial_sheets(atoms, method)
    adjacency, flips = adjacency_graph(atoms, sheets), flip_graph(sheets)
    assert adjacency.edges.shape == flips.edges.shape == (0, 2)
    np.testing.assert_array_equal(sheets, np.zeros((2, len(xyz))))


@pytest.mark.parametrize(
    "bad",
    [
        {"method": "size"},
        {"k": 0},
        {"bisector_deg": -1},
        {"parallel_deg": np.nan},
        {"overlap": 0},
        {"min_count": 0},
    ],
)
def test_bad_arguments_are_named(town_atoms, bad):
    with pytest.raises(midrib.MidribError, match=f"^{next(iter(bad))} must"):
        midrib.medial_sheets(town_atoms, **bad)


def test_adjacency_refuses_the_sheets_of_another_cloud(town_atoms):
    with pytest.raises(midrib.MidribError, match="sheets are of 3 points"):
        adjacency_graph(town_atoms, Sheets(*np.zeros((2, 3), np.int32)))
