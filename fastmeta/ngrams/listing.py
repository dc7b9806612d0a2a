"""Reads n-grams back out of an index: the top of a ranking, or all of them."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..corpus.blocks import tokenize_texts
from ..corpus.vocabulary import Vocabulary
from ..kernels import row_groups
from ..kernels.jit import Array
from ..kernels.row_codes import END
from ..support.errors import FastmetaError, require_at_least, require_choice
from ..support.outputs import StrPath, new_file, protect_inputs
from ..support.results import Row, open_output
from ..support.statistics import log_likelihood
from ..support.tables import read_list
from ..support.text_files import content_suffix
from .index import NgramIndex

RANKINGS = ("count", "pmi", "log-likelihood")
TOP_COLUMNS = ("ngram", "order", "count", "score")


def as_index(index: NgramIndex | StrPath) -> NgramIndex:
    return index if isinstance(index, NgramIndex) else NgramIndex(index)


class _Speller:
    def __init__(self, index: NgramIndex) -> None:
        self.vocabulary = Vocabulary(fold=False)
        self.ids = index.words.ids_in(self.vocabulary)
        self._spellings = self.vocabulary.spellings(self.ids)

    def lines(self, rows: Array, counts: Array) -> str:
        return str(row_groups.spell_rows(rows, counts, *self._spellings, ord(" ")).data, "utf-8")

    def phrases(self, rows: Array, counts: Array) -> list[str]:
        return [line.partition("\t")[0] for line in self.lines(rows, counts).split("\n")[:-1]]


def _as_ranks(index: NgramIndex, phrases: list[str]) -> list[Array]:
    vocabulary = Vocabulary(not index.facts["tokenized"])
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
    is_word = np.array(
        [any(map(str.isalpha, word)) for word in speller.vocabulary.words(speller.ids if words_only else [])]
    )
    best: list[Row] = []
    for length in [order] if order else range(shortest, index.order + 1):
        top = np.zeros((0, length), np.uint32), np.zeros(0, np.int64), np.zeros(0, np.int64)
        room = limit + len(excluded)
        for rows, counts in index.scan(length, start, threads):
            wanted = (counts >= (min_count or (5 if by == "pmi" else 1))) & (
                is_word[rows].all(1) if words_only else True
            )
            found = rows[wanted], counts[wanted], _scores(index, by, rows[wanted], counts[wanted], word_counts)
            better = found[2] > (top[2][-1] if len(top[2]) == room else -np.inf)
            joined = [np.concatenate([old, new[better]]) for old, new in zip(top, found, strict=True)]
            chosen = np.argsort(-joined[2], kind="stable")[:room]
            top = joined[0][chosen], joined[1][chosen], joined[2][chosen]
        for ranks, phrase, count, score in zip(top[0].tolist(), speller.phrases(*top[:2]), *top[1:], strict=True):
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
    threads: int | None = None,
) -> None:
    """Write n-grams as "tsv", or as "marisa": a `marisa_trie.RecordTrie("<Q")`. The default follows the suffix."""
    index = as_index(index)
    suffix = content_suffix(output or "")
    if not form and suffix in (".csv", ".jsonl", ".parquet", ".xlsx"):
        raise FastmetaError(f"{output}: an export is TSV or marisa; name a .tsv or .marisa file")
    form = form or ("marisa" if suffix in (".marisa", ".trie") else "tsv")
    require_choice("format", form, ("tsv", "marisa"))
    if output:
        protect_inputs(output, index.path.iterdir())
    speller = _Speller(index)

    def batches() -> Iterator[tuple[Array, Array]]:
        for length in [order] if order else range(1, index.order + 1):
            for rows, counts in index.scan(length, None, threads):
                yield rows[counts >= min_count], counts[counts >= min_count]

    if form == "tsv":
        with open_output(output) as file:
            file.write("ngram\tcount\n")
            file.writelines(speller.lines(*batch) for batch in batches())
        return
    if output is None:
        raise FastmetaError("a marisa trie needs a file: add -o FILE.marisa")
    import marisa_trie

    records = (
        record for batch in batches() for record in zip(speller.phrases(*batch), zip(batch[1].tolist()), strict=True)
    )
    with new_file(output) as draft:
        draft.write_bytes(marisa_trie.RecordTrie("<Q", records).tobytes())
