"""Decides which noun-predicate pairs are findings, and names their source and target."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..graph.matrices import best_in_rows
from ..kernels.cooccurrence import row_products
from ..kernels.jit import Array
from ..kernels.relation_codes import AMOD, COP, IOBJ, NMOD
from ..support.errors import FastmetaError
from ..support.stages import tracked
from .associations import LEVEL, TOP, Transfer, make_associator
from .domains import Domain
from .model import Model
from .scoring import NAMED_TARGET, Scorer

_SOURCES_EACH, _STAND_INS_SHOWN = 5, 3
_LEAST_OWNERSHIP = 0.06


class Verdicts(NamedTuple):
    """The pairs that are findings, as indices into those judged, with each one's score and source domain."""

    rows: Array
    scores: Array
    sources: Array


class Judge:
    """The default method. `sources` restricts findings to those domains; `domains` only lend them their names."""

    def __init__(self, model: Model, sources: list[Domain], domains: list[Domain], min_score: float) -> None:
        self.model, self.scorer, self._min_score, self._is_open = model, Scorer(model), min_score, not sources
        shares = model.source_shares
        notable = shares.data > 0.004
        rows, nouns = model.entry_features[notable], shares.indices[notable]
        # A noun stands for its cluster, so "fire" gains from "flame" and "blaze".
        together = self._cluster_sums(rows, nouns, shares.data[notable])
        merits = np.sqrt(shares.data[notable] * together) * model.noun_totals[nouns] ** 0.15
        self._literal = best_in_rows(rows, merits, nouns, len(model.predicates), _SOURCES_EACH)
        self.names = np.array([*(noun.upper() for noun in model.nouns), *(domain.name for domain in sources or domains)], object)
        self._owners, strongest = np.full(len(model.predicates), -1), np.zeros(len(model.predicates))
        self._members = np.zeros((len(sources or domains) + 1, len(model.nouns)), bool)
        for number, domain in enumerate(sources or domains):
            owned = self._ownership(domain, self._members[number], bool(sources))
            self._owners[owned > strongest], strongest = number, np.maximum(owned, strongest)

    def _cluster_sums(self, rows: Array, nouns: Array, values: Array) -> Array:
        groups = np.unique(rows.astype(np.int64) << 32 | self.model.clusters(LEVEL)[nouns], return_inverse=True)[1]
        return np.bincount(groups, values)[groups]

    @cached_property
    def _transfer(self) -> Transfer:
        return Transfer(self.model)

    def _ownership(self, domain: Domain, members: Array, is_required: bool) -> Array:
        """A domain owns its nouns' predicates, and the verbs and adjectives that it lists."""
        model, listed = self.model, set(domain.words if len(domain.words) > 1 else ())
        owned = np.array([predicate.partition(" ")[0] in listed for predicate in model.predicates]) * 10.0
        nouns = [noun for noun in map(model.find_noun, domain.words) if noun >= 0]
        if is_required and not nouns and not owned.any():
            model.require_noun(domain.words[0])
        for noun in nouns:
            by_noun = self._transfer.ownership(noun)
            owned = np.maximum(owned, by_noun * (by_noun >= _LEAST_OWNERSHIP))
            members |= model.vectors @ model.vectors[noun] > 0.7
        return owned

    def _own_sources(self, nouns: Array, relations: Array, features: Array) -> Array:
        """The noun that best shows each predicate's literal use and is clearly more concrete than this one, or -1."""
        model, heads = self.model, self.scorer.head_nouns[features]
        candidates = np.where((relations >= NMOD)[:, None], heads[:, None], self._literal[features])
        own = np.where(nouns == NAMED_TARGET, -1.5, model.concreteness[nouns])
        fits = (candidates >= 0) & (model.concreteness[candidates] > np.maximum(own + 0.8, 0)[:, None])
        likeness = row_products(model.vectors, candidates.ravel(), model.vectors, nouns.repeat(_SOURCES_EACH))
        fits &= (likeness.reshape(fits.shape) < 0.45) | (nouns == NAMED_TARGET)[:, None]
        return np.where(fits.any(1), candidates[np.arange(len(fits)), fits.argmax(1)], -1)

    def judge(self, nouns: Array, relations: Array, features: Array) -> Verdicts:
        owners = self._owners[features]
        owners[self._members[owners, nouns] & (nouns >= 0)] = -1
        rows = np.flatnonzero(self.could_be_figurative(nouns, relations, features) | (owners >= 0) if self._is_open else owners >= 0)
        scores = self.scorer.scores(nouns[rows], relations[rows], features[rows]).round(3)
        rows, scores = rows[scores >= self._min_score], scores[scores >= self._min_score]
        own = self._own_sources(nouns[rows], relations[rows], features[rows])
        sources = np.where(owners[rows] >= 0, len(self.model.nouns) + owners[rows], own)
        return Verdicts(rows[sources >= 0], scores[sources >= 0], sources[sources >= 0])

    def could_be_figurative(self, nouns: Array, relations: Array, features: Array) -> Array:
        return (self.model.concreteness[nouns] < 0) | (nouns == NAMED_TARGET)

    def evidence(self, feature: int) -> list[str]:
        """Nouns of which the predicate is literally true."""
        head = self.scorer.head_nouns[feature]
        return [self.model.nouns[noun] for noun in self._literal[feature][: 3 if head < 0 else 2] if noun >= 0]

    def stand_ins(self, nouns: Array, features: Array) -> list[list[str]]:
        """Plainer predicates that are like each one, and are used of its noun."""
        model, options = self.model, self.model.stand_ins[features]
        flat, repeated = options.ravel().clip(0), nouns.clip(0).repeat(options.shape[1])
        counts = np.where(nouns[:, None] >= 0, self.scorer.counts(flat, repeated).reshape(options.shape), 1)
        merits = np.log1p(counts) * (1 - model.physical_share[options]) ** 2 / np.sqrt(2 + np.arange(options.shape[1]))
        merits *= options >= 0
        order = np.argsort(-merits, 1, kind="stable")[:, :_STAND_INS_SHOWN]
        best = np.where(np.take_along_axis(merits, order, 1) > 0, np.take_along_axis(options, order, 1), -1)
        return [[model.predicates[feature] for feature in row if feature >= 0] for row in best.tolist()]


class PaperJudge:
    """A source's salient feature with a noun of one of its target clusters. The score is that cluster's probability."""

    def __init__(self, model: Model, method: str, sources: list[Domain], min_score: float) -> None:
        associator, self.model, self._min_score = make_associator(model, method), model, min_score
        named = [(domain.name, noun) for domain in sources for noun in map(model.find_noun, domain.words) if noun >= 0]
        for domain in sources:
            if domain.name not in dict(named):
                model.require_noun(domain.words[0])
        named = named or [(noun.upper(), at) for at, noun in enumerate(model.nouns[: model.graph_size])]
        self.names, parts = np.array([name for name, _ in named], object), []
        for number, (_, source) in enumerate(tracked("Mapping sources", named, len(named), "nouns")):
            for target in associator.targets(source, TOP):
                keys = (associator.features(source, target).astype(np.int64)[:, None] << 32 | target.nouns).ravel()
                parts.append((keys, np.full(len(keys), target.score), np.full(len(keys), number)))
        if not parts:
            raise FastmetaError(f"--method {method} has no target domains for these sources")
        keys, scores, numbers = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((-scores, keys))
        self._keys, self._scores, self._sources = np.append(keys[order], 1 << 62), scores[order], numbers[order]

    def judge(self, nouns: Array, relations: Array, features: Array) -> Verdicts:
        keys = features.astype(np.int64) << 32 | nouns
        places = np.searchsorted(self._keys, keys)
        rows = np.flatnonzero(self._keys[places] == keys)
        rows = rows[self._scores[places[rows]] >= self._min_score]
        return Verdicts(rows, self._scores[places[rows]].round(3), self._sources[places[rows]])

    def evidence(self, feature: int) -> list[str]:
        return []

    def stand_ins(self, nouns: Array, features: Array) -> list[list[str]]:
        return [[] for _ in nouns]
