"""The paper's last step: a source's salient feature with a noun of one of its target clusters is an expression."""

from collections.abc import Sequence

import numpy as np

from ...kernels.jit import Array
from ...support.errors import FastmetaError
from ...support.stages import tracked
from ..associations.associator import TOP
from ..found import Verdicts
from ..model.saved import Model
from ..naming.lexicon import Sense
from ..naming.word_lists import Domain, split_names
from .paper import GRAPHS


def _source_nouns(model: Model, source: str | Sequence[str], domains: Sequence[Domain]) -> list[tuple[str, int]]:
    """Each noun with the name that its findings get. By default, every noun of the graph."""
    lists = [Domain(name.upper(), dict(domains).get(name.upper(), [name])) for name in split_names(source)] or domains
    named = [(name, noun) for name, words in lists for noun in map(model.find_noun, words) if noun >= 0]
    for name, words in lists:
        if name not in dict(named):
            model.require_noun(words[0])
    return named or [(noun.upper(), at) for at, noun in enumerate(model.nouns[: model.graph_size])]


class PaperJudge:
    """The score is the probability of the target's cluster. A pair that several sources cover goes to the likeliest."""

    def __init__(
        self, model: Model, method: str, source: str | Sequence[str], domains: Sequence[Domain], min_score: float
    ) -> None:
        associator, named, parts = GRAPHS[method](model, None), _source_nouns(model, source, domains), []
        self._senses, self._min_score = [Sense(name, "", "", "", "") for name, _ in named], min_score
        self._is_user_s = np.isin([name for name, _ in named], list(dict(domains)))
        for number, (_, noun) in enumerate(tracked("Mapping sources", named, len(named), "nouns")):
            for target in associator.targets(noun, TOP):
                keys = (
                    associator.salient_features(noun, target).astype(np.int64)[:, None] << 32 | target.nouns
                ).ravel()
                parts.append((keys, np.full(len(keys), target.score), np.full(len(keys), number)))
        if not parts:
            raise FastmetaError(f"--method {method} has no target domains for these sources")
        keys, scores, numbers = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((-scores, keys))
        self._keys, self._scores, self._sources = np.append(keys[order], 1 << 62), scores[order], numbers[order]

    def __call__(self, nouns: Array, features: Array) -> Verdicts:
        keys = features.astype(np.int64) << 32 | nouns
        places = np.searchsorted(self._keys, keys)
        rows = np.flatnonzero(self._keys[places] == keys)
        rows = rows[self._scores[places[rows]] >= self._min_score]
        sources = self._sources[places[rows]]
        senses, is_user_s = list(map(self._senses.__getitem__, sources.tolist())), self._is_user_s[sources]
        return Verdicts(rows, self._scores[places[rows]].round(3), senses, is_user_s, is_user_s)
