"""The page's data on metaphors: mappings with their vocabulary and sentences, and the concept graph."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..corpus.places import has_field
from ..corpus.reader import Corpus
from ..metaphors.edited import EditedFindings, kept_findings
from ..metaphors.found import NO_TARGET
from ..metaphors.model.saved import Model
from ..metaphors.pairs import PAIR_COLUMNS
from ..support.errors import FastmetaError
from ..support.rows import Row
from ..support.tables import parse_number
from .excerpts import FileNames
from .groups import Grouping, Spreads
from .sample import EvenSample

SENTENCES_OF_AN_EXPRESSION, SENTENCES = 20, 40_000
_NUMBERS = ("line", "noun_start", "noun_end", "predicate_start", "predicate_end")


def corrected_rows(findings: EditedFindings, corpus: Corpus, fields: Sequence[str]) -> Iterator[Row]:
    """The kept rows of an edited table, as a run would give them."""
    files = {file.name for file in corpus.inputs} or {""}
    for place, row in kept_findings(findings, corpus, ("sentence", "file", *PAIR_COLUMNS, *_NUMBERS)):
        if row["file"] not in files:
            raise FastmetaError(f"{place}: {row['file']} is not in the corpus; give the one that was searched")
        if missing := [field for field in fields if not has_field(row, field)]:
            raise FastmetaError(f"{place}: has no {missing[0]}; give --metadata, or find them with --field")
        yield row | {column: int(parse_number(str(row[column]), place, column, whole=True)) for column in _NUMBERS}


def gather_mappings(findings: Iterable[Row], groupings: Sequence[Grouping], files: FileNames) -> list[Row]:
    """The commonest first. An expression is its predicate, relation, noun, count and sampled excerpts."""
    vocabularies = defaultdict[tuple[str, str, str], Counter[tuple[str, str, str]]](Counter)
    spreads, sample = Spreads(groupings), EvenSample[list[Any]](SENTENCES_OF_AN_EXPRESSION, SENTENCES)
    for row in findings:
        mapping = row["mapping"], row["source"], row["target"] or NO_TARGET
        expression = row["predicate"], row["relation"], row["noun"]
        noun, predicate = (row["noun_start"], row["noun_end"]), (row["predicate_start"], row["predicate_end"])
        vocabularies[mapping][expression] += 1
        spreads.add(row["mapping"], row)
        sample.add((mapping, expression), [*files.excerpt(row, noun, predicate), int(noun < predicate)])
    return [
        {
            "source": mapping[1],
            "target": mapping[2],
            "count": vocabulary.total(),
            "spreads": spreads.of(mapping[0]),
            "expressions": [[*each, count, sample.of((mapping, each))] for each, count in vocabulary.most_common()],
        }
        for mapping, vocabulary in sorted(vocabularies.items(), key=lambda item: (-item[1].total(), item[0]))
    ]


def concept_graph(model: Model) -> Row:
    """Each level lists the clusters of the graph's nouns. Every noun has a stand-in among those."""
    return {"nouns": model.nouns, "standIns": model.nearest_in_graph.tolist(), "levels": model.owners.tolist()}
