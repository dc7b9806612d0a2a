"""An index's vocabulary: words in order of frequency, in marisa tries of a bounded size."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import marisa_trie
import numpy as np

from ..corpus.vocabulary import BOUNDARY, Vocabulary
from ..kernels.jit import Array
from ..kernels.row_codes import END
from ..support.folders import FolderWriter, SavedFolder
from ..support.stages import tracked
from ..support.threads import slices

# Building a trie takes about 120 bytes a key.
SHARD_WORDS = 1 << 20


def save_words(folder: FolderWriter, vocabulary: Vocabulary, counts: Array, min_count: int) -> Array:
    """Save the words that occur often enough, and return every id's rank."""
    counts[BOUNDARY] = -1
    by_rank = np.lexsort((vocabulary.hashes(), -counts)).astype(np.uint32)
    kept = by_rank[: np.count_nonzero(counts >= min_count)]
    shards = slices(len(kept), SHARD_WORDS)
    for number, shard in enumerate(tracked("Saving words", shards, len(shards), "parts")):
        words = vocabulary.words(kept[shard])
        trie = marisa_trie.Trie(words, num_tries=1)
        ranks = np.empty(len(words), np.uint32)
        ranks[np.fromiter(map(trie.__getitem__, words), np.int64, len(words))] = np.arange(shard.start, shard.stop)
        folder.write(f"words{number}.marisa", trie.tobytes())
        folder.write_array(f"ranks{number}", ranks)
    folder.facts |= {"words": len(kept), "word_shards": len(shards)}
    ranks = np.empty(len(by_rank), np.uint32)
    ranks[by_rank] = np.arange(len(by_rank), dtype=np.uint32)
    ranks[BOUNDARY] = END
    return ranks


class SavedWords:
    def __init__(self, folder: SavedFolder) -> None:
        self._folder = folder
        self._loaded: dict[int, tuple[Any, Array]] = {}

    def __len__(self) -> int:
        return int(self._folder.facts["words"])

    def _shards(self) -> Iterator[tuple[Any, Array]]:
        for number in range(self._folder.facts["word_shards"]):
            if number not in self._loaded:
                trie = marisa_trie.Trie().frombytes(self._folder.read(f"words{number}.marisa"))
                self._loaded[number] = trie, self._folder.read_array(f"ranks{number}")
            yield self._loaded[number]

    def ranks(self, words: Sequence[str]) -> Array:
        """Each word's rank, or END."""
        found, missing = np.full(len(words), END, np.uint32), np.arange(len(words))
        for trie, ranks in self._shards():
            ids = np.fromiter(map(trie.get, words, repeat(-1)), np.int64, len(words))
            found[missing[ids >= 0]] = ranks[ids[ids >= 0]]
            missing, words = missing[ids < 0], [words[at] for at in np.flatnonzero(ids < 0).tolist()]
            if not any(words):
                break
        return found

    def ids_in(self, vocabulary: Vocabulary) -> Array:
        """Add every word to a vocabulary, and return the id of each rank."""
        ids = np.empty(len(self), np.uint32)
        for trie, ranks in self._shards():
            words, keys = zip(*trie.items(), strict=True)
            ids[ranks[np.array(keys)]] = vocabulary.ids(words)
        return ids
