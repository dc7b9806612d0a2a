"""Dictionary lemmas, looked up once for each word type and without context."""

from collections.abc import Iterable, Mapping
from functools import cache

from ..support.errors import FastmetaError
from .folding import fold_word


@cache
def lemma_dictionary(language: str) -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    try:
        return DefaultDictionaryFactory().get_dictionary(language)
    except ValueError:
        raise FastmetaError(f"no lemmas for the language {language!r}; use one of simplemma's codes") from None


def lemmatize(words: Iterable[str], language: str) -> list[str]:
    """Each folded word's folded lemma; the word itself if the dictionary has none that is one plain word."""
    find = lemma_dictionary(language).get
    return [fold_word(lemma) if word.isalpha() and (lemma := find(word, "")).isalpha() else word for word in words]
