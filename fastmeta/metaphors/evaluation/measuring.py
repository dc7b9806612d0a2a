"""Runs each measure for each method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...corpus.reader import Corpus
from ...support.choices import METAPHOR_METHODS
from ...support.errors import FastmetaError
from ...support.outputs import StrPath
from ...support.rows import Row
from ...support.tables import read_table
from ..associations.listing import ASSOCIATORS
from ..baselines.expressions import PaperJudge
from ..baselines.paper import GRAPHS, load_wordnet
from ..detection.network import MIN_SCORE
from ..finding import find_metaphors
from ..methods import choose_method, has_detector
from ..model.saved import Model, load_model
from ..pairs import PAIR_COLUMNS, PairReader, score_pairs
from ..tagging import tag_metaphors
from .judges import judgement_measures
from .labels import Measure, classification, verdict
from .mappings import feature_recall, mapping_measures
from .texts import use_measures, verb_measures, word_measures

COLUMNS = ("data", "method", "measure", "value", "cases")


@dataclass
class _Method:
    name: str
    model: Model
    parser: StrPath
    threads: int | None

    def find(self, corpus: Corpus) -> Iterator[Row]:
        parser = "fast" if self.name == "context" else self.parser
        for row in find_metaphors(corpus, model=self.model, method=self.name, parser=parser, threads=self.threads):
            yield row | {"offset": row["offset"] + row["predicate_start"], "end": row["offset"] + row["predicate_end"]}

    def tag(self, corpus: Corpus) -> Iterator[Row]:
        """Only the detector can judge a word that is in no pair."""
        return iter(tag_metaphors(corpus, threads=self.threads)) if self.name == "context" else self.find(corpus)

    def pair_measures(self, path: StrPath) -> Iterator[Measure]:
        """The paper's methods flag the pairs that one of their mappings covers; the others, what `score` does."""
        rows = list(read_table(path, [*PAIR_COLUMNS, "label"]))
        if self.name in GRAPHS:
            pairs = PairReader(self.model).read_rows(rows)
            covered = PaperJudge(self.model, self.name, (), (), 0)(pairs.nouns, pairs.features).rows
            given = np.isin(np.arange(len(rows)), covered)
        else:
            given = np.array([row["score"] >= MIN_SCORE for row in score_pairs(path, model=self.model)], bool)
        return classification(given, np.array([verdict(row["label"], place) for place, row in rows], bool))


def _usable_methods(model: Model) -> list[str]:
    methods = [method for method in METAPHOR_METHODS if method != "context" or has_detector(model)]
    try:
        load_wordnet()
    except FastmetaError:
        methods.remove("wordnet")
    return methods


def evaluate_metaphors(
    *,
    model: Model | StrPath | None = None,
    methods: Sequence[str] = (),
    mappings: StrPath | None = None,
    frames: StrPath | None = None,
    features: StrPath | None = None,
    pairs: Sequence[StrPath] = (),
    verbs: StrPath | None = None,
    words: StrPath | None = None,
    uses: StrPath | None = None,
    judgements: StrPath | None = None,
    parser: StrPath = "fast",
    threads: int | None = None,
) -> list[Row]:
    """Measure each of the methods (by default, all that can run) on each of the files given."""
    has_gold = any((mappings, features, pairs, verbs, words, uses))
    if not (has_gold or judgements):
        raise FastmetaError(
            "give at least one of --words, --uses, --verbs, --pairs, --mappings, --features and --judgements"
        )
    results = [(judgements, "", judgement_measures(judgements))] if judgements else []
    for name in (methods or _usable_methods(load_model(model))) if has_gold else ():
        method = _Method(choose_method(name, loaded := load_model(model)), loaded, parser, threads)
        if mappings or features:
            associator = ASSOCIATORS[name](loaded, None)
            results += [(mappings, name, mapping_measures(associator, mappings, frames))] if mappings else []
            results += [(features, name, feature_recall(associator, features))] if features else []
        results += [(path, name, method.pair_measures(path)) for path in pairs]
        results += [(verbs, name, verb_measures(method.tag, verbs))] if verbs else []
        results += [(words, name, word_measures(method.tag, words))] if words else []
        results += [(uses, name, use_measures(method.find, uses))] if uses else []
    return [
        dict(zip(COLUMNS, (Path(path).name, method, measure, round(float(value), 3), cases), strict=True))
        for path, method, measures in results
        for measure, value, cases in measures
    ]
