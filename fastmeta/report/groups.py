"""The bars of the charts: the values of a field, the words under each, and findings spread over them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from ..corpus.places import field_in
from ..support.rows import Row
from .excerpts import FileNames

MOST_GROUPS = 500


def _natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


class Grouping:
    """A field's values in order. Beyond the MOST_GROUPS largest, they share a last group."""

    def __init__(self, field: str, words: Counter[str], files: FileNames) -> None:
        self.field = field
        largest = sorted(+words, key=lambda value: (-words[value], value))
        names = {value: files.name_of(value) if field == "file" else value for value in largest[:MOST_GROUPS]}
        values = sorted(names, key=lambda value: _natural_order(names[value]))
        self._numbers = {value: number for number, value in enumerate(values)}
        self.names = [names[value] or "(none)" for value in values]
        self.words = [words[value] for value in values]
        if others := largest[MOST_GROUPS:]:
            self.names.append(f"({len(others):,} smaller ones)")
            self.words.append(sum(words[value] for value in others))

    def number_of(self, row: Row) -> int:
        return self._numbers.get(field_in(row, self.field), len(self.names) - 1)


class Spreads:
    """Where each mapping or idiom occurs: for each grouping, its groups with their counts."""

    def __init__(self, groupings: Sequence[Grouping]) -> None:
        self._groupings = groupings
        self._counts = defaultdict[str, list[Counter[int]]](lambda: [Counter() for _ in groupings])

    def add(self, name: str, row: Row) -> None:
        for grouping, counts in zip(self._groupings, self._counts[name], strict=True):
            counts[grouping.number_of(row)] += 1

    def of(self, name: str) -> list[list[tuple[int, int]]]:
        return [sorted(counts.items()) for counts in self._counts[name]]
