"""Writes rows of results as Parquet."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from .errors import require_extra
from .outputs import StrPath
from .rows import Columns, Row, RowStream

_ROW_GROUP = 1 << 16


def _row_groups(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[Columns]:
    """A stream's columns keep their types. Other rows, such as the user's own, must be seen whole."""
    if not isinstance(rows, RowStream):
        whole = list(rows)
        yield {name: [row.get(name) for row in whole] for name in dict.fromkeys(chain(columns, *whole))}
        return
    group: Columns = {name: [] for name in columns}
    for batch in rows.batches:
        for name, values in group.items():
            values += batch[name]
        if len(group[columns[0]]) >= _ROW_GROUP:
            yield group
            group = {name: [] for name in columns}
    yield group


def write_parquet(rows: Iterable[Row], columns: Sequence[str], output: StrPath, as_text: Callable[[Any], str]) -> None:
    """A column that mixes kinds, such as numbers and words, is written `as_text`."""
    parquet = require_extra("pyarrow.parquet", "parquet", "Writing Parquet")
    import pyarrow

    def column_of(values: list[Any]) -> Any:
        try:
            column = pyarrow.array(values)
        except (pyarrow.ArrowException, OverflowError):
            return pyarrow.array([None if value is None else as_text(value) for value in values])
        # Lists that are all empty here may hold words in a later group.
        return column.cast(pyarrow.list_(pyarrow.string())) if column.type == pyarrow.list_(pyarrow.null()) else column

    tables = (
        pyarrow.table({name: column_of(values) for name, values in group.items()})
        for group in _row_groups(rows, columns)
    )
    first = next(tables)
    with parquet.ParquetWriter(output, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))
