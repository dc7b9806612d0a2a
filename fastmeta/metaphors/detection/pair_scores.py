"""The `transfer` score of a noun with a predicate. A metaphor is a physical predicate with a noun unlike its own.

    P(metaphor) = σ(bias + Σ weight × (signal − mean))

A signal that the model lacks a word for counts as its mean. In English, the detector's reading of the pair adds two
signals. P is then multiplied by the chance that the predicate has an image at all, which labelled pairs cannot teach:
they hold no plain words such as "new" and "explain". That is 0 for an unknown word; in English, 0 for those listed as
plain; and elsewhere σ(k (vividness − edge)). tools/fit_scorer.py fits the weights, apart for verbs and for modifiers.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import orjson
from scipy.special import expit

from ...data import FOLDER
from ...graph.matrices import members_of, unit_rows
from ...kernels.cooccurrence import row_products, sparse_entries
from ...kernels.jit import Array
from ...kernels.relation_codes import IOBJ
from ...support.errors import FastmetaError
from ..model.saved import Model
from ..naming.lexicon import CLASS_OF_RELATION, plain_words
from .network import METAPHORICAL, SCORE_DIGITS, VIVID
from .phrases import Phrases

WEIGHTS = FOLDER / "scorer.json"
# Vividness runs from about −1, for the plain seed words, to 1 for the vivid ones.
_VIVID_EDGE, _VIVID_STEEPNESS = -0.85, 15
# Added to a pair's count and to its expected count, so that an unseen pair of rare words is no surprise.
_PRIOR_COUNT = 0.5


class Pairs(NamedTuple):
    """The model's number for each noun and feature, or -1. Only the detector needs the words themselves."""

    nouns: Array
    relations: Array
    features: Array
    noun_words: Sequence[str] = ()
    predicate_words: Sequence[str] = ()


class PairScorer:
    def __init__(self, model: Model, phrases: Phrases | None) -> None:
        if not model.concreteness.any():
            raise FastmetaError("this model has no concreteness, as its text lacked the seed words; use --method paper")
        self._model, self._phrases = model, phrases
        self._literal_centres = unit_rows((members_of(model.words) @ model.literal_nouns) @ model.vectors)

    @cached_property
    def weights(self) -> dict[str, dict[str, Any]]:
        return orjson.loads(WEIGHTS.read_bytes())["with_detector" if self._phrases else "model_alone"]

    @cached_property
    def _is_plain(self) -> Array:
        """For each feature of an English model."""
        features = zip(self._model.predicates, self._model.relations.tolist(), strict=True)
        return np.array([(word.partition(" ")[0], CLASS_OF_RELATION[code]) in plain_words() for word, code in features])

    def _model_signals(self, pairs: Pairs) -> dict[str, Array]:
        model, counts = self._model, self._model.counts
        has_noun, has_feature = (np.where(each >= 0, 1, np.nan) for each in (pairs.nouns, pairs.features))
        both, nouns, features = has_noun * has_feature, pairs.nouns.clip(0), pairs.features.clip(0)
        seen = sparse_entries(counts.indptr, counts.indices, counts.data, features, nouns)
        expected = model.noun_totals[nouns] * model.feature_totals[features] / model.noun_totals.sum()
        topics = row_products(model.topic_vectors, model.topic_rows[features], model.topic_vectors, nouns)
        return {
            "noun_concreteness": np.tanh(model.concreteness[nouns]) * has_noun,
            "like_literal_nouns": row_products(self._literal_centres, model.words[features], model.vectors, nouns)
            * both,
            "shared_topic": topics * both * (1 if model.has_topics else np.nan),
            "association": np.log((seen + _PRIOR_COUNT) / (expected + _PRIOR_COUNT)) * both,
            "physical_predicate": model.physical_share[features] * has_feature,
            "vividness": model.vividness[features] * has_feature,
            "physical_with_abstract": model.physical_share[features] * (1 - model.physicality[nouns]) * both,
        }

    def signals(self, pairs: Pairs) -> tuple[dict[str, Array], Array]:
        """By name, with NaN for what is unknown; and the chance that each predicate has an image."""
        signals, is_known = self._model_signals(pairs), pairs.features >= 0
        if not self._phrases:
            return signals, is_known * expit(_VIVID_STEEPNESS * (self._model.vividness[pairs.features] - _VIVID_EDGE))
        logits, is_word = self._phrases.logits(pairs.noun_words, pairs.relations, pairs.predicate_words)
        has_image = np.where(is_known, ~self._is_plain[pairs.features], is_word)
        return signals | {"metaphorical": logits[:, METAPHORICAL], "vivid": logits[:, VIVID]}, has_image

    def scores(self, pairs: Pairs) -> Array:
        (signals, has_image), logits = self.signals(pairs), {}
        for kind, fitted in self.weights.items():
            terms = (
                weight * np.nan_to_num(signals[name] - fitted["means"][name])
                for name, weight in fitted["weights"].items()
            )
            logits[kind] = fitted["bias"] + sum(terms)
        chances = expit(np.where(pairs.relations <= IOBJ, logits["verbs"], logits["modifiers"]))
        return (chances * has_image).round(SCORE_DIGITS)
