"""Finds a block's metaphors by one of the methods, keeps those that were asked for, and describes them."""

import warnings
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from ..corpus.blocks import Block
from ..corpus.chunks import Chunk
from ..kernels.relation_codes import RELATIONS
from ..kernels.text_places import character_counts
from ..relations.parsers import Parser
from ..support.errors import require_share
from ..support.recipes import Recipe
from ..support.rows import Columns
from .detection.in_context import ContextFinder
from .detection.in_pairs import PairFinder
from .found import Found, mapping_name
from .methods import choose_method
from .model.literal_use import LiteralUse
from .model.saved import Model
from .naming.focus import Focus
from .naming.lexicon import split_list
from .naming.word_lists import Domain

# The code of no relation, -1, gets the last.
RELATION_NAMES = np.array([*RELATIONS, ""], object)
_mapping_name, _split_list = lru_cache(1 << 17)(mapping_name), lru_cache(None)(split_list)


class Finder(Recipe):
    def __init__(
        self,
        parse: Parser,
        model: Model,
        source: str | Sequence[str],
        target: str | Sequence[str],
        topic: str | Sequence[str],
        domains: list[Domain],
        min_score: float | None,
        method: str | None,
    ) -> None:
        require_share("min_score", min_score or 0)
        self.model, self.method = model, choose_method(method, model)
        self._find: ContextFinder | PairFinder
        if self.method == "context":
            if parse.name != "fast":
                warnings.warn("the detector needs no parser; --method transfer would use it", stacklevel=2)
            self._find = ContextFinder(domains, min_score)
        else:
            self._find = PairFinder(parse, model, self.method, source, domains, min_score)
        # The paper's methods start from their sources, and so find no others.
        self._focus = Focus(model, domains, source if self.method in ("context", "transfer") else (), target, topic)
        self.vocabulary = self._find.vocabulary

    @cached_property
    def _literal_use(self) -> LiteralUse:
        return LiteralUse(self.model)

    def find(self, block: Block) -> Found:
        return self._focus(self._find(block))

    def describe(self, found: Found, chunk: Chunk) -> Columns:
        """What a row says of each finding. Its offsets count characters in the sentence."""
        starts, spans = found.sentence_spans[:, 0].copy(), np.hstack([found.noun_spans, found.predicate_spans])
        offsets = (character_counts(chunk.text, starts, column.copy()).tolist() for column in spans.T)
        evidence = map(self._literal_use.words_of, found.relations.tolist(), found.predicates)
        return {
            "mapping": list(map(_mapping_name, found.targets, found.sources)),
            "source": found.sources,
            "target": found.targets,
            "expression": chunk.texts(
                spans.min(1, initial=len(chunk.text)), np.maximum(spans.max(1, initial=0), found.phrase_ends)
            ),
            "score": found.scores.tolist(),
            "sentence": chunk.texts(starts, found.sentence_spans[:, 1]),
            "frame": found.frames,
            "topic": list(map(self._focus.topics.of, found.nouns)),
            "listed": found.is_listed.tolist(),
            "noun": found.nouns,
            "relation": RELATION_NAMES[found.relations].tolist(),
            "predicate": found.predicates,
            "evidence": list(map(list, evidence)),
            "literal": list(map(list, map(_split_list, found.literal))),
            **dict(zip(("noun_start", "noun_end", "predicate_start", "predicate_end"), offsets, strict=True)),
        }
