"""Mappings by frequency and spread."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ..corpus.groups import GroupCounts, grouped_columns
from ..support.rows import Row
from ..support.statistics import log_likelihood
from .found import mapping_name

_PAIRS_SHOWN = 5


def summary_columns(by: str | None) -> list[str]:
    return grouped_columns(
        ["mapping", "source", "target"], by, [*["log_likelihood", "log_ratio"] * bool(by), "expressions"]
    )


def pair_name(noun: str, relation: str, predicate: str) -> str:
    """In the order of English: "war break" and "refugee flood", but "fuel anger" and "flood of refugee"."""
    is_noun_first = relation in ("subj", "cop") or (relation == "nmod" and " " not in predicate)
    return (f"{noun} {predicate}" if is_noun_first else f"{predicate} {noun}").strip()


class Summary:
    def __init__(self, by: str | None) -> None:
        self.totals = GroupCounts(by)
        self._pairs: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)

    def add(self, findings: Sequence[tuple[str, str, str, Hashable, str]]) -> None:
        """Each finding is its source, target, group, document and `pair_name`."""
        self.totals.add(((source, target), group, document) for source, target, group, document, _ in findings)
        for source, target, group, _, pair in findings:
            self._pairs[(source, target), group][pair] += 1

    def rows(self) -> list[Row]:
        """A group is compared with all the others: by its words, or by its findings where those are unknown.

        Mappings with no target come last.
        """
        totals, overall, sizes = self.totals, Counter[Hashable](), Counter[str]()
        for (key, group), count in totals.counts.items():
            overall[key] += count
            sizes[group] += count
        sizes = totals.words or sizes
        keys: list[Any] = sorted(totals.counts, key=lambda pair: (not pair[0][1], -overall[pair[0]], pair))
        hits, everywhere, size = (
            np.array([(totals.counts[key], overall[key[0]], sizes[key[1]]) for key in keys], float).reshape(-1, 3).T
        )
        others, other_size = everywhere - hits, sizes.total() - size
        strengths = abs(log_likelihood(hits, size, others, other_size)).round(2).tolist()
        ratios = np.log2(hits / size.clip(1) / (np.maximum(others, 0.5) / other_size.clip(1))).round(2)
        rows, columns = [], summary_columns(totals.by)
        for (key, group), strength, ratio in zip(keys, strengths, ratios.tolist(), strict=True):
            contrast = [strength, ratio if len(sizes) > 1 else None] if totals.by else []
            pairs = [pair for pair, _ in self._pairs[key, group].most_common(_PAIRS_SHOWN)]
            values = mapping_name(key[1], key[0]), *key, *totals.measures(key, group), *contrast, pairs
            rows.append(dict(zip(columns, values, strict=True)))
        return rows
