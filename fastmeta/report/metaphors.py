"""The page's data on metaphors: mappings with their vocabulary and sentences, and the concept graph."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ..metaphors.finding import Findings
from ..metaphors.model import Model
from ..support.results import Row
from .excerpts import Places
from .groups import Grouping, Spreads
from .sample import EvenSample

SENTENCES_OF_AN_EXPRESSION, SENTENCES = 20, 40_000


def gather_mappings(findings: Findings, groupings: Sequence[Grouping], places: Places) -> list[Row]:
    """The commonest first. An expression is its predicate, relation, noun, count and sampled excerpts."""
    vocabularies = defaultdict[tuple[str, str, str], Counter[tuple[str, str, str]]](Counter)
    spreads, sample = Spreads(groupings), EvenSample[list[Any]](SENTENCES_OF_AN_EXPRESSION, SENTENCES)
    for row in findings:
        mapping = row["mapping"], row["source"], row["target"]
        expression = row["predicate"], row["relation"], row["noun"]
        noun, predicate = (row["noun_start"], row["noun_end"]), (row["predicate_start"], row["predicate_end"])
        vocabularies[mapping][expression] += 1
        spreads.add(row["mapping"], row)
        sample.add((mapping, expression), [*places.excerpt(row, noun, predicate), int(noun < predicate)])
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
