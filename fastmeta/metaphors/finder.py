"""Picks the metaphors among a text's relations, and names their domains."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..corpus.blocks import Block
from ..corpus.chunks import Chunk
from ..corpus.folding import fold_word
from ..corpus.vocabulary import Vocabulary
from ..kernels.jit import Array
from ..kernels.relation_codes import RELATIONS
from ..kernels.text_places import character_counts
from ..relations.instances import Instances
from ..relations.parsers import Parser
from ..support.choices import METAPHOR_METHODS
from ..support.errors import FastmetaError, require_choice
from ..support.recipes import Recipe
from ..support.rows import Columns
from .associations import mapping_name
from .domains import Domain, chosen_domains
from .judging import Judge, PaperJudge
from .model import Model
from .scoring import NAMED_TARGET

MIN_SCORE = 0.8
# Where the user has named a source or a target, fewer pairs are literal to begin with.
FOCUSED_MIN_SCORE = 0.6
_SAME_DOMAIN = 0.65


class Found(NamedTuple):
    instances: Instances
    nouns: Array
    features: Array
    scores: Array
    sources: list[str]
    targets: list[str]


def _target_names(model: Model) -> list[str]:
    """Each noun's domain is named by the most frequent noun of its cluster, if the two are much alike."""
    clusters = model.clusters(2)
    leaders = np.zeros(clusters.max() + 1, np.int64)
    leaders[clusters[::-1]] = np.arange(len(clusters))[::-1]
    alike = np.einsum("ij,ij->i", model.vectors, model.vectors[leaders[clusters]]) > _SAME_DOMAIN
    return [model.nouns[noun].upper() for noun in np.where(alike, leaders[clusters], np.arange(len(clusters))).tolist()]


class _Lemmas:
    """What the model and the user's targets make of each of the parser's lemmas."""

    def __init__(self, lemmas: Vocabulary, model: Model, targets: list[Domain]) -> None:
        self.phrases = {
            form: domain.name
            for domain in reversed(targets)
            for word in domain.words
            for form in (word, *model.base_forms(word))
        }
        heads = {phrase.replace("-", " ").rpartition(" ")[2] for phrase in self.phrases} | set(self.phrases)
        nouns, predicates, wanted = (lemmas.ids(words) for words in (model.nouns, model.predicates, sorted(heads)))
        table = np.full((len(lemmas) + 1, len(RELATIONS) + 2), -1, np.int32)
        table[predicates, model.relations] = np.arange(len(predicates))
        table[nouns, -2], table[wanted, -1] = np.arange(len(nouns)), 1
        self._table = table

    def look_up(self, found: Instances) -> tuple[Array, Array, Array]:
        """Each instance's noun and feature, or -1, and whether the noun may be one of the targets."""
        last = len(self._table) - 1
        nouns, is_wanted = self._table[np.minimum(found.nouns, last), -2:].T
        nouns = np.where(found.is_name, -1, nouns)
        nouns[(nouns < 0) & (is_wanted > 0)] = NAMED_TARGET
        return nouns, self._table[np.minimum(found.predicates, last), found.relations], is_wanted > 0

    def target_of(self, lemma: str, before: str) -> str | None:
        """The target that a noun names, alone or with the words before it."""
        text = " ".join(f" {fold_word(before[-80:])}{lemma}".split())
        return self.phrases.get(lemma) or next(
            (name for phrase, name in self.phrases.items() if f" {text}".endswith(f" {phrase}")), None
        )


class Finder(Recipe):
    """`source` and `target` are nouns or names of `domains`."""

    def __init__(
        self,
        parse: Parser,
        model: Model,
        source: str | Sequence[str],
        target: str | Sequence[str],
        domains: list[Domain],
        min_score: float | None,
        method: str,
    ) -> None:
        require_choice("method", method, METAPHOR_METHODS)
        if min_score is not None and not 0 <= min_score <= 1:
            raise FastmetaError(f"min_score must be from 0 to 1, not {min_score}")
        self.parse, self.model = parse, model
        sources, self.targets = chosen_domains(source, domains), chosen_domains(target, domains)
        for domain in self.targets:
            if domain not in domains and (close := model.misspelled(domain.words[0])):
                warnings.warn(
                    f"the target {domain.words[0]!r} is no noun of the model; did you mean {close!r}?", stacklevel=2
                )
        self.judge: Judge | PaperJudge
        if method == "transfer":
            default = FOCUSED_MIN_SCORE if sources or self.targets or domains else MIN_SCORE
            lenders = [domain for domain in domains if domain not in self.targets]
            self.judge = Judge(model, sources, lenders, default if min_score is None else min_score)
        else:
            self.judge = PaperJudge(model, method, sources or domains, min_score or 0)
        self.needs_a_domain = method == "transfer" and bool(domains) and not (sources or self.targets)
        self._lemmas = _Lemmas(parse.lemmas, model, self.targets or domains)
        self._target_names = np.array([*_target_names(model), "", ""], object)
        self._evidence: dict[int, list[str]] = {}

    def find(self, block: Block) -> Found:
        instances = self.parse(block)
        nouns, features, is_wanted = self._lemmas.look_up(instances)
        known = np.flatnonzero((nouns != -1) & (features >= 0) & (is_wanted if self.targets else True))
        verdicts = self.judge.judge(nouns[known], instances.relations[known], features[known])
        rows = known[verdicts.rows]
        targets, sources = self._target_names[nouns[rows]], self.judge.names[verdicts.sources]
        wanted, is_named = np.flatnonzero(is_wanted[rows]), np.zeros(len(rows), bool)
        befores = block.chunk.texts(instances.sentence_spans[rows[wanted], 0], instances.noun_spans[rows[wanted], 0])
        for at, lemma, before in zip(
            wanted, self.parse.lemmas.words(instances.nouns[rows[wanted]]), befores, strict=True
        ):
            if name := self._lemmas.target_of(lemma, before):
                targets[at], is_named[at] = name, True
        kept = is_named if self.targets else (targets != "")
        if self.needs_a_domain:
            kept &= is_named | (verdicts.sources > len(self.model.nouns))
        kept &= sources != targets
        rows = rows[kept]
        return Found(
            instances.where(rows),
            nouns[rows],
            features[rows],
            verdicts.scores[kept],
            sources[kept].tolist(),
            targets[kept].tolist(),
        )

    def describe(self, found: Found, chunk: Chunk) -> Columns:
        """What a row says of each finding. Its offsets count characters in the sentence."""
        instances, features = found.instances, found.features.tolist()
        starts = instances.sentence_spans[:, 0].copy()
        spans = np.hstack([instances.noun_spans, instances.predicate_spans])
        offsets = (character_counts(chunk.text, starts, column.copy()).tolist() for column in spans.T)
        for feature in set(features).difference(self._evidence):
            self._evidence[feature] = self.judge.evidence(feature)
        return {
            "mapping": list(map(mapping_name, found.targets, found.sources)),
            "source": found.sources,
            "target": found.targets,
            "expression": chunk.texts(spans.min(1, initial=len(chunk.text)), spans.max(1, initial=0)),
            "score": found.scores.tolist(),
            "sentence": chunk.texts(starts, instances.sentence_spans[:, 1]),
            "noun": self.parse.lemmas.words(instances.nouns),
            "relation": np.array(RELATIONS, object)[instances.relations].tolist(),
            "predicate": self.parse.lemmas.words(instances.predicates),
            "evidence": [self._evidence[feature].copy() for feature in features],
            "literal": self.judge.stand_ins(found.nouns, found.features),
            **dict(zip(("noun_start", "noun_end", "predicate_start", "predicate_end"), offsets, strict=True)),
        }
