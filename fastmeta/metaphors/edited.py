"""Findings that an analyst has corrected in a spreadsheet or a DataFrame."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

from ..corpus.groups import count_words_by
from ..corpus.places import field_column, field_in, with_places
from ..corpus.reader import Corpus, CorpusLike, as_corpus
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import Row, unframed
from ..support.tables import read_table
from .associations import mapping_name
from .finding import COLUMNS
from .scoring import PAIR_COLUMNS
from .summary import Summary, pair_name

EditedFindings = StrPath | Iterable[Mapping[str, Any]]
_KEPT_MARKS = ("", "0", "no", "false")


def _domains_of(row: Mapping[str, Any], place: str) -> tuple[str, str]:
    """An edit counts whether it was made to the mapping or to the source and target, but they may not disagree."""
    source, target = (str(row[column]).strip().upper() for column in ("source", "target"))
    if not source or not target:
        raise FastmetaError(f"{place}: the source or the target is missing")
    if str(row.get("mapping") or mapping_name(target, source)).upper() != mapping_name(target, source).upper():
        raise FastmetaError(
            f"{place}: the mapping differs from the source and target; change both, or delete the mapping column"
        )
    return source, target


def _same_file(name: str, files: Sequence[str]) -> str:
    """The file whose path ends most like this one, as the corpus may have moved or be named from elsewhere."""
    parts = name.replace("\\", "/").split("/")
    for start in range(len(parts)):
        ending = "/".join(["", *parts[start:]])
        if alike := [file for file in files if f"/{file}".replace("\\", "/").endswith(ending)]:
            return alike[0] if len(alike) == 1 else name
    return name


def kept_findings(
    findings: EditedFindings, corpus: Corpus | None, required: Sequence[str] = ()
) -> Iterator[tuple[str, Row]]:
    """Those not marked in `reject`, each with its place, and with the corpus's name and fields for its file."""
    rows: Iterable[tuple[str, Mapping[str, Any]]]
    if isinstance(findings, str | os.PathLike):
        rows = read_table(findings, ["source", "target", *required])
    else:
        rows = ((f"finding {number}", row) for number, row in enumerate(unframed(findings), 1))
    by_name, claimed = defaultdict[str, list[str]](list), dict[str, str]()
    for file in corpus.inputs if corpus else ():
        by_name[PureWindowsPath(file.name).name].append(file.name)

    @cache
    def of_file(name: str) -> Row:
        alike = by_name[PureWindowsPath(name).name]
        file = name if name in alike else _same_file(name, alike)
        if (other := claimed.setdefault(file, name)) != name:
            raise FastmetaError(f"{other} and {name} cannot both be {file}; give the corpus that was searched")
        fields = (corpus.metadata.of(file) if corpus and corpus.metadata else None) or {}
        taken = with_places(COLUMNS, ())
        return {field_column(field, taken): value for field, value in fields.items()} | {"file": file}

    for place, given in rows:
        # pandas reads an empty cell as NaN, which alone differs from itself.
        row = {column: "" if value is None or value != value else value for column, value in given.items()}
        if missing := [column for column in ("source", "target", *required) if column not in row]:
            raise FastmetaError(f"{place}: has no {missing[0]}")
        if str(row.get("reject") or "").strip().lower() in _KEPT_MARKS:
            source, target = _domains_of(row, place)
            domains = {"source": source, "target": target, "mapping": mapping_name(target, source)}
            row["relation"] = str(row.get("relation", "")).lower()
            yield place, row | of_file(str(row.get("file", ""))) | domains


def summarize_metaphors(
    findings: EditedFindings, corpus: CorpusLike | None = None, *, by: str | None = None, threads: int | None = None
) -> list[Row]:
    """Summarise a table of findings, without the rows that are marked in `reject`. The corpus supplies word counts."""
    summary, kept, texts = Summary(by), [], None if corpus is None else as_corpus(corpus)
    for place, row in kept_findings(findings, texts):
        document = row["file"], str(row.get("document", place))
        pair = pair_name(*(row.get(column, "") for column in PAIR_COLUMNS))
        kept.append((row["source"], row["target"], field_in(row, by) if by else "", document, pair))
    summary.add(sorted(kept, key=lambda finding: finding[3]))
    groups = {group for _, group in summary.totals.counts}
    if by and groups == {""}:
        raise FastmetaError(
            f"the findings have no column {by!r}; give the corpus and --metadata, or find them with --field"
        )
    if texts:
        summary.totals.words = count_words_by(texts, [by], threads)[0]
        if unknown := sorted(groups - summary.totals.words.keys()):
            advice = "give the corpus and any --metadata as for find, or no corpus to split by a column of the findings"
            raise FastmetaError(f"the corpus has no text whose {by} is {unknown[0]!r}; {advice}")
    return summary.rows()
