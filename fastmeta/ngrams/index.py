"""A saved index, memory-mapped for lookups."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product, starmap

import numpy as np

from ..corpus.blocks import tokenize_texts
from ..corpus.contexts import Nouns
from ..corpus.lemmas import first_edition_lemmas, lemmatize
from ..corpus.vocabulary import PerWord, Vocabulary
from ..kernels import row_groups, row_pages
from ..kernels.jit import Array
from ..kernels.row_codes import END
from ..support.errors import FastmetaError
from ..support.folders import SavedFolder
from ..support.outputs import StrPath
from ..support.rows import listed
from ..support.threads import map_slices, ordered_map
from .pages import Layout, PageFile, Rows
from .saved_words import SavedWords

KIND, TRIE = "n-gram index", "trie.bin"
BEYOND_ORDER, MAYBE_PRUNED = -1, -2
_PHRASES_AT_ONCE = 1 << 16


class NgramIndex:
    """Exact counts of the phrases of up to `order` tokens in a corpus of `tokens` tokens.

    `ngrams` holds the number of distinct n-grams of each order, and `facts` how the index was made.
    """

    def __init__(self, path: StrPath) -> None:
        folder = SavedFolder(path, KIND)
        self.path, self.facts = folder.path, folder.facts
        self.order: int = self.facts["order"]
        self.min_count: int = self.facts["min_count"]
        self.tokens: int = self.facts["tokens"]
        self.ngrams: list[int] = self.facts["ngrams"]
        self.words = SavedWords(folder)
        layout = Layout(self.order, self.facts["escape_bits"])
        self.trie = PageFile(self.path / TRIE, layout, folder.read_array("directory"), np.array(self.ngrams))

    def __len__(self) -> int:
        return sum(self.ngrams)

    def __getitem__(self, phrase: str | Sequence[str]) -> int | None:
        return self.lookup([" ".join(listed(phrase))])[0]

    def __contains__(self, phrase: str | Sequence[str]) -> bool:
        """Whether the index holds it, which a pruned or longer phrase that occurs does not."""
        return bool(self[phrase])

    __iter__ = None  # Else Python would iterate by asking for index[0].

    def lookup(self, phrases: Iterable[str], threads: int | None = None) -> list[int | None]:
        """Each phrase's count; None where the index cannot know, as it is too long or may have been pruned."""
        counts = self.coded_counts(listed(phrases), threads)
        return (np.where(counts < 0, None, counts) if (counts < 0).any() else counts).tolist()  # type: ignore[call-overload]

    def new_vocabulary(self, edition: int | None = None) -> Vocabulary:
        """One that cuts a query as the corpus was cut."""
        return Vocabulary(not self.facts["tokenized"], edition=edition or self.editions[-1])

    @property
    def editions(self) -> list[int]:
        """Of the rules that made its words. Only a merged index can have several."""
        return self.facts.get("editions") or [self.facts.get("edition", 1)]

    def ranks_in(self, vocabulary: Vocabulary, as_forms: bool = False) -> PerWord:
        """In an index of lemmas, a word that is no lemma stands for its own; with `as_forms`, every word does."""
        language, lemmas_of = self.facts["lemmas"], lemmatize if vocabulary.edition > 1 else first_edition_lemmas

        def describe(ids: slice) -> Array:
            words = vocabulary.words(ids)
            ranks = self.words.ranks(words)
            if language and len(forms := np.flatnonzero((ranks == END) | as_forms)):
                ranks[forms] = self.words.ranks(lemmas_of([words[at] for at in forms], language))
            return ranks

        return PerWord(vocabulary, describe, np.uint32)

    def count_spans(self, ids: Array, ranks: Array, starts: Array, lengths: Array, threads: int | None = 1) -> Array:
        """The counts of spans of `ids`, or BEYOND_ORDER, or MAYBE_PRUNED."""
        queries, known = row_pages.make_queries(ids, ranks, starts, lengths, self.order)
        counts = np.zeros(len(starts), np.int64)
        counts[known] = self.trie.count(queries, lengths[known], threads)
        if self.min_count > 1:
            counts[counts == 0] = MAYBE_PRUNED
        counts[lengths > self.order] = BEYOND_ORDER
        return counts

    def coded_counts(self, phrases: Sequence[str], threads: int | None = None) -> Array:
        """A phrase that is not found is tried in each other way that the corpus may have been read: "saw" as "see"."""
        readings = product(self.editions[::-1], (False, True) if self.facts["lemmas"] else (False,))
        counts = self._counts_as_read(phrases, *next(readings), threads)
        for edition, as_forms in readings:
            if len(missing := np.flatnonzero(counts <= 0)):
                again = self._counts_as_read([phrases[at] for at in missing.tolist()], edition, as_forms, threads)
                counts[missing] = np.where(again == 0, counts[missing], again)
        return counts

    def _counts_as_read(self, phrases: Sequence[str], edition: int, as_forms: bool, threads: int | None) -> Array:
        vocabulary = self.new_vocabulary(edition)
        ranks, nouns = (
            self.ranks_in(vocabulary, as_forms),
            Nouns(vocabulary, self.facts["lemmas"] if edition > 1 else None),
        )

        def count(part: slice) -> Array:
            block, starts, lengths = tokenize_texts(phrases[part], vocabulary)
            ids = nouns.marked(block, even_first=True)
            return self.count_spans(ids, ranks.current(), starts, lengths)

        return np.concatenate([np.zeros(0, np.int64), *map_slices(count, len(phrases), _PHRASES_AT_ONCE, threads)])

    def word_counts(self) -> Array:
        """The count of each rank."""
        counts = np.zeros(len(self.words), np.int64)
        for words, totals in self.scan([1]):
            counts[words[:, 0]] = totals
        return counts

    def scan(
        self,
        lengths: Sequence[int],
        prefix: Array | None = None,
        least: Callable[[], int] = lambda: 1,
        threads: int | None = None,
    ) -> Iterator[Rows]:
        """Batches of n-grams, as ranks, with their counts. A batch has one length, and each length comes in order.

        `least` gives the lowest count that is wanted, which may rise on the way.
        """
        for length in lengths:
            if not 1 <= length <= self.order:
                raise FastmetaError(f"{self.path}: holds n-grams of order 1 to {self.order}, not {length}")
        batches = self.trie.batches()
        if prefix is not None and batches:
            query = np.pad(prefix, (0, self.order - len(prefix)))[None]
            first, last = row_pages.find_pages(self.trie.first_rows, query, np.array([len(prefix)]))
            batches = self.trie.batches(int(first[0]), int(last[0]) + 1)

        def read(pages: slice) -> list[Rows]:
            rows, counts = self.trie.read(pages)
            wanted = slice(None) if prefix is None else (rows[:, : len(prefix)] == prefix).all(1)
            return [row_groups.sum_prefixes(rows[wanted], counts[wanted], length, least()) for length in lengths]

        def frequent(rows: Array, counts: Array) -> Rows:
            wanted = counts >= least()
            return (rows, counts) if wanted.all() else (rows[wanted], counts[wanted])

        held: dict[int, Rows] = {}
        for rows, counts in chain.from_iterable(ordered_map(read, batches, threads)):
            if len(rows):
                if before := held.get(rows.shape[1]):
                    # An n-gram's rows can span batches.
                    continues = bool((before[0][-1] == rows[0]).all())
                    counts[0] += before[1][-1] * continues
                    yield frequent(*(column[: len(column) - continues] for column in before))
                held[rows.shape[1]] = rows, counts
        yield from starmap(frequent, held.values())
