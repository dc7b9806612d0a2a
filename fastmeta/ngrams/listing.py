"""Reads n-grams back out of an index: the top of a ranking, or all of them."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..corpus.blocks import tokenize_texts
from ..corpus.vocabulary import Vocabulary, pack_strings
from ..kernels import row_groups
from ..kernels.jit import Array
from ..kernels.row_codes import END
from ..support.choices import RANKINGS
from ..support.errors import FastmetaError, require_at_least, require_choice
from ..support.outputs import StrPath, check_output, forced, new_file
from ..support.results import write_tsv_bytes
from ..support.rows import Row
from ..support.statistics import log_likelihood
from ..support.tables import read_list
from ..support.text_files import content_suffix
from ..support.threads import ordered_map
from .index import NgramIndex
from .pages import Rows

TOP_COLUMNS = ("ngram", "order", "count", "score")
_ROUNDING = 0.001


def as_index(index: NgramIndex | StrPath) -> NgramIndex:
    return index if isinstance(index, NgramIndex) else NgramIndex(index)


class _Speller:
    def __init__(self, index: NgramIndex) -> None:
        vocabulary = Vocabulary(fold=False)
        self.words = vocabulary.words(index.words.ids_in(vocabulary))
        self._spellings = pack_strings(self.words)

    def lines(self, batch: Rows) -> Array:
        return row_groups.spell_rows(*batch, *self._spellings, ord(" "))

    def phrases(self, batch: Rows) -> list[str]:
        return [line.partition("\t")[0] for line in str(self.lines(batch).data, "utf-8").split("\n")[:-1]]


def _as_ranks(index: NgramIndex, phrases: list[str]) -> list[Array]:
    vocabulary = index.new_vocabulary()
    block, starts, lengths = tokenize_texts(phrases, vocabulary)
    ranks = index.ranks_in(vocabulary).current()[block.ids]
    return [ranks[start : start + length] for start, length in zip(starts, lengths, strict=True)]


def _scores(index: NgramIndex, by: str, rows: Array, counts: Array, word_counts: Array) -> Array:
    order = rows.shape[1]
    if by == "count":
        return counts
    if by == "pmi":
        return np.log2(counts) + (order - 1) * np.log2(index.tokens) - np.log2(word_counts[rows]).sum(1)
    queries = np.zeros((len(rows), index.order), np.uint32)
    queries[:, : order - 1] = rows[:, :-1]
    contexts = index.trie.count(queries, np.full(len(rows), order - 1), None)
    return log_likelihood(counts, contexts, word_counts[rows[:, -1]] - counts, index.tokens - contexts)


class _Leaders:
    """The best rows, counts and scores so far, and the least count that could still be among the best `room`."""

    def __init__(self, lengths: Sequence[int], room: int, least_count: int, most_for_each: float) -> None:
        self.by_length = {length: [np.zeros((0, length), np.uint32), *np.zeros((2, 0), np.int64)] for length in lengths}
        self._room, self._most_for_each, self._floor, self.least_count = room, most_for_each, -np.inf, least_count

    def add(self, rows: Array, counts: Array, scores: Array) -> None:
        columns = zip(self.by_length[rows.shape[1]], (rows, counts, scores), strict=True)
        joined = [np.concatenate([old, new[scores >= self._floor]]) for old, new in columns]
        chosen = np.argsort(-joined[2], kind="stable")[: self._room]
        self.by_length[rows.shape[1]] = [column[chosen] for column in joined]
        if len(kept := np.concatenate([top[2] for top in self.by_length.values()])) >= self._room:
            self._floor = np.partition(kept, -self._room)[-self._room] - _ROUNDING
            self.least_count = max(self.least_count, int(self._floor / self._most_for_each))


def top_ngrams(
    index: NgramIndex | StrPath,
    *,
    order: int | None = None,
    prefix: str | None = None,
    by: str = "count",
    limit: int = 50,
    min_count: int | None = None,
    exclude: StrPath | Iterable[str] = (),
    words_only: bool = False,
    threads: int | None = None,
) -> list[Row]:
    """The best n-grams by "count", "pmi" or "log-likelihood" (of the last word after the others).

    order: default, every order that the ranking allows. prefix: the words that they start with.
    min_count: default 5 for PMI, which favours chance pairs, else 1. exclude: a lexicon file, or phrases.
    """
    index = as_index(index)
    require_choice("by", by, RANKINGS)
    require_at_least("limit", limit, 1)
    start = _as_ranks(index, [prefix])[0] if prefix and prefix.strip() else None
    shortest = max(1 + (by != "count"), 0 if start is None else len(start))
    if (order or index.order) < shortest:
        raise FastmetaError(f"this prefix or ranking needs n-grams of order {shortest} or more")
    if start is not None and END in start:
        return []
    excluded = {tuple(ranks.tolist()) for ranks in _as_ranks(index, read_list(exclude, "idiom"))}
    speller, word_counts = _Speller(index), index.word_counts() if by != "count" else np.zeros(0)
    is_word = np.array([any(map(str.isalpha, word)) for word in speller.words] if words_only else [])
    lengths = [order] if order else range(shortest, index.order + 1)
    # A G² is at most this many times the count.
    most_for_each = {"count": 1, "pmi": np.inf, "log-likelihood": 2 * np.log(index.tokens) + 2}[by]
    leaders = _Leaders(lengths, limit + len(excluded), min_count or (5 if by == "pmi" else 1), most_for_each)
    for rows, counts in index.scan(lengths, start, lambda: leaders.least_count, threads):
        if words_only:
            rows, counts = (column[is_word[rows].all(1)] for column in (rows, counts))
        leaders.add(rows, counts, _scores(index, by, rows, counts, word_counts))
    best: list[Row] = []
    for length, (rows, counts, scores) in leaders.by_length.items():
        for ranks, phrase, count, score in zip(
            rows.tolist(), speller.phrases((rows, counts)), counts, scores, strict=True
        ):
            if tuple(ranks) not in excluded:
                best.append({"ngram": phrase, "order": length, "count": int(count), "score": round(score.item(), 3)})
    return sorted(best, key=lambda row: -row["score"])[:limit]


def export_ngrams(
    index: NgramIndex | StrPath,
    output: StrPath | None = None,
    *,
    form: str | None = None,
    order: int | None = None,
    min_count: int = 1,
    force: bool = False,
    threads: int | None = None,
) -> None:
    """Write n-grams as "tsv", or as "marisa": a `marisa_trie.RecordTrie("<Q")`. The default follows the suffix.

    force: replace an output that is not an unedited result.
    """
    index = as_index(index)
    suffix = content_suffix(output or "")
    if not form and suffix in (".csv", ".jsonl", ".parquet", ".xlsx"):
        raise FastmetaError(f"{output}: an export is TSV or marisa; name a .tsv or .marisa file")
    form = form or ("marisa" if suffix in (".marisa", ".trie") else "tsv")
    require_choice("format", form, ("tsv", "marisa"))
    with forced(force):
        if output and str(output) != "-":
            check_output(output, index.path.iterdir())
        _export(index, output, form, [order] if order else range(1, index.order + 1), min_count, threads)


def _export(
    index: NgramIndex, output: StrPath | None, form: str, lengths: Sequence[int], min_count: int, threads: int | None
) -> None:
    speller = _Speller(index)
    batches = (batch for length in lengths for batch in index.scan([length], None, lambda: min_count, threads))
    if form == "tsv":
        write_tsv_bytes(("ngram", "count"), ordered_map(speller.lines, batches, threads), output)
        return
    if output is None:
        raise FastmetaError("a marisa trie needs a file: add -o FILE.marisa")
    import marisa_trie

    records = (
        record for batch in batches for record in zip(speller.phrases(batch), zip(batch[1].tolist()), strict=True)
    )
    with new_file(output) as draft:
        draft.write_bytes(marisa_trie.RecordTrie("<Q", records).tobytes())
