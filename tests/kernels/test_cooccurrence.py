import numpy as np
from scipy import sparse

from fastmeta.kernels import cooccurrence
from fastmeta.kernels.factorize import strongest_columns


def test_nearby_words_match_a_double_loop():
    stream = np.random.default_rng(0).integers(-1, 9, 300).astype(np.int32)
    counts, expected = np.zeros((2, 9, 5), np.float32)
    cooccurrence.count_nearby(stream, 3, 0, 9, counts)
    for at, word in enumerate(stream):
        for other in stream[max(at - 3, 0) : at + 4]:
            if word >= 0 and 0 <= other < 5 and other != word:
                expected[word, other] += 1
    assert (counts == expected).all()


def test_lookups_match_numpy():
    random = np.random.default_rng(0)
    matrix = sparse.random_array((30, 20), density=0.3, format="csr", dtype=np.float32, rng=random).sorted_indices()
    dense, rows, columns = matrix.toarray(), random.integers(30, size=99), random.integers(20, size=99)
    parts, other = (matrix.indptr, matrix.indices, matrix.data), random.random((20, 7), np.float32)
    assert (cooccurrence.sparse_entries(*parts, rows, columns) == dense[rows, columns]).all()
    np.testing.assert_allclose(
        cooccurrence.row_products(dense, rows, dense, columns), (dense @ dense.T)[rows, columns], 1e-5
    )
    assert (strongest_columns(*parts, other) == (dense @ other).argmax(1)).all()
