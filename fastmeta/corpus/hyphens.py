"""Decides whether a hyphen at a line's end broke a word in two (gov-ernment) or belongs to it (well-known)."""

import re
from collections.abc import Sequence
from functools import cache

from ..data import FOLDER
from ..support.folders import SavedFolder, unpack_words
from .folding import fold_word
from .lemmas import lemma_dictionary

SOFT_HYPHEN = "\xad"
# "reform" and "weekend" are well within this rank, and "longterm" and "socalled" far beyond it.
_COMMON_WORDS = 20_000
_BREAK = re.compile(rf"([-‐{SOFT_HYPHEN}])\s+")


@cache
def _common_words(language: str) -> frozenset[str] | None:
    """From the lexicon of the language's ready extractor, which is in order of frequency."""
    if not (folder := FOLDER / "extractors" / language).is_dir():
        return None
    return frozenset(unpack_words(SavedFolder(folder, "extractor").read_compressed("words")["words"])[:_COMMON_WORDS])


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
    common = _common_words(language) if is_listed(f"{left}-{right}") else None
    return common is None or left + right in common


def mend_words(broken: Sequence[str], language: str) -> dict[str, str]:
    """For each of two halves with a hyphen and a line break between: the word, or the compound on one line."""
    mended = {}
    for word in broken:
        left, hyphen, right = _BREAK.split(word)
        is_one = hyphen == SOFT_HYPHEN or _is_one_word(left, right, language)
        mended[word] = left + right if is_one else left + hyphen + right
    return mended
