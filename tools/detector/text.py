"""Tagged sentences as arrays, and batches of them."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray as Array

from fastmeta.kernels.detector import FIRST_TARGET_TAG, LAST_TARGET_TAG

# The tagger's shapes, without their last bit.
SHAPES = 48
TARGET_TAGS = range(FIRST_TARGET_TAG, LAST_TARGET_TAG + 1)
UNLABELLED = -1


def ranges(starts: Array, lengths: Array) -> Array:
    """range(start, start + length) for each pair, end to end."""
    return np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())


@dataclass
class Sentences:
    """A token is the number of its spelling times TAGS, plus its tag."""

    tokens: Array
    lengths: Array

    @cached_property
    def starts(self) -> Array:
        return self.lengths.cumsum() - self.lengths

    @property
    def numbers(self) -> Array:
        """The sentence of each token."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    def places(self, chosen: Array) -> Array:
        """Where the tokens of these sentences are."""
        return ranges(self.starts[chosen], self.lengths[chosen])

    def only(self, chosen: Array) -> Self:
        places = self.places(chosen)
        return type(self)(
            *(getattr(self, each.name)[chosen if each.name == "lengths" else places] for each in fields(self))
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass
class Lessons(Sentences):
    """What the teacher learns from. Each array has a value for each token, or UNLABELLED.

    metaphorical: 1 or 0, by MIPVU. vivid: 1 for a metaphor with an image, else 0. sources: the number of its domain.
    targets: its target's place in the window, which is MIDDLE if it has none.
    """

    metaphorical: Array
    vivid: Array
    sources: Array
    targets: Array

    @classmethod
    def unlabelled(cls, text: Sentences) -> Self:
        return cls(text.tokens, text.lengths, *np.full((4, len(text.tokens)), UNLABELLED, np.int8))


@dataclass
class Spellings:
    """For each spelling: its text, its row in the student's table of words, and its row in the table of shapes."""

    texts: list[str]
    words: Array
    shapes: Array
