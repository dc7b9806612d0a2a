"""Scores the user's own pairs of noun and predicate."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from ..corpus.vocabulary import unpack_strings
from ..kernels.jit import Array
from ..relations.table import relation_code
from ..support.cells import Cells
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import Columns, Row, RowStream, unframed
from ..support.tables import clean_cells, is_json_lines, read_columns, read_table
from ..support.threads import ordered_map
from .detection.network import MIN_SCORE
from .detection.pair_scores import Pairs, PairScorer
from .detection.phrases import Phrases
from .methods import has_detector
from .model.saved import Model, load_model

PAIR_COLUMNS = ("noun", "relation", "predicate")
_NO_TARGET = ("thing", "obj")
_REMEMBERED = 1 << 18


class PairReader:
    def __init__(self, model: Model) -> None:
        self._noun_of = lru_cache(_REMEMBERED)(model.find_noun)
        self._feature_of = lru_cache(_REMEMBERED)(model.find_feature)

    def read(self, columns: Mapping[str, Sequence[str]], place: Callable[[int], str]) -> Pairs:
        """From the PAIR_COLUMNS. `place` names a row in an error."""
        nouns, names, predicates = (columns[column] for column in PAIR_COLUMNS)
        if not all(nouns):
            # A finding that has no target has no relation either. It is scored as "they will fuel the thing" would be.
            nouns, names = zip(
                *(pair if any(pair) else _NO_TARGET for pair in zip(nouns, names, strict=True)), strict=True
            )
        if blanks := [list(map(bool, each)).index(False) for each in (nouns, names, predicates) if not all(each)]:
            raise FastmetaError(f"{place(min(blanks))}: needs a noun, a relation and a predicate")
        codes = {name: relation_code(name, place(names.index(name))) for name in dict.fromkeys(names)}
        relations = list(map(codes.__getitem__, names))
        known = np.fromiter(map(self._noun_of, nouns), np.int64)
        features = np.fromiter(map(self._feature_of, relations, predicates), np.int64)
        return Pairs(known, np.array(relations, np.int64), features, nouns, predicates)

    def read_rows(self, rows: Sequence[tuple[str, Mapping[str, str]]]) -> Pairs:
        """From rows that come with their places."""
        columns = {column: [row.get(column, "") for _, row in rows] for column in PAIR_COLUMNS}
        return self.read(columns, lambda at: rows[at][0])


def _verdicts(scores: Array) -> Columns:
    return {"score": scores.tolist(), "metaphor": (scores >= MIN_SCORE).astype(int).tolist()}


def _scored_table(reader: PairReader, scorer: PairScorer, path: StrPath, threads: int | None) -> Iterator[Columns]:
    def score(cells: Cells) -> Columns:
        columns = {name: clean_cells(unpack_strings(cells.text, *cells.ranges(name))) for name in cells.columns}
        return columns | _verdicts(scorer.scores(reader.read(columns, cells.place)))

    return ordered_map(score, _not_empty(read_columns(path, PAIR_COLUMNS), path), threads)


def _scored_rows(reader: PairReader, scorer: PairScorer, rows: Iterator[tuple[str, Row]]) -> Iterator[Row]:
    """Unlike a table's, each may have fields of its own."""
    while batch := list(islice(rows, 1 << 14)):
        verdicts = RowStream([_verdicts(scorer.scores(reader.read_rows(batch)))])
        yield from (row | verdict for (_, row), verdict in zip(batch, verdicts, strict=True))


def _not_empty(items: Iterator, path: StrPath) -> Iterator:
    if not (first := list(islice(items, 1))):
        raise FastmetaError(f"{path}: the table has no rows")
    yield from first
    yield from items


def score_pairs(
    pairs: StrPath | Iterable[Mapping[str, str] | Sequence[str]],
    *,
    model: Model | StrPath | None = None,
    threads: int | None = None,
) -> Iterator[Row]:
    """Add `score`, from 0 to 1, and `metaphor`, 0 or 1, to a table or to rows of noun, relation and predicate."""
    model = load_model(model)
    reader, scorer = PairReader(model), PairScorer(model, Phrases() if has_detector(model) else None)
    if not isinstance(pairs, str | os.PathLike):
        rows = (
            dict(pair if isinstance(pair, Mapping) else zip(PAIR_COLUMNS, pair, strict=False))
            for pair in unframed(pairs)
        )
        return _scored_rows(reader, scorer, ((f"pair {number}", row) for number, row in enumerate(rows, 1)))
    if is_json_lines(pairs):
        return _scored_rows(reader, scorer, _not_empty(read_table(pairs, PAIR_COLUMNS), pairs))
    return RowStream(_scored_table(reader, scorer, pairs, threads))
