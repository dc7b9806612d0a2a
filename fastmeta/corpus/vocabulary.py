"""Word ids, shared by all threads of a job. They follow arrival, so nothing saved or shown may depend on them."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..kernels import word_table
from ..kernels.jit import Array
from ..kernels.tokenize import PADDING, join_ranges
from .folding import ASCII_ALIASES, EDITION, fold_word

BOUNDARY = 0
_SEPARATOR = "\udcff"
_BATCH = 1 << 15


def pack_strings(strings: Sequence[str]) -> tuple[Array, Array, Array]:
    """Padded UTF-8, and each string's byte range in it."""
    packed = _SEPARATOR.join([*strings, "\0" * PADDING]).encode(errors="surrogateescape")
    text = np.frombuffer(bytearray(packed), np.uint8)
    ends = np.flatnonzero(text == 0xFF).astype(np.int32)
    starts = np.zeros_like(ends)
    starts[1:] = ends[:-1] + 1
    return text, starts, ends


def split_strings(joined: Array) -> list[str]:
    """From UTF-8 in which 0xFF follows each."""
    return str(joined.data, "utf-8", "surrogateescape").split(_SEPARATOR)[:-1]


def unpack_strings(text: Array, starts: Array, ends: Array) -> list[str]:
    return split_strings(join_ranges(text, starts.astype(np.int64, copy=False), ends.astype(np.int64, copy=False)))


def grown(array: Array, size: int) -> Array:
    """The array, or a zero-filled copy with room for at least `size` items."""
    if len(array) >= size:
        return array
    larger = np.zeros((size + size // 2, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class Vocabulary:
    """Maps spellings to ids. Id 0 is the empty word, which stands for a paragraph's end.

    It also tells the tokeniser what a word is. `language` is simplemma's code for the dictionary that mends words
    broken at a line's end. `edition` is that of the rules for cutting and folding.
    """

    def __init__(self, fold: bool = True, language: str = "en", edition: int = EDITION) -> None:
        self.fold, self.language, self.edition = fold, language, edition
        self._lock, self._local = threading.Lock(), threading.local()
        self._table = np.zeros(1 << 8, np.uint32), np.full(1, word_table.MISSING, np.uint64)
        self._entries = np.zeros(0, np.uint32)
        self._used = np.array([1, 0, 0])
        self._insert(*pack_strings([""]), defer=False)
        if fold:
            self._alias(self._reserve_aliases(), list(ASCII_ALIASES.values()))

    def __len__(self) -> int:
        return int(self._used[1])

    def _reserve_aliases(self) -> Array:
        entries = self._insert(*pack_strings(list(ASCII_ALIASES)), defer=False)[0]
        self._used[1] -= len(entries)
        return entries

    def _insert(self, text: Array, starts: Array, ends: Array, defer: bool) -> tuple[Array, Array]:
        slots, pool = self._table
        pool_size = int(self._used[0] + 2 * len(starts) + np.sum(ends - starts) // 8 + PADDING)
        spellings = int(self._used[2]) + len(starts)
        # Readers keep the pair that they took, so both arrays are replaced together.
        if 2 * spellings > len(slots):
            slots, pool = np.zeros(4 * spellings, np.uint32), grown(pool, pool_size)
            word_table.rehash(pool.view(np.uint8), pool, self._used[0], slots)
        elif pool_size > len(pool):
            slots, pool = slots.copy(), grown(pool, pool_size)
        self._table = slots, pool
        self._entries = grown(self._entries, len(self) + len(starts))
        return word_table.insert(text, starts, ends, self.fold, slots, pool, self._entries, self._used, defer)

    def _alias(self, entries: Array, folded: list[str]) -> None:
        """Give each entry the id of its folded spelling, which may be the entry itself."""
        targets = self._insert(*pack_strings(folded), defer=False)[0]
        pool = self._table[1]
        ids = pool.view(np.uint32)[::2]
        fresh = np.unique(targets[ids[targets] == word_table.MISSING])
        size = len(self)
        self._entries[size : size + len(fresh)] = fresh
        self._used[1] += len(fresh)
        ids[fresh] = np.arange(size, len(self))
        ids[entries] = ids[targets]

    def encode(self, text: Array, starts: Array, ends: Array, ids: Array | None = None) -> Array:
        """The id of each byte range. New words are added."""
        ids = np.empty(len(starts), np.uint32) if ids is None else ids
        if not hasattr(self._local, "recent"):
            self._local.recent = np.zeros((word_table.RECENT_ROWS, 2), np.uint64)
        missing = word_table.look_up(text, starts, ends, self.fold, *self._table, self._local.recent, ids)
        for first in range(0, len(missing), _BATCH):
            batch = missing[first : first + _BATCH]
            with self._lock:
                entries, deferred = self._insert(text, starts[batch], ends[batch], defer=self.fold)
                if len(deferred):
                    spellings = unpack_strings(text, starts[batch[deferred]], ends[batch[deferred]])
                    self._alias(entries[deferred], [fold_word(each, self.edition) for each in spellings])
                ids[batch] = self._table[1][entries].astype(np.uint32)
        return ids

    def ids(self, words: Sequence[str]) -> Array:
        return self.encode(*pack_strings(words))

    def id(self, word: str) -> int:
        return int(self.ids([word])[0])

    def spellings(self, ids: ArrayLike | slice) -> tuple[Array, Array, Array]:
        """The words as byte ranges of one padded text."""
        with self._lock:
            pool, entries = self._table[1], self._entries[: len(self)][ids].astype(np.int64)  # type: ignore[index]
        starts = 8 * entries + 8
        return pool.view(np.uint8), starts, starts + (pool[entries] >> np.uint64(32)).astype(np.int64)

    def words(self, ids: ArrayLike | slice = slice(None)) -> list[str]:
        return unpack_strings(*self.spellings(ids if isinstance(ids, slice) else np.asarray(ids, np.int64)))

    def pair_ids(self, firsts: Array, seconds: Array) -> Array:
        """The ids of two-word entries, such as "flood of"."""
        text, starts, ends = self.spellings(np.stack([firsts, seconds], 1).ravel())
        joined = np.append(join_ranges(text, starts, ends), np.zeros(PADDING, np.uint8))
        edges = np.append(-1, np.flatnonzero(joined == 0xFF)).astype(np.int32)
        joined[edges[1:]] = ord(" ")
        return self.encode(joined, edges[:-1:2] + 1, edges[2::2].copy())

    def hashes(self, ids: Array | slice = slice(None)) -> Array:
        """A number for each word that is the same in every run."""
        with self._lock:
            return word_table.spelling_hashes(self._table[1], self._entries[: len(self)][ids])


class PerWord:
    """An array over a growing vocabulary. `describe` gets each slice of new ids once."""

    def __init__(self, vocabulary: Vocabulary, describe: Callable[[slice], Any], dtype: DTypeLike) -> None:
        self._vocabulary, self._describe, self._dtype = vocabulary, describe, dtype
        self._lock = threading.Lock()
        self._values = np.asarray(describe(slice(0, 1)), dtype)
        self._size = 1

    def current(self) -> Array:
        with self._lock:
            size = len(self._vocabulary)
            if size > self._size:
                self._values = grown(self._values, size)
                self._values[self._size : size] = self._describe(slice(self._size, size))
                self._size = size
            return self._values[:size]
