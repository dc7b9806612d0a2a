"""The EM update of Yu, Yu & Tresp's graph factorization (their equations 2 and 3). With A = H √Λ:

    B ← A ⊙ ((W ⊘ A Aᵀ) A),    A = B / √(column sums of B)

The sparse form works on pairs: two live entries of A in one column, whose rows share an edge.
"""

import numpy as np

from .jit import Array, kernel, step

# Products of two live values stay normal numbers; subnormals stall some CPUs.
_DEAD = np.float32(1e-15)
_FLOOR = np.float32(1e-30)


@kernel
def spread_labels(indptr: Array, indices: Array, weights: Array, labels: Array) -> int:
    """Give each node without a label that of its most strongly linked labelled neighbour. Returns how many got one."""
    before, changed = labels.copy(), 0
    for node in range(len(labels)):
        strongest = 0.0
        for at in range(indptr[node], indptr[node + 1] if before[node] < 0 else 0):
            if before[indices[at]] >= 0 and weights[at] > strongest:
                strongest, labels[node] = weights[at], before[indices[at]]
        changed += strongest > 0
    return changed


@kernel
def list_pairs(
    lefts: Array, rights: Array, row_edges: Array, columns: Array, clusters: int, starts: Array, pairs: Array
) -> Array:
    """Count each edge's pairs, and write them from `starts` if there is room. `lefts` rises."""
    sizes, entry_of = np.zeros(len(lefts), np.int64), np.full(clusters, -1, np.int64)
    found = np.empty((clusters + 1, 2), np.uint32)
    left = -1
    for edge in range(len(lefts)):
        if lefts[edge] != left:
            left = lefts[edge]
            for entry in range(row_edges[left], row_edges[left + 1]):
                entry_of[columns[entry]] = entry
        size, first = np.uint64(0), row_edges[left]
        for entry in range(np.uint64(row_edges[rights[edge]]), np.uint64(row_edges[rights[edge] + 1])):
            partner = entry_of[np.uint64(columns[entry])]
            found[size, 0], found[size, 1] = partner, entry
            size += np.uint64(partner >= first)
        sizes[edge] = size
        for k in range(size if len(pairs) else np.uint64(0)):
            at = np.uint64(starts[edge]) + k
            pairs[at, 0], pairs[at, 1] = found[k, 0], found[k, 1]
    return sizes


@kernel
def sparse_update(edges: Array, weights: Array, pairs: Array, factor: Array, gains: Array, fitted: Array) -> None:
    """`gains` becomes (W ⊘ A Aᵀ) A for these edges, and `fitted` their values in A Aᵀ. A loop has half its weight."""
    gains[:] = 0
    flat = pairs.ravel()
    one, two = np.uint64(1), np.uint64(2)
    for edge in range(len(weights)):
        value, at, stop = _FLOOR, two * np.uint64(edges[edge]), two * np.uint64(edges[edge + 1])
        while at < stop:
            value += factor[flat[at]] * factor[flat[at + one]]
            at += two
        fitted[edge] = value
        ratio, at = weights[edge] / value, two * np.uint64(edges[edge])
        while at < stop:
            left, right = flat[at], flat[at + one]
            gains[left] += ratio * factor[right]
            gains[right] += ratio * factor[left]
            at += two


@kernel
def finish_sparse(gains: Array, columns: Array, clusters: int, factor: Array, joint: Array) -> None:
    """Add up the parts' gains into B, which is `joint`, and make the next A."""
    joint[:] = 0
    for part in range(len(gains)):
        for entry in range(len(factor)):
            joint[entry] += gains[part, entry] * factor[entry]
    masses = np.full(clusters, 1e-30)
    for entry in range(len(factor)):
        masses[np.uint64(columns[entry])] += joint[entry]
    scales = (1 / np.sqrt(masses)).astype(np.float32)
    for entry in range(len(factor)):
        factor[entry] = _alive(joint[entry] * scales[np.uint64(columns[entry])])


@step
def _alive(value: np.float32) -> np.float32:
    return value if value > _DEAD else np.float32(0)


@kernel
def divide_tile(weights: Array, top: int, left: int, fitted: Array, ratios: Array) -> None:
    """Write a tile of W ⊘ A Aᵀ, and its mirror image."""
    for i in range(len(fitted)):
        for j in range(np.uint64(fitted.shape[1])):
            at = np.uint64(left) + j
            ratios[top + i, at] = weights[top + i, at] / (fitted[i, j] + _FLOOR)
    for strip in range(top, top + len(fitted) if top != left else 0, 16):
        for j in range(left, left + fitted.shape[1]):
            for i in range(np.uint64(strip), np.uint64(min(strip + 16, top + len(fitted)))):
                ratios[j, i] = ratios[i, j]


@kernel
def apply_gains(factor: Array, joint: Array) -> Array:
    """Turn rows of gains into B in place, and return their column sums."""
    masses = np.zeros(joint.shape[1])
    for i in range(len(joint)):
        for p in range(joint.shape[1]):
            joint[i, p] *= factor[i, p]
            masses[p] += joint[i, p]
    return masses


@kernel
def rescale(joint: Array, masses: Array, factor: Array) -> None:
    scales = (1 / np.sqrt(masses + 1e-30)).astype(np.float32)
    for i in range(len(joint)):
        for p in range(joint.shape[1]):
            factor[i, p] = _alive(joint[i, p] * scales[p])


@kernel
def strongest_columns(indptr: Array, indices: Array, weights: Array, dense: Array) -> Array:
    """The argmax of each row of a CSR matrix times a dense one, without storing the product."""
    best, row = np.empty(len(indptr) - 1, np.int32), np.empty(dense.shape[1], np.float32)
    for i in range(len(best)):
        row[:] = 0
        for at in range(indptr[i], indptr[i + 1]):
            weight, source = weights[at], dense[indices[at]]
            for p in range(len(row)):
                row[p] += weight * source[p]
        best[i] = row.argmax()
    return best


@kernel
def renew_entries(
    first: int, last: int, indptr: Array, indices: Array, weights: Array, row_edges: Array, columns: Array,
    factor: Array, roots: Array, dying: float, revived: float,
) -> tuple[Array, Array, Array]:  # fmt: skip
    """The rows, columns and values of A that are worth keeping, for the rows from `first` to `last`.

    An entry whose gain is above its column's `roots`, √λ, would grow, so it comes back, unlike in the plain update.
    One that would shrink goes when it is too small to explain the row's lightest edge.
    """
    own, gains = np.zeros(len(roots), np.float32), np.zeros(len(roots), np.float32)
    kept = [(np.int32(0), np.int32(0), np.float32(0)) for _ in range(0)]
    for row in range(first, last):
        for entry in range(row_edges[row], row_edges[row + 1]):
            own[columns[entry]] = factor[entry]
        lightest = np.inf
        for at in range(indptr[row], indptr[row + 1]):
            entry, stop = np.uint64(row_edges[indices[at]]), np.uint64(row_edges[indices[at] + 1])
            value, start = _FLOOR, entry
            while entry < stop:
                value += own[np.uint32(columns[entry])] * factor[entry]
                entry += np.uint64(1)
            ratio, lightest = weights[at] / value, min(lightest, weights[at])
            for entry in range(start, stop):
                gains[np.uint32(columns[entry])] += ratio * factor[entry]
        for column in range(len(roots)):
            value, gain, root = own[column], gains[column], roots[column]
            if gain > 1.02 * root:
                value = max(value, revived * lightest / root)
            elif value == 0 or value * gain < (dying if gain < 0.95 * root else dying / 100) * lightest:
                continue
            kept.append((np.int32(row), np.int32(column), np.float32(value)))
        own[:] = 0
        gains[:] = 0
    return np.array([e[0] for e in kept]), np.array([e[1] for e in kept]), np.array([e[2] for e in kept])
