"""A source noun's target domains, by any of the methods."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..graph.matrices import sigmoid
from ..kernels.relation_codes import NMOD
from ..support.choices import METAPHOR_METHODS
from ..support.errors import FastmetaError, require_at_least, require_choice
from ..support.outputs import StrPath
from ..support.rows import listed
from .model import SIMILARITY_STEP, Array, Model, load_model

COLUMNS = ("source", "rank", "mapping", "score", "targets")
LEVEL, TOP = 3, 5
# How much a borrowed predicate says, by relation.
_RELATION_WEIGHTS = np.array([1, 1, 0.4, 0.4, 0.5, 0.3], np.float32)
_COMMON_NOUNS = 8000


class Target(NamedTuple):
    nouns: Array
    score: float


def mapping_name(target: str, source: str) -> str:
    return f"{target.upper()} is {source.upper()}"


class Associator(ABC):
    """What the methods share: the graph's nouns in groups, and a source's score for each group."""

    def __init__(self, model: Model, level: int = LEVEL) -> None:
        if not 1 <= level <= max(len(model.owners), LEVEL):
            raise FastmetaError(f"level must be from 1 to {len(model.owners)}, not {level}")
        self.model, self.level = model, min(level, len(model.owners))
        self.groups, self.links = model.owners[self.level - 1], model.links

    def walk(self, source: int) -> Array:
        """The paper's equation 5: the chance of reaching each group from the source."""
        chances = self.links[0][[self.model.nearest_in_graph[source]]].toarray()[0]
        for links in self.links[1 : self.level]:
            chances = chances @ links
        return chances

    @abstractmethod
    def noun_scores(self, source: int) -> Array:
        """How good a target each noun of the graph is."""

    @abstractmethod
    def targets(self, source: int, top: int) -> list[Target]:
        """The best groups, best first."""

    @abstractmethod
    def features(self, source: int, target: Target) -> Array:
        """The predicates that carry the mapping, best first."""


class Transfer(Associator):
    """A target borrows the predicates that belong to the source's domain, yet is of another kind and topic."""

    @cached_property
    def _borrowings(self) -> tuple[Any, Array, Array]:
        """Features×graph nouns: uses that are far from the predicate's topic and from its literal nouns."""
        model, steps = self.model, np.arange(16, dtype=np.float32) * SIMILARITY_STEP
        strength = model.association**0.6
        distance = sigmoid((0.28 - steps) * 10)[model.topic_fit] * sigmoid((0.55 - steps) * 8)[model.literal_fit]
        borrowed = model.with_values(strength * distance)
        noun_weights = (np.bincount(model.counts.indices, strength, len(model.nouns)) + 30) ** -0.42
        feature_weights = _RELATION_WEIGHTS[model.relations] * (borrowed.sum(1) + 3) ** -0.35
        feature_weights *= model.feature_totals / (model.feature_totals + model.feature_totals.sum() / 4e5)
        feature_weights *= 0.2 + sigmoid(4 * model.vividness)
        return borrowed, feature_weights.astype(np.float32), noun_weights.astype(np.float32)

    @cached_property
    def _own_use(self) -> Any:
        return self.model.with_values(np.minimum(self.model.association, 10) / 10)

    @cached_property
    def _headed(self) -> dict[str, list[int]]:
        features: dict[str, list[int]] = {}
        for feature in np.flatnonzero(self.model.relations >= NMOD).tolist():
            features.setdefault(self.model.predicates[feature].partition(" ")[0], []).append(feature)
        return features

    def ownership(self, source: int) -> Array:
        """How far each feature belongs to the source and the nouns most like it."""
        model = self.model
        likeness = model.vectors @ model.vectors[source]
        likeness[_COMMON_NOUNS:], likeness[source] = 0, 1
        neighbours = np.maximum(likeness - 0.55, 0) ** 2
        neighbours /= neighbours.sum()
        neighbours[source] += 1
        share = model.source_shares @ (sigmoid((likeness - 0.6) * 20) * (likeness > 0.5))
        owned = share**0.7 * np.sqrt(self._own_use @ neighbours)
        if model.has_topics:
            topical = (model.topic_vectors @ model.topic_vectors[source])[model.topic_rows]
            owned = owned * sigmoid((topical - 0.15) * 8) + 0.2 * np.maximum(topical - 0.5, 0) * (
                model.relations < NMOD
            )
        if headed := self._headed.get(model.nouns[source]):
            owned[headed] += 0.6 * model.feature_totals[headed] / model.feature_totals[headed].max()
        return owned

    def noun_scores(self, source: int) -> Array:
        model, (borrowed, feature_weights, noun_weights) = self.model, self._borrowings
        graph = slice(model.graph_size)
        scores = ((self.ownership(source) * feature_weights) @ borrowed * noun_weights)[graph]
        scores *= sigmoid((0.65 - model.grammar_vectors[graph] @ model.grammar_vectors[source]) * 15)
        if model.has_topics:
            scores *= sigmoid((0.33 - model.topic_vectors[graph] @ model.topic_vectors[source]) * 15)
        else:
            # Without topics the predicates say less, so the graph has more of a say.
            is_own = self.groups == self.groups[model.nearest_in_graph[source]]
            scores *= np.sqrt(self.walk(source)[self.groups] + 0.002) * ~is_own
        is_less_concrete = sigmoid(3 * (min(model.concreteness[source] - 0.2, -0.5) - model.concreteness[graph]))
        scores[source : source + 1] = 0
        return scores * (0.05 + is_less_concrete * sigmoid(4 * (0.2 - model.agency[graph])))

    def targets(self, source: int, top: int) -> list[Target]:
        scores = self.noun_scores(source)
        merits = np.sqrt(np.bincount(self.groups, scores**2) / np.sqrt(np.bincount(self.groups) + 1))
        found: list[Target] = []
        for group in np.argsort(-merits, kind="stable")[: np.count_nonzero(merits)]:
            nouns = np.flatnonzero(self.groups == group)
            nouns = nouns[np.argsort(-scores[nouns], kind="stable")]
            found.append(Target(nouns[scores[nouns] >= scores[nouns[0]] / 4], float(merits[group])))
            if len(found) == top:
                break
        return found

    def features(self, source: int, target: Target) -> Array:
        borrowed, feature_weights, noun_weights = self._borrowings
        chosen = np.zeros(len(noun_weights), np.float32)
        chosen[target.nouns] = noun_weights[target.nouns]
        merits = self.ownership(source) * feature_weights * (borrowed @ chosen)
        return np.argsort(-merits, kind="stable")[: min(50, np.count_nonzero(merits))]


def make_associator(model: Model, method: str, level: int = LEVEL) -> Associator:
    require_choice("method", method, METAPHOR_METHODS)
    if method == "transfer":
        return Transfer(model, level)
    from .paper import GRAPHS

    return GRAPHS[method](model, level)


def find_associations(
    nouns: str | Iterable[str],
    *,
    model: Model | StrPath | None = None,
    method: str = "transfer",
    level: int = LEVEL,
    top: int = TOP,
    features: int = 0,
) -> list[dict[str, Any]]:
    """The `top` target domains of each source noun, with so many of the `features` that carry each mapping.

    method: "transfer", "paper", or the paper's baselines "agg" and "wordnet". level: of the graph; higher is coarser.
    """
    require_at_least("top", top, 1)
    model = load_model(model)
    associator, rows = make_associator(model, method, level), []
    for source in map(model.require_noun, listed(nouns)):
        for rank, target in enumerate(associator.targets(source, top), 1):
            names = [model.nouns[noun] for noun in target.nouns]
            values = (
                model.nouns[source],
                rank,
                mapping_name(names[0], model.nouns[source]),
                float(f"{target.score:.3g}"),
                names,
            )
            rows.append(dict(zip(COLUMNS, values, strict=True)))
            if features:
                rows[-1]["features"] = list(map(model.feature_name, associator.features(source, target)[:features]))
    return rows
