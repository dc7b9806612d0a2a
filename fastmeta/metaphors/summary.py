"""Mappings by frequency and spread, from a run or from a table of findings that an analyst has edited."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..corpus.groups import GroupCounts, count_words_by, grouped_columns
from ..corpus.places import field_in
from ..corpus.reader import CorpusLike, as_corpus
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.results import Row
from ..support.statistics import log_likelihood
from ..support.tables import read_table
from .associations import mapping_name

_KEPT_MARKS = ("", "0", "no", "false")
_PAIRS_SHOWN = 5


def summary_columns(by: str | None) -> list[str]:
    return grouped_columns(
        ["mapping", "source", "target"], by, [*["log_likelihood", "log_ratio"] * bool(by), "expressions"]
    )


class Summary:
    def __init__(self, by: str | None) -> None:
        self.totals = GroupCounts(by)
        self._pairs: defaultdict[Hashable, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, findings: Sequence[tuple[str, str, str, Hashable, str, str]]) -> None:
        """Each finding is its source, target, group, document, predicate and noun."""
        self.totals.add(((source, target), group, document) for source, target, group, document, _, _ in findings)
        for source, target, group, _, predicate, noun in findings:
            self._pairs[(source, target), group][predicate, noun] += 1

    def rows(self) -> list[Row]:
        """A group is compared with all the others: by its words, or by its findings where those are unknown."""
        totals, overall, sizes = self.totals, Counter[Hashable](), Counter[str]()
        for (key, group), count in totals.counts.items():
            overall[key] += count
            sizes[group] += count
        sizes = totals.words or sizes
        keys: list[Any] = sorted(totals.counts, key=lambda pair: (-overall[pair[0]], pair))
        hits, everywhere, size = (
            np.array([(totals.counts[key], overall[key[0]], sizes[key[1]]) for key in keys], float).reshape(-1, 3).T
        )
        others, other_size = everywhere - hits, sizes.total() - size
        strengths = abs(log_likelihood(hits, size, others, other_size)).round(2).tolist()
        ratios = np.log2(hits / size.clip(1) / (np.maximum(others, 0.5) / other_size.clip(1))).round(2)
        rows, columns = [], summary_columns(totals.by)
        for (key, group), strength, ratio in zip(keys, strengths, ratios.tolist(), strict=True):
            contrast = [strength, ratio if len(sizes) > 1 else None] if totals.by else []
            pairs = [" ".join(pair) for pair, _ in self._pairs[key, group].most_common(_PAIRS_SHOWN)]
            values = mapping_name(key[1], key[0]), *key, *totals.measures(key, group), *contrast, pairs
            rows.append(dict(zip(columns, values, strict=True)))
        return rows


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


def summarize_metaphors(
    findings: StrPath | Iterable[Mapping[str, Any]],
    corpus: CorpusLike | None = None,
    *,
    by: str | None = None,
    threads: int | None = None,
) -> list[Row]:
    """Summarise a table of findings, without the rows that are marked in `reject`. The corpus supplies word counts."""
    summary, kept = Summary(by), []
    rows: Iterable[tuple[str, Mapping[str, Any]]]
    if isinstance(findings, str | os.PathLike):
        rows = read_table(findings, ["source", "target"])
    else:
        rows = ((f"finding {number}", row) for number, row in enumerate(findings, 1))
    for place, row in rows:
        if str(row.get("reject") or "").strip().lower() in _KEPT_MARKS:
            document = str(row.get("file", "")), str(row.get("document", place))
            group, pair = field_in(row, by) if by else "", (row.get("predicate", ""), row.get("noun", ""))
            kept.append((*_domains_of(row, place), group, document, *pair))
    summary.add(sorted(kept, key=lambda finding: finding[3]))
    groups = {group for _, group in summary.totals.counts}
    if by and groups == {""}:
        raise FastmetaError(f"the findings have no column {by!r}; add it when finding them, with --field or --metadata")
    if corpus is not None:
        summary.totals.words = count_words_by(as_corpus(corpus), [by], threads)[0]
        if unknown := sorted(groups - summary.totals.words.keys()):
            raise FastmetaError(
                f"the corpus has no text whose {by} is {unknown[0]!r}; name it, and any --metadata, as for find"
            )
    return summary.rows()
