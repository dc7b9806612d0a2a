"""The compact trie: sorted rows, each written from where it leaves the one before.

Only whole rows have counts. An n-gram's count is the total of the rows that begin with it.
"""

import numpy as np

from .intrinsics import bit_length, choose, load_word, store_word
from .jit import Array, kernel, step
from .row_codes import END, get_count, get_word, peek_bits, put_bits, put_count, put_word, shared_words

BLOCK_ROWS = 16
PAGE_PADDING = 8


@step
def _blocks(rows: int) -> int:
    return (rows + BLOCK_ROWS - 1) // BLOCK_ROWS


@kernel
def encode_pages(
    rows: Array, counts: Array, page_rows: int, escape_bits: int, out: Array, sizes: Array, totals: Array, nodes: Array
) -> int:
    """Write pages one after another, with each one's bytes and total count. Returns the bytes written.

    `nodes[shared, length]` counts the rows by the words they share with the row before, and by their length.
    """
    order = rows.shape[1]
    depth_bits = bit_length(order - 1)
    base = 0
    for page in range(len(sizes)):
        first = page * page_rows
        size = min(page_rows, len(rows) - first)
        at, total = 8 * (base + 4 * _blocks(size) + 4), 0
        for i in range(first, first + size):
            row = np.uint64(i)
            shared = shared_words(rows, i, rows, i - 1) if i else 0
            if (i - first) % BLOCK_ROWS == 0:
                store_word(out, base + (i - first) // BLOCK_ROWS * 4, at - 8 * base)
                depth = 0
                word = np.int64(rows[row, 0])
                at = put_word(out, at, word, escape_bits)
            else:
                depth = shared
                word = np.int64(rows[row, np.uint64(depth)])
                gap = choose(word == END, END, word - rows[row - np.uint64(1), np.uint64(depth)] - 1)
                at = put_word(out, put_bits(out, at, depth, depth_bits), gap, escape_bits)
            while depth + 1 < order and word != END:
                depth += 1
                word = np.int64(rows[row, np.uint64(depth)])
                at = put_word(out, at, word, escape_bits)
            nodes[np.uint64(shared), np.uint64(depth + (word != END))] += 1
            if (i - first) % BLOCK_ROWS == 0:
                at = put_count(out, at, total + 1)
            at = put_count(out, at, counts[row])
            total += counts[row]
        store_word(out, (at + 7) >> 3, 0)
        sizes[page], totals[page] = ((at + 7) >> 3) + PAGE_PADDING - base, total
        base += sizes[page]
    return base


@step
def _block_start(data: Array, base: int, block: int) -> int:
    return 8 * base + np.int64(load_word(data, base + 4 * block) & np.uint64(0xFFFFFFFF))


@step
def _read_row(data: Array, at: int, restart: bool, escape_bits: int, rows: Array, i: int) -> tuple[int, int]:
    """Turn row i, a copy of the row before, into the next one. Returns the words kept, and the next bit offset."""
    order = rows.shape[1]
    if restart:
        shared = 0
        word, at = get_word(data, at, escape_bits)
    else:
        depth_bits = bit_length(order - 1)
        shared = peek_bits(data, at) & ((1 << depth_bits) - 1)
        gap, at = get_word(data, at + depth_bits, escape_bits)
        word = choose(gap == END, END, rows[np.uint64(i), np.uint64(shared)] + gap + 1)
    rows[np.uint64(i), np.uint64(shared)] = word
    for k in range(np.uint64(shared + 1), np.uint64(order)):
        if word != END:
            word, at = get_word(data, at, escape_bits)
        rows[np.uint64(i), k] = word
    return shared, at


@kernel
def decode_pages(data: Array, bases: Array, page_rows: Array, escape_bits: int, rows: Array, counts: Array) -> None:
    i = 0
    for page in range(len(bases)):
        at = _block_start(data, bases[page], 0)
        for within in range(page_rows[page]):
            restart = within % BLOCK_ROWS == 0
            if not restart:
                for k in range(rows.shape[1]):
                    rows[np.uint64(i), k] = rows[np.uint64(i - 1), k]
            at = _read_row(data, at, restart, escape_bits, rows, i)[1]
            if restart:
                at = get_count(data, at)[1]
            counts[i], at = get_count(data, at)
            i += 1


@step
def _compare_restart(data: Array, at: int, escape_bits: int, queries: Array, query: int, length: int) -> int:
    """Negative, zero or positive as a block's first row is before, within or after the query's rows."""
    for k in range(length):
        word, at = get_word(data, at, escape_bits)
        if word != queries[query, k]:
            return word - queries[query, k]
    return 0


@step
def _scan_block(
    data: Array, at: int, size: int, escape_bits: int, queries: Array, query: int, length: int, row: Array
) -> tuple[int, int, bool]:
    """The page's total before the query's rows and through them, as far as this block tells; and if they end in it."""
    before = through = matched = 0
    for i in range(size):
        shared, at = _read_row(data, at, i == 0, escape_bits, row, 0)
        if i == 0:
            through, at = get_count(data, at)
            before = through = through - 1
        if shared <= matched:
            matched = shared
            while matched < length and row[0, np.uint64(matched)] == queries[query, np.uint64(matched)]:
                matched += 1
            if matched < length and row[0, np.uint64(matched)] > queries[query, np.uint64(matched)]:
                return before, through, True
        count, at = get_count(data, at)
        through += count
        before = choose(matched < length, through, before)
        if matched == queries.shape[1]:
            return before, through, True
    return before, through, False


@step
def _scan_page(
    data: Array, base: int, size: int, escape_bits: int, queries: Array, query: int, length: int, row: Array, last: bool
) -> tuple[int, int, bool]:
    """Scan the block in which the query's rows begin, or the `last` block that they reach."""
    low, span = 0, _blocks(size)
    while span > 1:
        half = span >> 1
        sign = _compare_restart(data, _block_start(data, base, low + half), escape_bits, queries, query, length)
        low, span = choose(sign < np.int64(last), low + half, low), span - half
    rows = min(BLOCK_ROWS, size - low * BLOCK_ROWS)
    return _scan_block(data, _block_start(data, base, low), rows, escape_bits, queries, query, length, row)


@kernel
def count_prefixes(
    data: Array, bases: Array, page_rows: Array, cumulative: Array, escape_bits: int, queries: Array, lengths: Array,
    first_pages: Array, last_pages: Array, counts: Array,
) -> None:  # fmt: skip
    """The total of the rows that begin with each query, which lie between the two pages given."""
    row = np.empty((1, queries.shape[1]), np.uint32)
    for query in range(len(queries)):
        page, length = first_pages[query], np.int64(lengths[query])
        start, ended = 0, False
        for last in (False, True):
            if not ended:
                before, through, ended = _scan_page(
                    data, bases[page], page_rows[page], escape_bits, queries, query, length, row, last
                )
                start = start if last else cumulative[page] + before
                counts[query] = cumulative[page] + through - start
                page = last_pages[query]


@kernel
def find_pages(first_rows: Array, queries: Array, lengths: Array) -> tuple[Array, Array]:
    """The pages in which each query's rows may begin and end. Queries are filled with zeros."""
    pages = np.empty((2, len(queries)), np.int32)
    for query in range(len(queries)):
        low, length = 0, lengths[query]
        for last in range(2):
            span = len(first_rows) - low
            if last and (span == 1 or shared_words(first_rows, low + 1, queries, query) < length):
                span = 1
            while span > 1:
                half = span >> 1
                shared = shared_words(first_rows, low + half, queries, query)
                k = np.uint64(min(shared, length - 1))
                before = first_rows[np.uint64(low + half), k] < np.int64(queries[query, k]) + last
                low, span = choose(before, low + half, low), span - half
            pages[last, query] = low
    return pages[0], pages[1]


@kernel
def make_queries(ids: Array, ranks: Array, starts: Array, lengths: Array, order: int) -> tuple[Array, Array]:
    """Query rows for the spans that can be in the trie, and which spans those are."""
    queries, known = np.zeros((len(starts), order), np.uint32), np.empty(len(starts), np.int64)
    size = 0
    for i in range(len(starts)):
        possible = 0 < lengths[i] <= order
        for k in range(order):
            queries[size, k] = ranks[ids[starts[i] + k]] if possible and k < lengths[i] else 0
            possible &= queries[size, k] != END
        known[size] = i
        size += possible
    return queries[:size], known[:size]
