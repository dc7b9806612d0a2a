"""The page's data on idioms: those that were mined or are in the user's lexicon, with concordance lines."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..corpus.reader import Corpus
from ..idioms.finding import find_idioms
from ..idioms.mining import mine_idioms
from ..support.outputs import StrPath
from ..support.rows import Row
from .excerpts import FileNames
from .groups import Grouping, Spreads
from .sample import EvenSample

LINES_OF_AN_IDIOM, LINES = 40, 15_000
_MINED_COLUMNS = ("idiom", "confidence", "marked", "status", "nearest", "variants", "markers")


def gather_idioms(
    corpus: Corpus,
    known: list[str],
    groupings: Sequence[Grouping],
    files: FileNames,
    *,
    lang: StrPath,
    markers: Sequence[str],
    threads: int | None,
) -> list[Row]:
    """Mined idioms, the surest first, and then the other `known` ones that occur."""
    options: dict[str, Any] = {"lang": lang, "markers": markers, "threads": threads}
    mined = {row["idiom"]: row for row in mine_idioms(corpus, lexicon=known or None, **options)}
    lexicon = [*mined, *known]
    counts, spreads = Counter[str](), Spreads(groupings)
    # Marked uses are rare and the best evidence, so they have a budget of their own.
    marked, plain = (EvenSample[list[Any]](LINES_OF_AN_IDIOM, LINES) for _ in range(2))
    for row in find_idioms(corpus, lexicon, any_article=True, **options) if lexicon else ():
        counts[row["idiom"]] += 1
        spreads.add(row["idiom"], row)
        (marked if row["marker"] else plain).add(row["idiom"], files.excerpt(row, (row["start"], row["end"])))

    def described(entry: str) -> Row:
        row = mined.get(entry, {"idiom": entry, "status": "listed", "marked": 0, "examples": []})
        marked_lines, plain_lines = marked.of(entry), plain.of(entry)
        # A passage that was mined can differ too much from the citation form to match it.
        shown = [line[:2] for line in marked_lines + plain_lines]
        unmatched = [line for each in row["examples"] if (line := files.excerpt(each, (0, 0)))[:2] not in shown]
        return {column: row[column] for column in _MINED_COLUMNS if column in row} | {
            "count": counts[entry],
            "spreads": spreads.of(entry),
            "markedLines": marked_lines + unmatched,
            "plainLines": plain_lines,
        }

    return [described(entry) for entry in [*mined, *(entry for entry, _ in counts.most_common() if entry not in mined)]]
