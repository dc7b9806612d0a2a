"""The one scorer of noun-predicate pairs. A metaphor is a physical predicate with a noun unlike its literal ones."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import orjson

from ..data import FOLDER
from ..graph.matrices import members_of, sigmoid, unit_rows
from ..kernels.cooccurrence import row_products, sparse_entries
from ..kernels.jit import Array
from ..kernels.relation_codes import AMOD, COP, IOBJ, NMOD, OBJ, SUBJ
from ..relations.table import relation_code
from ..support.errors import FastmetaError
from .concreteness import ridge
from .model import Model

WEIGHTS = FOLDER / "scorer.json"
PAIR_COLUMNS = ("noun", "relation", "predicate")
SIGNALS = (
    "noun_concreteness",
    "like_literal",
    "like_word_literal",
    "like_typical",
    "shared_topic",
    "association",
    "cluster_association",
    "physical_nouns",
    "physical_topic",
    "contrast",
    "topic_contrast",
    "word_frequency",
    "vividness",
    "person",
    "personification",
)
THRESHOLD = 0.5
# Stands for a noun that the model lacks but that the user names as a target, and so takes to be abstract.
NAMED_TARGET = -2
_NAMED_TARGET_SIGNALS = {"noun_concreteness": -0.9, "like_literal": 0.1, "like_word_literal": 0.1}
CLUSTER_LEVEL = 3
_SUREST, _PLAIN = 5.0, -0.8
_LEAST_ASSOCIATION = np.array([0.8, 0, 2.2, 0, -0.5, -0.3])


class _Centres:
    """The unit sum of each row's noun vectors, made when first asked for."""

    def __init__(self, weights: Any, vectors: Array) -> None:
        self._weights, self._vectors, self._lock = weights, vectors, threading.Lock()
        self._centres = np.empty((weights.shape[0], vectors.shape[1]), np.float32)
        self._made = np.zeros(weights.shape[0], bool)

    def likeness(self, rows: Array, nouns: Array) -> Array:
        with self._lock:
            new = np.unique(rows[~self._made[rows]])
            self._centres[new], self._made[new] = unit_rows(self._weights[new] @ self._vectors), True
        return row_products(self._centres, rows, self._vectors, nouns)


def entries_at(matrix: Any, rows: Array, columns: Array) -> Array:
    """Of a CSR matrix with sorted indices."""
    return sparse_entries(matrix.indptr, matrix.indices, matrix.data, rows, columns)


class Scorer:
    def __init__(self, model: Model) -> None:
        if not model.concreteness.any():
            raise FastmetaError("this model has no concreteness, as its text lacked the seed words; use --method paper")
        self.model, self._clusters = model, model.clusters(CLUSTER_LEVEL)
        self._literal, self._typical = (
            _Centres(weights, model.vectors) for weights in (model.literal_nouns, model.typical_nouns)
        )
        self._word_literal = _Centres(members_of(model.words) @ model.literal_nouns, model.vectors)
        self._word_totals = np.bincount(model.words, model.feature_totals)[model.words]
        self._total, members = model.noun_totals.sum(), members_of(self._clusters)
        self._cluster_counts = (members @ model.counts.T).T.tocsr().sorted_indices()
        self._cluster_totals = members @ model.noun_totals
        self._is_person = sigmoid(4 * model.personhood)
        self._said_of_people = model.mean_of_typical_nouns(self._is_person)
        topics = model.topic_vectors
        self.physical_topics = (topics @ ridge(topics[: len(model.nouns)], model.concreteness, 3))[model.topic_rows]
        heads = [
            predicate.partition(" ")[0] if relation >= NMOD else ""
            for predicate, relation in zip(model.predicates, model.relations, strict=True)
        ]
        self.head_nouns = np.array([model.noun_index.get(head, -1) for head in heads])
        self.physical_topics[self.head_nouns >= 0] = model.concreteness[self.head_nouns[self.head_nouns >= 0]]
        self._noun_of, self._feature_of = lru_cache(1 << 18)(model.find_noun), lru_cache(1 << 18)(self.find_feature)
        # A noun is an image only with its usual preposition: "a flood of", not "a flood in".
        by_head = np.bincount(self.head_nouns + 1, model.feature_totals * (model.relations == NMOD))[
            self.head_nouns + 1
        ]
        self._usualness = np.where(model.relations == NMOD, np.minimum(4 * model.feature_totals / (by_head + 1), 1), 1)

    def signals(self, nouns: Array, features: Array) -> Array:
        """A column for each of SIGNALS; NaN where the model lacks the noun or the feature, both given as -1."""
        model, named = self.model, nouns == NAMED_TARGET
        has_noun, has_feature = np.where(nouns >= 0, 1, np.nan), np.where(features >= 0, 1, np.nan)
        both, nouns, features = has_noun * has_feature, nouns.clip(0), features.clip(0)
        rate, clusters = model.feature_totals[features] / self._total, self._clusters[nouns]
        abstractness = np.where(named, 0.95, (1 - model.physicality[nouns]) * has_noun)
        topical = has_feature * (1 if model.has_topics else np.nan)
        physical = model.physical_share[features] * has_feature
        physical_topic = self.physical_topics[features] * topical
        signals = np.stack(
            [
                np.tanh(model.concreteness[nouns]) * has_noun,
                self._literal.likeness(features, nouns) * both,
                self._word_literal.likeness(model.words[features], nouns) * both,
                self._typical.likeness(features, nouns) * both,
                row_products(model.topic_vectors, model.topic_rows[features], model.topic_vectors, nouns)
                * has_noun
                * topical,
                np.log((entries_at(model.counts, features, nouns) + 0.5) / (model.noun_totals[nouns] * rate + 0.5))
                * both,
                np.log(
                    (entries_at(self._cluster_counts, features, clusters) + 1)
                    / (self._cluster_totals[clusters] * rate + 1)
                )
                * both,
                physical,
                physical_topic,
                abstractness * physical,
                abstractness * sigmoid(2 * physical_topic),
                np.log(self._word_totals[features] / self._total) * has_feature,
                model.vividness[features] * has_feature,
                self._is_person[nouns] * has_noun,
                self._said_of_people[features] * (1 - self._is_person[nouns]) * both,
            ],
            1,
        )
        for name, value in _NAMED_TARGET_SIGNALS.items():
            signals[named, SIGNALS.index(name)] = value
        return signals

    @cached_property
    def weights(self) -> dict[str, dict[str, Any]]:
        return orjson.loads(WEIGHTS.read_bytes())

    def scores(self, nouns: Array, relations: Array, features: Array, vouched: Array | bool = False) -> Array:
        """`vouched` marks predicates of a source that the user has named, which need not be vivid."""
        signals, logits = self.signals(nouns, features), np.zeros(len(nouns))
        for kind, rows in (("verbs", relations <= IOBJ), ("modifiers", relations > IOBJ)):
            fitted = self.weights[kind]
            means, weights = (np.array([fitted[part][name] for name in SIGNALS]) for part in ("means", "weights"))
            logits[rows] = (np.nan_to_num(signals[rows] - means) * weights).sum(1) + fitted["bias"]
            # With less to go on, what is known counts for more, and a rare word is more often figurative.
            partial = rows & ((nouns == -1) | (features < 0))
            logits[partial] = fitted["partial"][0] * logits[partial] + fitted["partial"][1]
        # The labelled pairs hold no plain verbs, such as "explain", and so cannot teach that those are literal.
        plainness = np.where(
            (features >= 0) & (relations <= IOBJ) & ~np.asarray(vouched), _PLAIN - self.model.vividness[features], 0
        )
        logits -= 6 * plainness.clip(0)
        clarity = np.maximum(
            np.where(vouched, 1, self._vivid(features)) * self._clarity(nouns, relations, signals), 0.05
        )
        return sigmoid(np.where(logits > 0, _SUREST * np.tanh(logits / _SUREST) * clarity, logits))

    def _vivid(self, features: Array) -> Array:
        return np.where(
            features >= 0, sigmoid(7 * (self.model.vividness[features] - 0.05)) * self._usualness[features], 0.3
        )

    def can_reach(self, score: float, features: Array) -> Array:
        return sigmoid(_SUREST * np.maximum(self._vivid(features), 0.05)) >= score - 0.001

    def _clarity(self, nouns: Array, relations: Array, signals: Array) -> Array:
        """What lets a score rise above even odds, besides a vivid predicate: an abstract noun that is no actor, and a
        pairing that has been seen before, and so is no parsing error. Labelled pairs cannot teach this.
        """
        model, is_known = self.model, nouns >= 0
        own, shared = (
            np.nan_to_num(signals[:, SIGNALS.index(name)], nan=0.5) for name in ("association", "cluster_association")
        )
        attested = sigmoid(3 * (np.maximum(own, shared - 0.5) - _LEAST_ASSOCIATION[relations]))
        attested = np.maximum(attested, np.where(nouns == NAMED_TARGET, 0.7, 0.3) * (relations != IOBJ))
        abstract = np.where(
            is_known, sigmoid(-4 * (model.concreteness[nouns] + 0.3)) * sigmoid(-6 * (model.agency[nouns] - 0.3)), 1
        )
        return attested * abstract

    def find_feature(self, relation: int, predicate: str) -> int:
        """The feature, else the same word in its nearest relation (a participle as its verb), else -1."""
        index = self.model.feature_index
        if (relation, predicate) in index:
            return index[relation, predicate]
        verbs = (SUBJ, OBJ) if relation == AMOD and predicate.endswith("ing") else (OBJ, SUBJ, IOBJ)
        forms = self.model.base_forms(predicate)
        keys = [(relation, form) for form in forms] + [
            (each, form) for form in forms for each in verbs if relation <= AMOD
        ]
        if relation in (NMOD, COP):
            head = forms[0].partition(" ")[0]
            keys += [(COP, form) for form in self.model.base_forms(head)]
        return next((index[key] for key in keys if key in index), -1)

    def encode(self, pairs: Mapping[str, Sequence[str]], place: Callable[[int], str]) -> tuple[Array, Array, Array]:
        """The nouns, relations and features of the PAIR_COLUMNS. `place` names a row in an error."""
        nouns, names, predicates = (pairs[column] for column in PAIR_COLUMNS)
        if blanks := [list(map(bool, each)).index(False) for each in (nouns, names, predicates) if not all(each)]:
            raise FastmetaError(f"{place(min(blanks))}: needs a noun, a relation and a predicate")
        codes = {name: relation_code(name, place(names.index(name))) for name in dict.fromkeys(names)}
        relations = list(map(codes.__getitem__, names))
        columns = map(self._noun_of, nouns), relations, map(self._feature_of, relations, predicates)
        return tuple(np.fromiter(column, np.int64, len(nouns)) for column in columns)  # type: ignore[return-value]

    def encode_rows(self, rows: Sequence[tuple[str, Mapping[str, str]]]) -> tuple[Array, Array, Array]:
        """Like `encode`, for rows that come with their places."""
        pairs = {column: [row.get(column, "") for _, row in rows] for column in PAIR_COLUMNS}
        return self.encode(pairs, lambda at: rows[at][0])
