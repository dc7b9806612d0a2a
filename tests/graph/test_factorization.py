import numpy as np
import oracles
import pytest

from fastmeta import FastmetaError, factorize
from fastmeta.graph import factorization
from fastmeta.graph.hierarchy import build_hierarchy, neighbor_graph


def grouped_counts(size, groups):
    random = np.random.default_rng(0)
    return random.poisson(random.gamma(0.3, 3, (groups, 80))[np.arange(size) % groups]) + (np.arange(80) == 0)


def sparse_graph():
    graph = neighbor_graph(grouped_counts(400, 12), 9).toarray().astype(float)
    graph[7, 7], graph[3], graph[:, 3] = 0.5, 0, 0
    return graph


GRAPHS = {"sparse": sparse_graph, "dense": lambda: np.corrcoef(grouped_counts(310, 5)) + 1}


@pytest.fixture(params=GRAPHS)
def graph(request, monkeypatch):
    monkeypatch.setattr(factorization, "_PAIRS_IN_A_PART", 2000)
    monkeypatch.setattr(factorization, "_TILE", 100)
    graph = GRAPHS[request.param]()
    assert isinstance(factorization._scaled_graph(graph, 120)[0], np.ndarray) == (request.param == "dense")
    return graph


def test_an_iteration_is_the_published_update(graph):
    before, after = (factorize(graph, 120, iterations, 0) for iterations in (3, 4))
    np.testing.assert_allclose(after, oracles.update(graph, before), rtol=1e-3, atol=1e-6)
    np.testing.assert_allclose(after.sum(1), graph.sum(1), rtol=1e-4)


def test_the_cost_never_rises(graph):
    costs = [oracles.cost(graph, factorize(graph, 120, iterations, 0)) for iterations in (*range(1, 34), 60, 200)]
    assert np.isfinite(costs).all() and (np.diff(costs) <= 1e-6 * graph.sum()).all()


def test_threads_do_not_change_a_bit_and_seeds_do(graph):
    one, three, other = (
        factorize(graph, 120, 45, seed=seed, threads=threads) for seed, threads in ((0, 1), (0, 3), (1, 1))
    )
    assert (one == three).all() and (one != other).any()


def test_the_sparse_form_ends_as_low_as_the_dense_update():
    graph, joint = sparse_graph(), np.random.default_rng(0).random((400, 120))
    for _ in range(150):
        joint = oracles.update(graph, joint)
    assert oracles.cost(graph, factorize(graph, 120)) <= 1.01 * oracles.cost(graph, joint)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [([[1, 2]], "square"), ([[1, 2], [0, 1]], "symmetric"), ([[0]], "no edges"), ([[-1]], "negative")],
)
def test_bad_graphs_are_refused(matrix, cause):
    with pytest.raises(FastmetaError, match=cause):
        factorize(matrix, 1)


def test_the_hierarchy_narrows_to_one_cluster_through_the_planted_groups():
    levels = build_hierarchy(neighbor_graph(grouped_counts(400, 8), 20), 150)
    sizes = [level.links.shape[1] for level in levels]
    assert sizes[0] == 150 and sizes[-1] == 1 and (np.diff(sizes) < 0).all()
    chances = levels[0].links @ levels[1].links @ levels[2].links
    np.testing.assert_allclose(chances.sum(1), 1, 1e-4)
    assert (chances.toarray().argmax(1) == levels[2].owners).all()
    assert all(len(set(np.flatnonzero(levels[2].owners == cluster) % 8)) == 1 for cluster in set(levels[2].owners))
