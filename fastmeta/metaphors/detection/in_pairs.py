"""The methods that judge a parser's pairs of noun and predicate, without their context."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ...corpus.blocks import Block
from ...kernels.jit import Array
from ...kernels.relation_codes import NMOD, RELATIONS
from ...relations.parsers import Parser
from ..baselines.expressions import PaperJudge
from ..found import Found, Verdicts
from ..model.literal_use import LiteralUse
from ..model.saved import Model
from ..naming.lexicon import CLASS_OF_RELATION, Sense, listed_senses
from ..naming.word_lists import Domain
from .network import MIN_SCORE
from .pair_scores import Pairs, PairScorer

_NO_SENSE = Sense("", "", "", "", "")


class TransferJudge:
    """A predicate's source is the user's list that has it, else the lexicon's, else its most typical literal noun."""

    def __init__(self, model: Model, domains: Sequence[Domain], min_score: float) -> None:
        self._model, self._scorer, self._min_score = model, PairScorer(model, None), min_score
        self._own = {word: Sense(name, "", word, "", "") for name, words in reversed(domains) for word in words}
        senses = reversed(listed_senses()) if model.language == "en" else ()
        self._listed = {(sense.word, sense.word_class): sense for sense in senses}
        self._literal_use, self._name = LiteralUse(model), cache(self._find_name)

    def _find_name(self, feature: int) -> tuple[Sense, bool, bool]:
        """With whether it is listed, and whether by the user."""
        word, relation = self._model.predicates[feature].partition(" ")[0], self._model.relations[feature]
        if sense := self._own.get(word) or self._listed.get((word, CLASS_OF_RELATION[relation])):
            return sense, True, word in self._own
        nouns = (
            [word] if relation >= NMOD else [self._model.nouns[noun] for noun in self._literal_use.nouns_of(feature)]
        )
        return _NO_SENSE._replace(source="".join(nouns[:1]).upper()), False, False

    def __call__(self, nouns: Array, features: Array) -> Verdicts:
        scores = self._scorer.scores(Pairs(nouns, self._model.relations[features], features))
        rows = np.flatnonzero(scores >= self._min_score)
        names = list(map(self._name, features[rows].tolist()))
        senses, is_listed, is_user_s = zip(*names, strict=True) if names else ((), (), ())
        return Verdicts(rows, scores[rows], list(senses), np.array(is_listed, bool), np.array(is_user_s, bool))


class PairFinder:
    def __init__(
        self,
        parse: Parser,
        model: Model,
        method: str,
        source: str | Sequence[str],
        domains: Sequence[Domain],
        min_score: float | None,
    ) -> None:
        self._parse, self.vocabulary = parse, parse.vocabulary
        self._judge: TransferJudge | PaperJudge
        if method == "transfer":
            self._judge = TransferJudge(model, domains, MIN_SCORE if min_score is None else min_score)
        else:
            self._judge = PaperJudge(model, method, source, domains, min_score or 0)
        # By the parser's lemmas, with a last row for those that come later: the model's noun and features, or -1.
        nouns, predicates = parse.lemmas.ids(model.nouns), parse.lemmas.ids(model.predicates)
        self._nouns = np.full(len(parse.lemmas) + 1, -1, np.int32)
        self._features = np.full((len(self._nouns), len(RELATIONS)), -1, np.int32)
        self._nouns[nouns], self._features[predicates, model.relations] = (
            np.arange(len(nouns)),
            np.arange(len(predicates)),
        )

    def __call__(self, block: Block) -> Found:
        pairs, last = self._parse(block), len(self._nouns) - 1
        features = self._features[np.minimum(pairs.predicates, last), pairs.relations]
        pairs, features = pairs.where(features >= 0), features[features >= 0]
        verdicts = self._judge(np.where(pairs.is_name, -1, self._nouns[np.minimum(pairs.nouns, last)]), features)
        pairs = pairs.where(verdicts.rows)
        nouns = self._parse.lemmas.words(pairs.nouns)
        sources, frames, _, _, literal = np.array(verdicts.senses, object).reshape(-1, len(Sense._fields)).T
        found = Found(
            nouns=nouns,
            relations=pairs.relations,
            predicates=self._parse.lemmas.words(pairs.predicates),
            scores=verdicts.scores,
            sources=sources.tolist(),
            frames=frames.tolist(),
            targets=list(map(str.upper, nouns)),
            is_listed=verdicts.is_listed,
            is_user_s=verdicts.is_user_s,
            literal=literal.tolist(),
            noun_spans=pairs.noun_spans,
            predicate_spans=pairs.predicate_spans,
            phrase_ends=pairs.predicate_spans[:, 1],
            sentence_spans=pairs.sentence_spans,
        )
        return found.where(sources != "")
