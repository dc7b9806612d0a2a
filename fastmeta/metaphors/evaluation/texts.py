"""Measures `tag` and `find` on sentences whose words are labelled."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import orjson

from ...corpus.reader import Corpus
from ...support.errors import FastmetaError
from ...support.outputs import StrPath
from ...support.rows import Row
from ...support.tables import parse_number, read_table
from ...support.text_files import read_lines
from .labels import Measure, classification, verdict

# A method at work. Each of its rows has the `line` of its text, and the `offset` there of the metaphorical word.
Flagger = Callable[[Corpus], Iterable[Row]]
_WORD_CLASSES = {"content ": ("NOUN", "VERB", "ADJ", "ADV"), "verb ": ("VERB",)}


def _records(path: StrPath, fields: Sequence[str]) -> list[dict[str, Any]]:
    records = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            records += (
                [{**(record := orjson.loads(line)), **{name: record[name] for name in fields}}] if line.strip() else []
            )
        except (ValueError, KeyError, TypeError):
            raise FastmetaError(f"{path}, line {number}: not a JSON object with {', '.join(fields)}") from None
    if not records:
        raise FastmetaError(f"{path}: holds no records")
    return records


def _flagged(flag: Flagger, texts: Sequence[str]) -> list[list[Row]]:
    """Each text's rows."""
    rows: list[list[Row]] = [[] for _ in texts]
    for row in flag(Corpus({"text": text} for text in texts)):
        rows[row["line"] - 1].append(row)
    return rows


def word_measures(flag: Flagger, path: StrPath) -> Iterator[Measure]:
    """F1 over all words, and with `tags` also over content words and over verbs."""
    records, given = _records(path, ["words", "labels"]), []
    for record, rows in zip(records, _flagged(flag, [" ".join(each["words"]) for each in records]), strict=True):
        if len({len(record[name]) for name in ("words", "labels", "tags") if name in record}) > 1:
            raise FastmetaError(f"{path}: each word needs one label and one tag, unlike in {record['words'][:8]}")
        ends = list(accumulate(len(word) + 1 for word in record["words"]))
        marked = {bisect_right(ends, row["offset"]) for row in rows}
        given += [at in marked for at in range(len(ends))]
    flags, labels = (
        np.array(given),
        np.array([verdict(str(label), str(path)) for each in records for label in each["labels"]]),
    )
    yield from classification(flags, labels)
    if all("tags" in record for record in records):
        for prefix, classes in _WORD_CLASSES.items():
            among = np.isin([tag for record in records for tag in record["tags"]], classes)
            yield from classification(flags[among], labels[among], prefix)


def use_measures(flag: Flagger, path: StrPath) -> Iterator[Measure]:
    """One marked word in each text. A found metaphor's source is right if it is among the record's `sources`."""
    records = _records(path, ["text", "start", "end", "label"])
    found = [
        {row["source"] for row in rows if row["offset"] < record["end"] and record["start"] < row["end"]}
        for record, rows in zip(records, _flagged(flag, [each["text"] for each in records]), strict=True)
    ]
    labels = np.array([verdict(str(record["label"]), str(path)) for record in records])
    yield from classification(np.array(list(map(bool, found))), labels)
    named = [(own, each["sources"]) for own, each in zip(found, records, strict=True) if own and each.get("sources")]
    if named:
        yield "source accuracy", float(np.mean([not own.isdisjoint(right) for own, right in named])), len(named)


def verb_measures(flag: Flagger, path: StrPath) -> Iterator[Measure]:
    """`position` counts the sentence's words between spaces."""
    table, given = list(read_table(path, ["sentence", "position", "label"])), []
    for (place, cells), rows in zip(table, _flagged(flag, [cells["sentence"] for _, cells in table]), strict=True):
        words = list(re.finditer(r"\S+", cells["sentence"]))
        position = int(parse_number(cells["position"], place, "position", True))
        if position >= len(words):
            raise FastmetaError(f"{place}: the position is beyond the sentence")
        given.append(any(words[position].start() <= row["offset"] < words[position].end() for row in rows))
    return classification(
        np.array(given, bool), np.array([verdict(cells["label"], place) for place, cells in table], bool)
    )
