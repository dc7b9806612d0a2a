"""Findings that an analyst has corrected in a spreadsheet or a DataFrame."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from ..corpus.groups import count_words_by
from ..corpus.origins import Origins
from ..corpus.places import field_column, field_in, with_places
from ..corpus.reader import Corpus, CorpusLike, as_corpus
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import Row, is_missing, unframed
from ..support.stages import notify
from ..support.tables import read_table
from .finding import COLUMNS
from .found import NO_TARGET, mapping_name
from .pairs import PAIR_COLUMNS
from .summary import Summary, pair_name

EditedFindings = StrPath | Iterable[Mapping[str, Any]]
# Whether each mark rejects its row. A spreadsheet saves TRUE and FALSE in its own language.
_MARKS = {
    **dict.fromkeys(["", "0", "n", "no", "f", "false", "keep", "kept", "ok", "accept", "accepted"], False),
    **dict.fromkeys(["nie", "fałsz", "nein", "falsch", "non", "faux", "falso"], False),
    **dict.fromkeys(["x", "1", "y", "yes", "t", "true", "r", "reject", "rejected", "×", "✗", "✘", "❌"], True),
    **dict.fromkeys(["drop", "delete", "remove", "exclude", "wrong", "bad", "literal", "not a metaphor"], True),
    **dict.fromkeys(["tak", "prawda", "ja", "wahr", "oui", "vrai", "verdadero"], True),
}
_REJECT_COLUMNS = ("reject", "rejected", "reject?")


def _is_rejected(row: Row, place: str) -> bool:
    written = next((str(row[column]) for column in _REJECT_COLUMNS if column in row), "")
    # pandas makes a float of each number in a column that has empty cells.
    mark = re.sub(r"(?<=\d)[.,]0+$|[.!]$", "", written.strip().lower())
    if mark not in _MARKS:
        advice = "write x to drop the row or nothing to keep it, and put remarks in a column of their own"
        raise FastmetaError(f"{place}: reject is {written!r}, which is unclear; {advice}")
    return _MARKS[mark]


def _domains_of(row: Row, place: str) -> Row:
    """The source, target and mapping, which may not disagree. A finding with only a pronoun has no target."""
    source, target = (str(row[column]).strip().upper() for column in ("source", "target"))
    if not source:
        raise FastmetaError(f"{place}: the source is missing")
    target = "" if target == NO_TARGET else target
    mapping = mapping_name(target, source)
    if str(row.get("mapping") or mapping).upper().split() != mapping.upper().split():
        raise FastmetaError(
            f"{place}: the mapping differs from the source and target; change both, or delete the mapping column"
        )
    return {"source": source, "target": target, "mapping": mapping}


def _sentence_of(row: Row) -> str:
    """Excel wraps a TSV cell that has a comma. Unlike a quotation's own marks, its marks put the offsets out by one."""
    sentence, start = str(row["sentence"]), str(row.get("predicate_start", ""))
    is_wrapped = start.isdecimal() and sentence[:1] == sentence[-1:] == '"'
    return sentence[1:-1] if is_wrapped and not sentence[int(start) : int(start) + 1].isalnum() else sentence


def _rows(findings: EditedFindings, required: Sequence[str]) -> Iterator[tuple[str, Row]]:
    if isinstance(findings, str | os.PathLike):
        yield from read_table(findings, required, as_in_a_sheet=True)
        return
    for number, given in enumerate(unframed(findings), 1):
        if missing := [column for column in required if not isinstance(given, Mapping) or column not in given]:
            raise FastmetaError(f"finding {number}: has no {missing[0]}")
        yield f"finding {number}", {column: "" if is_missing(value) else value for column, value in given.items()}


def kept_findings(
    findings: EditedFindings, corpus: Corpus | None, required: Sequence[str] = ()
) -> Iterator[tuple[str, Row]]:
    """Those not marked in `reject`, each with its place, and with the corpus's name and fields for its file.

    Findings that are not from the corpus are refused, at the latest after the last of them.
    """
    origins, taken = Origins(corpus) if corpus else None, with_places(COLUMNS, ())

    @cache
    def fields_of(file: str) -> Row:
        fields = (corpus.metadata.of(file) if corpus and corpus.metadata else None) or {}
        return {field_column(field, taken): value for field, value in fields.items()} | {"file": file}

    rejected = total = 0
    for place, row in _rows(findings, ["source", "target", *required]):
        total += 1
        if _is_rejected(row, place):
            rejected += 1
            continue
        row["relation"], file = str(row.get("relation", "")).lower(), str(row.get("file", ""))
        if "sentence" in row:
            row["sentence"] = _sentence_of(row)
        if origins:
            file = origins.trace(file, row.get("sentence", ""), place)
        yield place, row | fields_of(file) | _domains_of(row, place)
    if origins:
        origins.check_sentences()
    if rejected:
        notify(f"Dropped {rejected:,} of {total:,} rows, as marked in reject.")


def summarize_metaphors(
    findings: EditedFindings, corpus: CorpusLike | None = None, *, by: str | None = None, threads: int | None = None
) -> list[Row]:
    """Summarise a table of findings, without the rows that are marked in `reject`. The corpus supplies word counts."""
    summary, kept, texts = Summary(by), [], None if corpus is None else as_corpus(corpus, findings)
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
