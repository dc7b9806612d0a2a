"""Knows fastmeta's own results by their content, so that they may be replaced and are not read as text.

To add a kind of table, add a line to `TABLES`.
"""

import codecs
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from .errors import FastmetaError
from .text_files import COMPRESSED, open_bytes


class Kind(NamedTuple):
    """columns: those that every such table has, in every release; enough of them that no other table would.
    marks: the start of the names of columns that we leave empty, for the user to fill.
    is_distinct: False if users make such tables too. Only a receipt then shows that we wrote one.
    is_input: whether a command reads it in place of a corpus.
    """

    name: str
    columns: str = ""
    marks: str = ""
    is_distinct: bool = True
    is_input: bool = False


TABLES = (
    Kind("metaphors find", "mapping source target expression sentence predicate_start", marks="reject"),
    Kind("metaphors find --format table", "mapping expression score literal sentence"),
    Kind("metaphors find --summary", "mapping source target count per_million"),
    Kind("metaphors tag", "word lemma score source file line offset"),
    Kind("metaphors domains", "source frame word class literal"),
    Kind("metaphors associations", "source rank mapping score targets"),
    Kind("metaphors score", "noun relation predicate score metaphor", is_distinct=False),
    Kind("metaphors evaluate", "data method measure value cases"),
    Kind("metaphors evaluate --sample-from", "judge_1 mapping", marks="judge_"),
    Kind("idioms mine", "idiom confidence marked quoted total"),
    Kind("idioms delimit", "text spans idiom", is_distinct=False),
    Kind("idioms evaluate", "method gold given correct"),
    Kind("idioms find", "idiom match marker sentence start end"),
    Kind("idioms find --summary", "idiom count per_million documents"),
    Kind("idioms coverage", "marker idioms share_of_lexicon"),
    Kind("search", "left match right file line offset"),
    Kind("ngrams export", "ngram count"),
    Kind("ngrams lookup", "phrase count", is_distinct=False),
    Kind("relations extract", "noun relation predicate count", is_input=True),
    Kind("relations evaluate", "relation gold found precision"),
    Kind("profile", "kernel compile_seconds warm_seconds"),
)
_OPENINGS = {
    Kind("report"): re.compile(rb'<!DOCTYPE html>.*<meta name="generator" content="fastmeta ', re.DOTALL),
    Kind("ngrams export --format marisa", is_distinct=False): re.compile(rb"We love Marisa\.\0"),
    Kind("any, as JSON without rows", is_distinct=False): re.compile(rb"\[\]\n\Z"),
}
_COLUMNS = [(kind, frozenset(kind.columns.split())) for kind in TABLES]
# The usual delimiters, as a spreadsheet may have saved it with another, and the gaps of `--format table`.
_BETWEEN_NAMES = re.compile(r"[\t,;]| {2,}")
_OPENING_BYTES, _LONGEST_RECORD = 2048, 1 << 20
# A table with a column of one of these names may be a corpus, unless that column is ours.
_TEXT_COLUMNS = frozenset(["text", "content", "body"])


def _opening(path: str, size: int) -> bytes:
    if path.lower().endswith(COMPRESSED):
        with open_bytes(path) as (stream, _):
            return stream.read(size)
    with open(path, "rb", buffering=0) as file:
        return file.read(size)


def _column_names(path: str, opening: bytes) -> Collection[str]:
    if opening.startswith(b"PAR1"):
        from pyarrow.parquet import read_schema

        return read_schema(path).names
    if opening.startswith((b'{"', b'[{"')):  # JSON or JSONL, which we write with an object on each line.
        record = _opening(path, _LONGEST_RECORD).partition(b"\n")[0]
        return orjson.loads(record.strip(b"[],\r")).keys()
    header = opening.removeprefix(codecs.BOM_UTF8).partition(b"\n")[0].partition(b"\r")[0].decode("latin-1")
    return {name.strip(' "') for name in _BETWEEN_NAMES.split(header)}


def kind_of_result(path: str | os.PathLike[str]) -> Kind | None:
    """What a regular file is a result of, edited or not. What cannot be read is none of ours."""
    path = os.fspath(path)
    with suppress(OSError, ValueError, ImportError):
        opening = _opening(path, _OPENING_BYTES)
        for kind, pattern in _OPENINGS.items():
            if pattern.match(opening):
                return kind
        names = set(_column_names(path, opening))
        texts = names & _TEXT_COLUMNS
        return next((kind for kind, columns in _COLUMNS if columns <= names and texts <= columns), None)
    return None


def _is_saved_by_another(path: Path) -> bool:
    """Whether a table's first line is spelled as we never write it."""
    opening = _opening(str(path), _OPENING_BYTES)
    header = opening.partition(b"\n")[0]
    if opening.startswith((b"PAR1", b'{"', b'[{"')) or not re.search(rb"[\t,;]", header):
        return False
    is_our_csv = header.startswith(codecs.BOM_UTF8) and header.endswith(b"\r") and not re.search(rb'[\t;"]', header)
    is_our_tsv = b"\t" in header and not re.search(rb'\A\xef\xbb\xbf|[\r"]', header)
    return not (is_our_csv or is_our_tsv)


def shows_edits(path: Path, kind: Kind) -> bool:
    """Whether a result has marks in it, or was saved by another program."""
    from .tables import read_table  # Not at the top, as it loads Numba.

    if kind.columns and _is_saved_by_another(path):
        return True
    try:
        rows = read_table(path, ["mapping"]) if kind.marks else ()
        return any(cell for _, row in rows for column, cell in row.items() if column.startswith(kind.marks))
    except FastmetaError:
        return True
