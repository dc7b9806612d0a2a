"""Counts of (noun, relation, predicate): made from a corpus, read from a table, and written."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ..corpus.blocks import Block
from ..corpus.folding import fold_word
from ..corpus.reader import CorpusLike, as_corpus
from ..corpus.running import run_job
from ..corpus.shards import Part, WordColumns
from ..corpus.vocabulary import PerWord, Vocabulary, pack_strings
from ..kernels.jit import Array
from ..kernels.relation_codes import RELATIONS
from ..kernels.row_groups import spell_rows
from ..support.errors import FastmetaError
from ..support.outputs import StrPath, forced
from ..support.results import choose_format, write_rows, write_tsv_bytes
from ..support.rows import Row, RowStream
from ..support.tables import clean_cell, parse_number, read_columns
from ..support.text_files import display_name
from ..support.threads import ordered_map, slices
from .instances import Instances
from .parsers import Parser, ParsingJob

COLUMNS = ("noun", "relation", "predicate", "count")
_ID_MASK = (1 << 30) - 1


def _key(nouns: Array, relations: Array, predicates: Array) -> Array:
    return nouns.astype(np.int64) << 33 | relations.astype(np.int64) << 30 | predicates


def _parts(keys: Array) -> tuple[Array, Array, Array]:
    return keys >> 33, keys >> 30 & 7, keys & _ID_MASK


class Tally:
    """Adds up counts by key, in memory that follows the number of distinct keys."""

    def __init__(self) -> None:
        self._keys, self._counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        self._waiting = 0

    def add(self, keys: Array, counts: Array) -> None:
        self._keys.append(keys)
        self._counts.append(counts)
        self._waiting += len(keys)
        if self._waiting > max(len(self._keys[0]), 1 << 22):
            self.totals()

    def totals(self) -> tuple[Array, Array]:
        """The keys in order, and their counts."""
        if self._waiting:
            keys = np.concatenate(self._keys)
            order = keys.argsort(kind="stable")
            keys = keys[order]
            firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
            self._keys, self._counts = [keys[firsts]], [np.add.reduceat(np.concatenate(self._counts)[order], firsts)]
            self._waiting = 0
        return self._keys[0], self._counts[0]


class RelationCounts(ParsingJob):
    """Names are left out."""

    id_columns = ("nouns", "predicates", "lemmas")

    @property
    def word_columns(self) -> WordColumns:
        return WordColumns(self.parse.lemmas, self.id_columns)

    def count(self, found: Instances) -> Part:
        keys = _key(found.nouns, found.relations, found.predicates)[~found.is_name]
        return dict(zip(("keys", "counts"), np.unique(keys, return_counts=True), strict=True))

    def __call__(self, block: Block) -> Part:
        return self.count(self.parse(block))

    def combine(self, parts: Iterator[Part]) -> Iterator[Part]:
        """A block's other columns are passed on, and the shard's counts come last."""
        tally = Tally()
        for part in parts:
            tally.add(part.pop("keys"), part.pop("counts"))
            if part:
                yield part
        keys, counts = tally.totals()
        nouns, relations, predicates = map(np.ndarray.astype, _parts(keys), (np.uint32, np.uint8, np.uint32))
        yield {"nouns": nouns, "relations": relations, "predicates": predicates, "counts": counts}


def relation_code(name: str, place: str) -> int:
    if name.lower() not in RELATIONS:
        raise FastmetaError(f"{place}: the relation {name!r} is not one of {', '.join(RELATIONS)}")
    return RELATIONS.index(name.lower())


class RelationTable:
    """Iterating gives rows of noun, relation, predicate and count, the most frequent first."""

    def __init__(self, lemmas: Vocabulary) -> None:
        self.lemmas, self.tally = lemmas, Tally()

    def __len__(self) -> int:
        return len(self.tally.totals()[0])

    def add(self, nouns: Array, relations: Array, predicates: Array, counts: Array) -> None:
        self.tally.add(_key(nouns, relations, predicates), counts)

    def add_file(self, path: StrPath) -> None:
        words, labels, size = Vocabulary(fold=False), Vocabulary(fold=False), 0
        lemmas = PerWord(
            words,
            lambda new: self.lemmas.ids([" ".join(fold_word(clean_cell(word)).split()) for word in words.words(new)]),
            np.uint32,
        )
        parsers: dict[str, Callable[[str, str], float]] = {
            "relation": relation_code,
            "count": partial(parse_number, column="count", whole=True),
        }
        for cells in read_columns(path, COLUMNS):
            size += len(cells.lines)
            spellings = [words.encode(cells.text, *cells.ranges(column)) for column in ("noun", "predicate")]
            nouns, predicates = lemmas.current()[np.array(spellings)]
            if len(blank := np.flatnonzero((nouns == 0) | (predicates == 0))):
                raise FastmetaError(f"{cells.place(blank[0])}: the noun or the predicate is missing")
            values = {}
            for column, parse in parsers.items():
                # Each spelling is parsed once, at the first row that has it.
                ids, rows, inverse = np.unique(labels.encode(cells.text, *cells.ranges(column)), True, True)
                parsed = map(parse, map(clean_cell, labels.words(ids)), map(cells.place, rows))
                values[column] = np.fromiter(parsed, np.int64)[inverse]
            self.add(nouns, values["relation"], predicates, values["count"])
        if not size:
            raise FastmetaError(f"{display_name(path)}: the table has no rows")

    def alphabetical(self) -> tuple[list[str], Array, Array, Array, Array]:
        """The sorted lemmas; then nouns, relations, predicates and counts, in the same order in every run."""
        keys, counts = self.tally.totals()
        words = self.lemmas.words()
        order = sorted(range(len(words)), key=words.__getitem__)
        ranks = np.argsort(order)
        nouns, relations, predicates = _parts(keys[counts > 0])
        keys = _key(ranks[nouns], relations, ranks[predicates])
        by_key = keys.argsort()
        return [words[at] for at in order], *_parts(keys[by_key]), counts[counts > 0][by_key]

    def _by_count(self, min_count: int) -> tuple[list[str], Array, Array]:
        words, nouns, relations, predicates, counts = self.alphabetical()
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        rows = np.stack([nouns, relations + len(words), predicates], 1).astype(np.uint32)
        return [*words, *RELATIONS], rows[order], counts[order]

    def rows(self, min_count: int = 1) -> Iterator[Row]:
        words, rows, counts = self._by_count(min_count)
        spellings = np.array(words, object)
        return RowStream(
            dict(zip(COLUMNS, [*spellings[rows[part].T].tolist(), counts[part].tolist()], strict=True))
            for part in slices(len(rows), 1 << 16)
        )

    def __iter__(self) -> Iterator[Row]:
        return self.rows()

    def write(
        self,
        output: StrPath | None = None,
        form: str | None = None,
        min_count: int = 1,
        threads: int | None = None,
        force: bool = False,
    ) -> None:
        """To a file or standard output, in the form that `form` or the suffix names. force: replace any file."""
        with forced(force):
            self._write(output, choose_format(output, form), min_count, threads)

    def _write(self, output: StrPath | None, form: str, min_count: int, threads: int | None) -> None:
        if form != "tsv":
            write_rows(self.rows(min_count), COLUMNS, output, form)
            return
        words, rows, counts = self._by_count(min_count)
        spellings = pack_strings(words)
        parts = ordered_map(
            lambda part: spell_rows(rows[part], counts[part], *spellings, 9), slices(len(rows), 1 << 16), threads
        )
        write_tsv_bytes(COLUMNS, parts, output)


def extract_relations(corpus: CorpusLike, *, parser: StrPath = "fast", threads: int | None = None) -> RelationTable:
    """Count the grammatical relations of common nouns.

    parser: "fast" (English), an extractor's folder, "spacy" or "spacy:PIPELINE". CoNLL-U keeps its own annotation.
    """
    job = RelationCounts(Parser(parser))
    table = RelationTable(job.parse.lemmas)
    for part in run_job(job, as_corpus(corpus), threads):
        table.add(**part)
    return table
