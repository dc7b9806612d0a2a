"""Groups targets into topics: the concept graph's clusters, under the names of the listed nouns that they hold."""

from difflib import get_close_matches
from functools import cache

import numpy as np

from ...support.errors import FastmetaError
from ...support.threads import single_threaded_blas
from ..model.saved import Model
from .lexicon import read_lists, split_list
from .word_lists import by_last_words

# The sizes of the clusters that are topics as they stand, and of those in which a noun looks for a listed one.
_NOUNS_A_TOPIC, _NOUNS_A_NEIGHBOURHOOD = 12, 100
# A cluster's nouns behave alike, but "patent" is no closer to "visa" than that. This cosine also asks for one subject.
_LEAST_LIKENESS = 0.63


@cache
def topic_words() -> dict[str, list[str]]:
    return {topic: split_list(nouns) for topic, nouns in read_lists("targets")["topics"].items()}


@cache
def listed_topics() -> dict[str, str]:
    return {noun: topic for topic, nouns in topic_words().items() for noun in nouns}


def _named_by_leaders(model: Model) -> dict[str, str]:
    """Each cluster is a topic, named by its most frequent noun."""
    _, leaders, clusters = np.unique(model.clusters(model.level_with(_NOUNS_A_TOPIC)), True, True)
    return {noun: model.nouns[leader].upper() for noun, leader in zip(model.nouns, leaders[clusters], strict=True)}


def _named_by_lists(model: Model) -> dict[str, str]:
    """A noun that is not listed has the topic of the listed noun in its cluster that is most like it, if any is."""
    clusters, topics = model.clusters(model.level_with(_NOUNS_A_NEIGHBOURHOOD)), {}
    is_listed = np.array([noun in listed_topics() for noun in model.nouns])
    for cluster in np.unique(clusters[is_listed]):
        listed, others = (np.flatnonzero((clusters == cluster) & wanted) for wanted in (is_listed, ~is_listed))
        with single_threaded_blas():
            likeness = model.vectors[others] @ model.vectors[listed].T
        is_close = likeness.max(1) >= _LEAST_LIKENESS
        for noun, nearest in zip(others[is_close], listed[likeness.argmax(1)[is_close]], strict=True):
            topics[model.nouns[noun]] = listed_topics()[model.nouns[nearest]]
    return listed_topics() | topics


class Topics:
    """`of` gives a target's topic, or "" if its last words have none."""

    def __init__(self, model: Model) -> None:
        self._topics = _named_by_lists(model) if model.language == "en" else _named_by_leaders(model)
        self.of = by_last_words(self._topics)

    def nouns_of(self, topic: str) -> list[str]:
        if nouns := [noun for noun, own in self._topics.items() if own == topic.upper()]:
            return nouns
        close = self.of(topic.lower()) or "".join(get_close_matches(topic.upper(), set(self._topics.values()), 1))
        raise FastmetaError(f"there is no topic {topic.upper()}" + f"; did you mean {close}?" * bool(close))
