"""The bars of the charts: the values of a field, the words under each, and findings spread over them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from ..corpus.groups import GroupCounts, words_by_group
from ..corpus.reader import Corpus
from ..corpus.vocabulary import Vocabulary
from ..support.results import Row
from .excerpts import Places

MOST_GROUPS = 500


def count_words(corpus: Corpus, fields: Sequence[str], threads: int | None) -> list[GroupCounts]:
    """The report's only pass of its own: summaries do not tell of groups that have no findings."""
    totals = [GroupCounts(field) for field in fields]
    for sizes in corpus.map(
        lambda block: [words_by_group(corpus, block, field) for field in fields],
        Vocabulary(),
        threads,
        "Counting words",
    ):
        for total, size in zip(totals, sizes, strict=True):
            total.words.update(size)
    for total in totals:
        total.check()
    return totals


def _natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


class Grouping:
    """A field's values in order. Beyond the MOST_GROUPS largest, they share a last group."""

    def __init__(self, field: str, words: Counter[str], places: Places) -> None:
        self.field = field
        largest = sorted(+words, key=lambda value: (-words[value], value))
        names = {value: places.name_of(value) if field == "file" else value for value in largest[:MOST_GROUPS]}
        values = sorted(names, key=lambda value: _natural_order(names[value]))
        self._numbers = {value: number for number, value in enumerate(values)}
        self.names = [names[value] or "(none)" for value in values]
        self.words = [words[value] for value in values]
        if others := largest[MOST_GROUPS:]:
            self.names.append(f"({len(others):,} smaller ones)")
            self.words.append(sum(words[value] for value in others))

    def spread(self, counts: Iterable[tuple[tuple[str, str], int]]) -> dict[str, list[tuple[int, int]]]:
        """From counts of a name under a value, to each name's groups with its counts there."""
        spreads = defaultdict[str, Counter[int]](Counter)
        for (name, value), count in counts:
            spreads[name][self._numbers.get(value, len(self.names) - 1)] += count
        return {name: sorted(groups.items()) for name, groups in spreads.items()}


class Spreads:
    """Where each mapping or idiom occurs. Rows tell their file; other fields take a pass of `summarize` each."""

    def __init__(
        self,
        groupings: Sequence[Grouping],
        by_file: Counter[tuple[str, str]],
        column: str,
        summarize: Callable[[str], list[Row]],
    ) -> None:
        self._spreads = [
            each.spread(
                by_file.items()
                if each.field == "file" or not by_file
                else (((row[column], row[each.field]), row["count"]) for row in summarize(each.field))
            )
            for each in groupings
        ]

    def of(self, name: str) -> list[list[tuple[int, int]]]:
        return [spread.get(name, []) for spread in self._spreads]
