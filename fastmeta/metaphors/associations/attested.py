"""A source's targets by what the detector found in the open text.

    merit(noun) = Σ over the source's words √count(word, noun) × (the source's share of the noun's metaphors)

The root makes many different words count for more than one set phrase, and the share keeps out nouns that take
metaphors of every kind.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ...data import FOLDER
from ...support.folders import SavedFolder, unpack_words
from ..model.saved import Array, Model
from ..naming.lexicon import listed_senses, read_lists, senses_named, split_list
from .associator import Associator, Target, best_first

KIND, ENGLISH = "table of metaphors", FOLDER / "attested" / "en"
# When the source is one frame, the rest of its domain counts this much.
_REST_OF_THE_DOMAIN = 0.1
# Added to a noun's metaphors, so that a rare noun's share is not taken at face value.
_PRIOR_METAPHORS = 20


class Attested(NamedTuple):
    """counts: senses×nouns. A sense has a source, a frame and a word."""

    sources: Array
    frames: Array
    words: Array
    nouns: list[str]
    counts: Any


@cache
def load_attested() -> Attested:
    saved = SavedFolder(ENGLISH, KIND).read_compressed("counts")
    sources, frames, words, nouns = (unpack_words(saved[name]) for name in Attested._fields[:-1])
    counts = sparse.csr_array((saved["counts"], (saved["rows"], saved["columns"])), (len(words), len(nouns)), float)
    return Attested(np.array(sources), np.array(frames), np.array(words), nouns, counts)


class InOpenText(Associator):
    nouns_a_cluster = 6

    def __init__(self, model: Model, level: int | None) -> None:
        super().__init__(model, level)
        self._attested = attested = load_attested()
        empty = set(split_list(read_lists("targets")["empty"]))
        columns = np.array([-1 if noun in empty else model.noun_index.get(noun, -1) for noun in attested.nouns])
        kept = np.flatnonzero((columns >= 0) & (columns < model.graph_size))
        moved = sparse.csr_array((np.ones(len(kept)), (kept, columns[kept])), (len(columns), model.graph_size))
        self._uses = (attested.counts @ moved).sqrt()

    def _weights(self, source: int) -> Array:
        """How far each sense is the source's. A noun that the lexicon lacks stands for the listed one most like it."""
        model, attested = self.model, self._attested
        senses = senses_named([model.nouns[source]])[1]
        if not senses:
            listed = [model.noun_index.get(sense.word, -1) for sense in listed_senses() if sense.word_class == "noun"]
            listed = [noun for noun in listed if noun >= 0]
            nearest = listed[(model.vectors[listed] @ model.vectors[source]).argmax()]
            senses = senses_named([model.nouns[nearest]])[1]
        weights = _REST_OF_THE_DOMAIN * np.isin(attested.sources, [sense.source for sense in senses])
        for domain, frame in {sense[:2] for sense in senses}:
            weights[(attested.sources == domain) & (attested.frames == frame)] = 1
        return weights

    def noun_scores(self, source: int) -> Array:
        own = self._weights(source) @ self._uses
        own[source : source + 1] = 0
        return own * own / (self._uses.sum(0) + _PRIOR_METAPHORS)

    def features(self, source: int, target: Target) -> list[str]:
        merits = self._weights(source) * self._uses[:, target.nouns].sum(1)
        return list(dict.fromkeys(self._attested.words[best_first(merits)].tolist()))
