"""Scores the user's own pairs of noun and predicate."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from ..corpus.vocabulary import unpack_strings
from ..kernels.jit import Array
from ..support.cells import Cells
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import Columns, Row, RowStream, unframed
from ..support.tables import clean_cells, is_json_lines, read_columns, read_table
from ..support.threads import ordered_map
from .model import Model, load_model
from .scoring import PAIR_COLUMNS, THRESHOLD, Scorer


def _verdicts(scorer: Scorer, encoded: tuple[Array, Array, Array]) -> Columns:
    scores = scorer.scores(*encoded).round(3)
    return {"score": scores.tolist(), "metaphor": (scores >= THRESHOLD).astype(int).tolist()}


def _scored_table(scorer: Scorer, path: StrPath, threads: int | None) -> Iterator[Columns]:
    def score(cells: Cells) -> Columns:
        columns = {name: clean_cells(unpack_strings(cells.text, *cells.ranges(name))) for name in cells.columns}
        return columns | _verdicts(scorer, scorer.encode(columns, cells.place))

    return ordered_map(score, _not_empty(read_columns(path, PAIR_COLUMNS), path), threads)


def _scored_rows(scorer: Scorer, rows: Iterator[tuple[str, Row]]) -> Iterator[Row]:
    """Unlike a table's, each may have fields of its own."""
    while batch := list(islice(rows, 1 << 14)):
        verdicts = RowStream([_verdicts(scorer, scorer.encode_rows(batch))])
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
    scorer = Scorer(load_model(model))
    if not isinstance(pairs, str | os.PathLike):
        rows = (
            dict(pair if isinstance(pair, Mapping) else zip(PAIR_COLUMNS, pair, strict=False))
            for pair in unframed(pairs)
        )
        return _scored_rows(scorer, ((f"pair {number}", row) for number, row in enumerate(rows, 1)))
    if is_json_lines(pairs):
        return _scored_rows(scorer, _not_empty(read_table(pairs, PAIR_COLUMNS), pairs))
    return RowStream(_scored_table(scorer, pairs, threads))
