"""Decides which noun-predicate pairs are findings, and names their source and target."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..graph.matrices import sigmoid
from ..kernels.cooccurrence import row_products
from ..kernels.jit import Array
from ..kernels.relation_codes import NMOD, OBJ
from ..support.errors import FastmetaError
from ..support.stages import tracked
from .associations import TOP, Transfer, make_associator
from .domains import Domain
from .model import SIMILARITY_STEP, Model
from .scoring import NAMED_TARGET, Scorer, entries_at

_SOURCES_EACH, _STAND_INS_SHOWN = 5, 3
_LEAST_OWNERSHIP = 0.08
# A verb whose literal objects share no domain, such as "push", makes its target just a thing.
GENERAL_SOURCE, _LEAST_DOMAIN_SHARE = "OBJECT", 0.18
_NOT_YET = -2


class Verdicts(NamedTuple):
    """The pairs that are findings, as indices into those judged, with each one's score and source domain."""

    rows: Array
    scores: Array
    sources: Array


class Judge:
    """The default method. `sources` restricts findings to those domains; `domains` only lend them their names."""

    def __init__(self, model: Model, sources: list[Domain], domains: list[Domain], min_score: float) -> None:
        self.model, self.scorer, self._min_score, self._is_open = model, Scorer(model), min_score, not sources
        self._literal = np.full((len(model.predicates), _SOURCES_EACH), _NOT_YET)
        self._is_general = np.zeros(len(model.predicates), bool)
        self.names = np.array(
            [*(noun.upper() for noun in model.nouns), GENERAL_SOURCE, *(domain.name for domain in sources or domains)],
            object,
        )
        self._owners, strongest = np.full(len(model.predicates), -1), np.zeros(len(model.predicates))
        self._members = np.zeros((len(sources or domains) + 1, len(model.nouns)), bool)
        for number, domain in enumerate(sources or domains):
            owned = self._ownership(domain, self._members[number], bool(sources))
            self._owners[owned > strongest], strongest = number, np.maximum(owned, strongest)

    def _literal_nouns(self, features: Array) -> Array:
        """For each feature, the concrete, familiar nouns at the heart of its literal use, best first; else -1."""
        model, shares = self.model, self.model.source_shares
        for feature in np.unique(features[self._literal[features, 0] == _NOT_YET]).tolist():
            entries = np.arange(*shares.indptr[feature : feature + 2])
            entries = entries[shares.data[entries] > 0.004]
            nouns, own = shares.indices[entries], shares.data[entries]
            with_kin = sigmoid((np.einsum("ik,jk->ij", model.vectors[nouns], model.vectors[nouns]) - 0.5) * 15) @ own
            merits = own**0.3 * with_kin * np.exp(2 * SIMILARITY_STEP * model.literal_fit[entries])
            merits *= model.noun_totals[nouns] ** 0.2 * sigmoid(2 * (model.concreteness[nouns] - 0.5))
            best = np.argsort(-merits, kind="stable")[:_SOURCES_EACH]
            self._is_general[feature] = (
                model.relations[feature] == OBJ and with_kin[best[:1]].sum() < _LEAST_DOMAIN_SHARE
            )
            self._literal[feature] = np.pad(nouns[best], (0, _SOURCES_EACH - len(best)), constant_values=-1)
        return self._literal[features]

    @cached_property
    def _transfer(self) -> Transfer:
        return Transfer(self.model)

    @cached_property
    def _least_ownership(self) -> Array:
        """Wars also end and continue. The plainer a predicate, the more it must be the source's alone."""
        vividness = self.model.vividness
        return _LEAST_OWNERSHIP + 0.3 * (0.3 - vividness).clip(0) + 0.8 * (-0.3 - vividness).clip(0)

    def _ownership(self, domain: Domain, members: Array, is_required: bool) -> Array:
        """A domain owns its nouns' predicates, and the verbs and adjectives that it lists."""
        model, listed = self.model, set(domain.words if len(domain.words) > 1 else ())
        owned = np.array([predicate.partition(" ")[0] in listed for predicate in model.predicates]) * 10.0
        nouns = [noun for noun in map(model.find_noun, domain.words) if noun >= 0]
        if is_required and not nouns and not owned.any():
            model.require_noun(domain.words[0])
        for noun in nouns:
            by_noun = self._transfer.ownership(noun)
            is_own = by_noun >= self._least_ownership
            # The verb "spark" seems plain, but belongs to fire as "a spark of" does.
            images = {
                model.predicates[at].partition(" ")[0] for at in np.flatnonzero(is_own & (model.relations == NMOD))
            }
            is_own |= (by_noun >= _LEAST_OWNERSHIP) & [predicate in images for predicate in model.predicates]
            owned = np.maximum(owned, by_noun * is_own)
            members |= model.vectors @ model.vectors[noun] > 0.7
        return owned

    def _own_sources(self, nouns: Array, relations: Array, features: Array) -> Array:
        """The noun that best shows each predicate's literal use and is clearly more concrete than this one, or -1."""
        model, heads = self.model, self.scorer.head_nouns[features]
        candidates = np.where((relations >= NMOD)[:, None], heads[:, None], self._literal_nouns(features))
        own = np.where(nouns == NAMED_TARGET, -1.5, model.concreteness[nouns])
        fits = (candidates >= 0) & (model.concreteness[candidates] > np.maximum(own + 0.8, 0)[:, None])
        likeness = row_products(model.vectors, candidates.ravel(), model.vectors, nouns.repeat(_SOURCES_EACH))
        fits &= (likeness.reshape(fits.shape) < 0.45) | (nouns == NAMED_TARGET)[:, None]
        best = np.where(self._is_general[features], len(model.nouns), candidates[np.arange(len(fits)), fits.argmax(1)])
        return np.where(fits.any(1), best, -1)

    def judge(self, nouns: Array, relations: Array, features: Array) -> Verdicts:
        owners = self._owners[features]
        owners[self._members[owners, nouns] & (nouns >= 0)] = -1
        is_abstract = (self.model.concreteness[nouns] < 0.5) | (nouns == NAMED_TARGET)
        rows = np.flatnonzero((owners >= 0) | (is_abstract & self._is_open))
        rows = rows[self.scorer.can_reach(self._min_score, features[rows]) | (owners[rows] >= 0)]
        scores = self.scorer.scores(nouns[rows], relations[rows], features[rows], owners[rows] >= 0).round(3)
        rows, scores = rows[scores >= self._min_score], scores[scores >= self._min_score]
        own = self._own_sources(nouns[rows], relations[rows], features[rows])
        sources = np.where(owners[rows] >= 0, len(self.model.nouns) + 1 + owners[rows], own)
        return Verdicts(rows[sources >= 0], scores[sources >= 0], sources[sources >= 0])

    def evidence(self, feature: int) -> list[str]:
        """Nouns of which the predicate is literally true."""
        return [self.model.nouns[noun] for noun in self._literal_nouns(np.array([feature]))[0, :3] if noun >= 0]

    def stand_ins(self, nouns: Array, features: Array) -> list[list[str]]:
        """Plainer predicates that are like each one, and are used of its noun."""
        model, options = self.model, self.model.stand_ins[features]
        flat, repeated = options.ravel().clip(0), nouns.clip(0).repeat(options.shape[1])
        counts = np.where(nouns[:, None] >= 0, entries_at(model.counts, flat, repeated).reshape(options.shape), 1)
        merits = np.log1p(counts) * (1 - model.physical_share[options]) / np.sqrt(2 + np.arange(options.shape[1]))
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
