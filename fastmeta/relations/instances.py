"""Relations as they occur in a block of text, whichever parser found them."""

from typing import NamedTuple

from ..kernels.jit import Array


class Instances(NamedTuple):
    """One entry for each occurrence. Nouns and predicates are lemma ids; the spans are pairs of byte offsets."""

    nouns: Array
    relations: Array
    predicates: Array
    is_name: Array
    noun_spans: Array
    predicate_spans: Array
    sentence_spans: Array

    def where(self, wanted: Array) -> "Instances":
        return Instances(*(column[wanted] for column in self))
