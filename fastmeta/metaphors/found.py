"""A block's metaphors, whichever method found them."""

from itertools import compress
from typing import NamedTuple

from ..kernels.jit import Array
from .naming.lexicon import Sense

# In a mapping's name, for a metaphor that has only a pronoun or no word for its target.
NO_TARGET = "?"


class Found(NamedTuple):
    """An entry for each metaphor. The spans are pairs of byte offsets.

    nouns: the target's words in lower case, or "". relations: their codes, or -1 if there is no noun.
    is_listed: whether a list gave the source, and `is_user_s` whether that was one of the user's.
    literal: plain words for the predicate, between commas. phrase_ends: where it ends, with any particle.
    """

    nouns: list[str]
    relations: Array
    predicates: list[str]
    scores: Array
    sources: list[str]
    frames: list[str]
    targets: list[str]
    is_listed: Array
    is_user_s: Array
    literal: list[str]
    noun_spans: Array
    predicate_spans: Array
    phrase_ends: Array
    sentence_spans: Array

    def where(self, wanted: Array) -> "Found":
        """Those that a mask marks."""
        if wanted.all():
            return self
        marks = wanted.tolist()
        return Found._make(list(compress(each, marks)) if isinstance(each, list) else each[wanted] for each in self)


class Verdicts(NamedTuple):
    """The pairs that are findings, as indices into those that were judged. The rest is as in `Found`."""

    rows: Array
    scores: Array
    senses: list[Sense]
    is_listed: Array
    is_user_s: Array


def mapping_name(target: str, source: str) -> str:
    return f"{target.upper() or NO_TARGET} is {source.upper()}"
