"""Jensen-Shannon divergence over shared features only:

    JSD(p, q) = 1 − ½ Σ [(p+q) log2(p+q) − p log2 p − q log2 q]

Rare features go through an inverted index. Frequent ones are dense columns, in tiles that stay in the cache.
"""

from typing import Any, NamedTuple

import numpy as np

from .jit import Array, kernel, step
from .lanes import LANES, add_to_doubles, exponent, load, mantissa, splat, store, where_positive

TILE = 2 * LANES
_DENSE_SHARE = 0.22
_NEGLIGIBLE = 1e-25
_ROUNDING = 1e-6
_TERMS_IN_FLOAT32 = 96


class Table(NamedTuple):
    """A row lists its dense features first, up to `splits`. `places` are their columns in a tile, then postings."""

    row_edges: Array
    splits: Array
    features: Array
    places: Array
    shares: Array
    entropies: Array
    posting_edges: Array
    posting_rows: Array
    posting_shares: Array
    posting_entropies: Array
    tiles: Array


@step
def _x_log2_x(x: Any) -> Any:
    """A minimax polynomial, within 3e-7 of log2."""
    t = mantissa(x) - 1.0
    t2 = t * t
    high = t2 * (t2 * 0.170634025 + (0.297262734 - t * 0.272697972)) + (0.480465023 - t * 0.358961847)
    return x * (t * (t2 * high + (1.442699726 - t * 0.721375872)) + exponent(x))


@step
def _fill_entropies(shares: Array, entropies: Array) -> None:
    for at in range(0, len(shares) - LANES + 1, LANES):
        store(entropies, at, _x_log2_x(load(shares, at)))


@kernel
def build_table(indptr: Array, indices: Array, counts: Array, width: int) -> tuple:
    """The fields of a Table, from CSR counts with no duplicates and no empty rows."""
    rows = len(indptr) - 1
    frequency = np.zeros(width, np.int64)
    for feature in indices:
        frequency[feature] += 1
    columns, posting_edges = np.full(width, -1, np.int64), np.zeros(width + 1, np.int64)
    dense = 0
    for feature in range(width):
        is_dense = frequency[feature] > _DENSE_SHARE * max(rows, TILE)
        columns[feature] = dense * 2 * TILE if is_dense else -1
        dense += is_dense
        posting_edges[feature + 1] = posting_edges[feature] + (0 if is_dense else frequency[feature])
    size, postings = len(indices) + LANES, posting_edges[-1] + 2 * LANES
    features, places = np.empty(size, np.int32), np.empty(size, np.int64)
    shares, entropies = np.zeros(size, np.float32), np.empty(size, np.float32)
    posting_rows = np.zeros(postings, np.uint32)
    posting_shares, posting_entropies = np.zeros(postings, np.float32), np.zeros(postings, np.float32)
    tiles = np.zeros(((rows + TILE - 1) // TILE, dense * 2 * TILE), np.float32)
    splits, filled = np.empty(rows, np.int64), posting_edges[:-1].copy()
    for row in range(rows):
        front, back = indptr[row], indptr[row + 1]
        peak = mass = 0.0
        for at in range(front, back):
            peak = max(peak, counts[at])
        for at in range(front, back):
            mass += counts[at] / peak
        for at in range(indptr[row], indptr[row + 1]):
            feature, share = indices[at], np.float32(max(counts[at] / peak / mass, _NEGLIGIBLE))
            if columns[feature] >= 0:
                to, front = front, front + 1
                places[to] = columns[feature]
            else:
                to = back = back - 1
                places[to] = filled[feature]
                posting_rows[filled[feature]], posting_shares[filled[feature]] = row, share
                filled[feature] += 1
            features[to], shares[to] = feature, share
        splits[row] = front
    _fill_entropies(shares, entropies)
    _fill_entropies(posting_shares, posting_entropies)
    for row in range(rows):
        for at in range(indptr[row], splits[row]):
            tiles[row // TILE, places[at] + row % TILE] = shares[at]
            tiles[row // TILE, places[at] + row % TILE + TILE] = entropies[at]
    return (
        indptr, splits, features, places, shares, entropies, posting_edges, posting_rows, posting_shares,
        posting_entropies, tiles,
    )  # fmt: skip


@step
def _term(share: Any, entropy: Any, others: Any, other_entropies: Any) -> Any:
    return _x_log2_x(share + others) - (entropy + other_entropies)


@step
def _add_tile(table: Table, row: int, tile: int, overlaps: Array, to: int) -> None:
    base = tile * table.tiles.shape[1]
    for start in range(table.row_edges[row], table.splits[row], _TERMS_IN_FLOAT32):
        low = high = splat(0.0)
        for at in range(np.uint64(start), np.uint64(min(start + _TERMS_IN_FLOAT32, table.splits[row]))):
            share, entropy, place = splat(table.shares[at]), splat(table.entropies[at]), base + table.places[at]
            others = load(table.tiles, place)
            low = low + where_positive(others, _term(share, entropy, others, load(table.tiles, place + TILE)))
            place += LANES
            others = load(table.tiles, place)
            high = high + where_positive(others, _term(share, entropy, others, load(table.tiles, place + TILE)))
        add_to_doubles(overlaps, to, low)
        add_to_doubles(overlaps, to + LANES, high)


@step
def _add_postings(table: Table, row: int, later_only: bool, terms: Array, overlaps: Array, to: np.uint64) -> None:
    for at in range(np.uint64(table.splits[row]), np.uint64(table.row_edges[row + 1])):
        feature = np.uint64(table.features[at])
        start = table.places[at] + 1 if later_only else table.posting_edges[feature]
        size = table.posting_edges[feature + np.uint64(1)] - start
        share, entropy = splat(table.shares[at]), splat(table.entropies[at])
        for k in range(0, size, LANES):
            others, other_entropies = load(table.posting_shares, start + k), load(table.posting_entropies, start + k)
            store(terms, k, _term(share, entropy, others, other_entropies))
        for k in range(np.uint64(size)):
            overlaps[to + table.posting_rows[np.uint64(start) + k]] += terms[k]


@step
def _fill_rows(table: Table, first: int, later_only: bool, terms: Array, overlaps: Array, out: Array) -> None:
    """A step, as threads would otherwise contend for the reference counts of the table's arrays."""
    tiles, columns = len(table.tiles), out.shape[1]
    width, first_tile = tiles * TILE, first // TILE if later_only else 0
    for i in range(len(out)):
        for at in range(np.uint64(i * width + first_tile * TILE), np.uint64((i + 1) * width)):
            overlaps[at] = 0
    for tile in range(first_tile, tiles):
        for i in range(len(out)):
            _add_tile(table, first + i, tile, overlaps, i * width + tile * TILE)
    for i in range(len(out)):
        _add_postings(table, first + i, later_only, terms, overlaps, np.uint64(i * width))
        for j in range(np.uint64(first + i if later_only else 0), np.uint64(columns)):
            value = 1.0 - 0.5 * overlaps[np.uint64(i * width) + j]
            out[i, j] = 0.0 if value < _ROUNDING else min(value, 1.0)
        out[i, first + i] = 0.0


@kernel
def divergence_rows(table: Table, first: int, later_only: bool, overlaps: Array, out: Array) -> None:
    """Fill `out` with the divergences of the rows from `first` on; if `later_only`, just right of the diagonal.

    `overlaps` is flat scratch, for as many rows of whole tiles.
    """
    _fill_rows(table, first, later_only, np.empty(out.shape[1] + LANES, np.float32), overlaps, out)


@kernel
def mirror_rows(matrix: Array, first: int, last: int) -> None:
    """Copy these rows from right of the diagonal to below it."""
    for j in range(first, len(matrix)):
        for i in range(first, min(last, j)):
            matrix[j, np.uint64(i)] = matrix[np.uint64(i), j]
