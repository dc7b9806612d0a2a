import numpy as np
import oracles
import pytest
from scipy import sparse

from fastmeta import FastmetaError, jsd_matrix, jsd_neighbors


def random_counts(seed, rows=75, columns=60):
    random = np.random.default_rng(seed)
    counts = random.zipf(1.5, (rows, columns)) * (random.random((rows, columns)) < np.geomspace(1, 0.02, columns))
    return counts.astype(float)


@pytest.mark.parametrize("seed", range(3))
def test_matches_the_oracle_in_any_form(seed):
    counts = random_counts(seed)
    matrix = jsd_matrix(counts)
    for i, j in np.random.default_rng(seed).integers(len(counts), size=(60, 2)):
        assert matrix[i, j] == pytest.approx(oracles.jsd(counts[i], counts[j]), abs=2e-6)
    assert (matrix == matrix.T).all() and not matrix.diagonal().any()
    assert (jsd_matrix(sparse.csc_matrix(counts), threads=3) == matrix).all()


def test_identical_disjoint_subnormal_and_huge_rows():
    rows = np.array(
        [[1, 2, 0, 0], [3, 6, 0, 0], [0, 0, 5, 1], [5e-324, 1e-323, 0, 0], [8e307, 1.6e308, 0, 0], [1, 2, 1e-320, 0]]
    )
    assert jsd_matrix(rows)[0].tolist() == [0, 0, 1, 0, 0, 0]


def test_long_rows_keep_their_precision():
    rows = np.ones((40, 50_000))
    rows[1, ::2] = 3
    assert jsd_matrix(rows)[0, 1] == pytest.approx(oracles.jsd([1, 1], [3, 1]), abs=1e-5)


@pytest.mark.parametrize("width", [np.int32, np.int64])
def test_unsorted_and_duplicate_entries_are_summed_and_left_alone(width):
    matrix = sparse.csr_array(([1.0, 2, 3, 4, 0], np.array([2, 0, 2, 0, 1], width), np.array([0, 3, 5], width)))
    assert jsd_matrix(matrix)[0, 1] == pytest.approx(oracles.jsd([2, 0, 4], [4, 0, 0]), abs=1e-6)
    assert matrix.indices.tolist() == [2, 0, 2, 0, 1]


@pytest.mark.parametrize(
    ("row", "cause"),
    [([0, 0], "row 1 .* empty"), ([1, -1], "negative"), ([1, np.nan], "NaN"), ([1, np.inf], "infinity")],
)
def test_bad_rows_are_refused(row, cause):
    for form in (np.array, sparse.csr_array):
        with pytest.raises(FastmetaError, match=cause):
            jsd_matrix(form(np.array([[1, 1], row])))


@pytest.mark.parametrize("k", [1, 10, 74])
def test_neighbors_are_the_nearest_of_the_matrix(k):
    counts = random_counts(0)
    matrix, (indices, divergences) = jsd_matrix(counts) + 9 * np.eye(75), jsd_neighbors(counts, k)
    np.testing.assert_allclose(divergences, np.sort(matrix)[:, :k], atol=1e-6)
    np.testing.assert_allclose(divergences, np.take_along_axis(matrix, indices, 1), atol=1e-6)
