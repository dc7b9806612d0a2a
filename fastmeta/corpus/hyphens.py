"""Decides whether a hyphen at a line's end broke a word in two (gov-ernment) or belongs to it (well-known)."""

import re
from collections.abc import Sequence

from .folding import fold_word
from .grammar import word_ranks
from .lemmas import lemma_dictionary

SOFT_HYPHEN = "\xad"
# "reform" and "weekend" are well within this rank, and "longterm" and "socalled" far beyond it.
_COMMON_WORDS = 20_000
_BREAK = re.compile(rf"([-‐{SOFT_HYPHEN}])\s+")


def _is_one_word(left: str, right: str, language: str) -> bool:
    if right[0].isupper() and not left.isupper():
        return False
    dictionary = lemma_dictionary(language)

    def is_listed(word: str) -> bool:
        return word in dictionary or word.capitalize() in dictionary

    left, right = fold_word(left), fold_word(right)
    if not is_listed(left + right):
        # It may be a name, or of another language. A half that is no word is no use alone.
        return not (is_listed(left) and is_listed(right))
    ranks = word_ranks(language) if is_listed(f"{left}-{right}") else {}
    return not ranks or ranks.get(left + right, _COMMON_WORDS) < _COMMON_WORDS


def mend_words(broken: Sequence[str], language: str) -> dict[str, str]:
    """For each of two halves with a hyphen and a line break between: the word, or the compound on one line."""
    mended = {}
    for word in broken:
        left, hyphen, right = _BREAK.split(word)
        is_one = hyphen == SOFT_HYPHEN or _is_one_word(left, right, language)
        mended[word] = left + right if is_one else left + hyphen + right
    return mended
