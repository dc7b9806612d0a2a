"""Rows of results, and the forms in which callers hand over rows and names."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, repeat
from typing import Any

Row = dict[str, Any]
Columns = dict[str, list[Any]]


class RowStream(Iterator[Row]):
    """Rows that are made as batches of columns. Writers take those as they are, which spares a dict for each row."""

    def __init__(self, batches: Iterable[Columns]) -> None:
        self.batches = (batch for batch in batches if any(batch.values()))
        self._rows = chain.from_iterable(
            map(dict, map(zip, repeat(list(batch)), zip(*batch.values(), strict=True))) for batch in self.batches
        )

    def __next__(self) -> Row:
        return next(self._rows)


def with_first_row(rows: Iterable[Row]) -> tuple[Iterable[str], Iterator[Row]]:
    """The first row's columns, and all the rows. Taking it early also lets an error come before any output."""
    stream = iter(rows)
    remaining: Iterator[Any] = stream.batches if isinstance(stream, RowStream) else stream
    first = list(islice(remaining, 1))
    whole = chain(first, remaining)
    return first[0] if first else (), RowStream(whole) if isinstance(stream, RowStream) else whole


def unframed(items: Iterable[Any]) -> Iterable[Any]:
    """A pandas DataFrame as rows, with None for what is missing. Iterating one would give its columns' names."""
    if hasattr(items, "itertuples"):
        frame: Any = items
        return frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [items] if isinstance(items, Mapping) else items


def is_missing(value: Any) -> bool:
    """None, or what pandas puts in an empty cell."""
    return value is None or (isinstance(value, float) and math.isnan(value)) or type(value).__name__ == "NAType"


def listed(names: str | Iterable[str]) -> list[str]:
    """A single string is one name, not its letters."""
    return [names] if isinstance(names, str) else list(names)
