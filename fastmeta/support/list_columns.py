"""Chooses the column of a table that holds a list's entries: by its header, else by what it holds."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from .cells import TITLE_LINES, column_name
from .list_layout import unquoted

Grid = Sequence[Sequence[str]]
# What people call the column of entries, the likeliest first; and the columns that they put after it.
_ENTRY_HEADERS = (
    "idiom", "phrase", "expression", "mwe", "proverb", "saying", "headword", "entry", "term", "ngram",
    "idiomy", "frazeologizm", "związek_frazeologiczny", "fraza", "wyrażenie", "przysłowie", "hasło", "redewendung",
)  # fmt: skip
_OTHER_HEADERS = (
    "meaning", "definition", "gloss", "translation", "explanation", "example", "note", "comment", "category",
    "znaczenie", "definicja", "tłumaczenie", "przykład", "uwagi", "bedeutung", "beispiel",
)  # fmt: skip
_MOST_WORDS_IN_A_NAME, _MOST_TITLES_OVER_ONE_COLUMN = 3, 3


def _singular(header: str) -> str:
    return re.sub(r"ies$", "y", column_name(unquoted(header).rstrip(":."))).removesuffix("s")


def named_column(headers: Iterable[Any], column: str) -> int | None:
    """Which of the headers is that of the entries. `column` is the best name for it."""
    names = [_singular(str(header)) for header in headers]
    return next((names.index(name) for name in (column, *_ENTRY_HEADERS) if name in names), None)


def is_header(cells: Sequence[str], column: str) -> bool:
    """Whether a row names two columns or more, one of them in a way that we know."""
    names = [_singular(cell) for cell in cells if cell.strip()]
    if len(names) < 2 or column in names:
        return len(names) > 1
    is_known = named_column(names, column) is not None or not set(names[1:]).isdisjoint(_OTHER_HEADERS)
    return is_known and all(name.count("_") < _MOST_WORDS_IN_A_NAME for name in names)


def _column(rows: Grid, at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row) and row[at]]


def _are_phrases(cells: Sequence[str]) -> bool:
    """Whether most have several words and differ from each other, as numbers and categories do not."""
    return 2 * sum(" " in cell for cell in set(cells)) >= len(cells)


def worded_columns(rows: Grid) -> list[list[str]]:
    """The filled cells of each column that holds words, and not only numbers or bullets. The likeliest comes first."""
    columns = [_column(rows, at) for at in range(max(map(len, rows), default=0))]
    worded = [cells for cells in columns if any(re.search(r"[^\W\d_]{2}", cell) for cell in cells)]
    return sorted(worded, key=lambda cells: not _are_phrases(cells)) or list(filter(None, columns))


def _heads_a_table(rows: Grid, number: int, at: int) -> bool:
    """Whether a cell such as "idiom" is a header, and not a value in a column of categories, where values repeat."""
    others = _column([row for row in rows if row != rows[number]], at)
    return rows[number][at] not in others and (not number or 2 * len(set(others)) > len(others))


def column_under_a_header(rows: Grid, column: str) -> list[str] | None:
    """The entries, if there is a header. Titles may stand above it, it may come again, and a last row may sum up."""
    for number, cells in enumerate(rows[:TITLE_LINES]):
        if not is_header(cells, column):
            continue
        at, below = named_column(cells, column), [row for row in rows[number + 1 :] if row != cells]
        if below and next(filter(None, below[-1])).lower().rstrip(":") == "total":
            below.pop()
        if at is not None and _heads_a_table(rows, number, at):
            return _column(below, at)
        if at is None and not number:
            others = {at for at, cell in enumerate(cells) if _singular(cell) in _OTHER_HEADERS}
            rest = [[cell for at, cell in enumerate(row) if at not in others] for row in below]
            return next(iter(worded_columns(rest)), [])
    for number, cells in enumerate(rows[: _MOST_TITLES_OVER_ONE_COLUMN + 1]):
        if sum(map(bool, cells)) == 1 and (at := named_column(cells, column)) is not None:
            # In a list of single words, "term" is one of them. Further down, so it is in any list.
            entries, is_exact = _column(rows[number + 1 :], at), _singular(cells[at]) == column
            if (is_exact and not number) or (entries and _are_phrases(entries) and (is_exact or not number)):
                return entries
    return None
