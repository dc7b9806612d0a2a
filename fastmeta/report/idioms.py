"""The page's data on idioms: those that were mined or are in the user's lexicon, with concordance lines."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..corpus.reader import Corpus
from ..idioms.finding import count_idioms, find_idioms
from ..idioms.mining import mine_idioms
from ..support.outputs import StrPath
from ..support.results import Row
from .excerpts import Places
from .groups import Grouping, Spreads
from .sample import EvenSample

LINES_OF_AN_IDIOM, LINES = 40, 20_000
_MINED_COLUMNS = ("confidence", "status", "nearest", "variants", "markers")


def gather_idioms(
    corpus: Corpus,
    known: list[str],
    groupings: Sequence[Grouping],
    places: Places,
    *,
    lang: StrPath,
    markers: Sequence[str],
    tmp: StrPath | None,
    threads: int | None,
) -> list[Row]:
    """Mined idioms, the surest first, and then the other `known` ones that occur."""
    options: dict[str, Any] = {"lang": lang, "markers": markers, "threads": threads}
    mined = {row["idiom"]: row for row in mine_idioms(corpus, lexicon=known or None, tmp=tmp, **options)}
    mined_entries = {row["nearest"] for row in mined.values() if row.get("status") == "known"}
    lexicon = list(dict.fromkeys([*mined, *(entry for entry in known if entry not in mined_entries)]))
    counts, by_file = Counter[str](), Counter[tuple[str, str]]()
    sample = EvenSample[list[Any]](LINES_OF_AN_IDIOM, LINES)
    for row in find_idioms(corpus, lexicon, **options) if lexicon else ():
        counts[row["idiom"]] += 1
        by_file[row["idiom"], row["file"]] += 1
        # Marked uses are rare and the best evidence, so they are sampled apart.
        sample.add((row["idiom"], bool(row["marker"])), places.excerpt(row, (row["start"], row["end"])))
    spreads = Spreads(groupings, by_file, "idiom", lambda field: count_idioms(corpus, lexicon, by=field, **options))

    def entry(idiom: str) -> Row:
        row = mined.get(idiom, {"status": "unmarked", "marked": 0, "examples": []})
        # A citation form can fail to match the very passages that it was made from.
        marked_lines = sample.of((idiom, True)) or [places.excerpt(each, (0, 0)) for each in row["examples"]]
        return {column: row[column] for column in _MINED_COLUMNS if column in row} | {
            "idiom": idiom,
            "marked": row["marked"],
            "count": counts[idiom],
            "spreads": spreads.of(idiom),
            "markedLines": marked_lines,
            "plainLines": sample.of((idiom, False)),
        }

    return [entry(idiom) for idiom in [*mined, *(idiom for idiom, _ in counts.most_common() if idiom not in mined)]]
