"""What the methods of finding a source's target domains share."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ...support.errors import FastmetaError
from ..model.saved import Array, Model

# The paper shows this many target clusters for each source.
TOP = 5
# The paper's level. A small graph has fewer, and then its last stands in.
PAPER_LEVEL = 3
SALIENT_FEATURES = 50
# A group's noun is shown if it scores this share of what the best one does.
_LEAST_SHARE = 0.25


def best_first(merits: Array, most: int = SALIENT_FEATURES) -> Array:
    """The places of the highest merits above 0."""
    return np.argsort(-merits, kind="stable")[: min(most, np.count_nonzero(merits))]


class Target(NamedTuple):
    nouns: Array
    score: float


class Associator(ABC):
    """The graph's nouns in groups, and a source's score for each group.

    The default level is the one whose clusters have about `nouns_a_cluster` nouns.
    """

    nouns_a_cluster: float

    def __init__(self, model: Model, level: int | None) -> None:
        level = model.level_with(self.nouns_a_cluster) if level is None else level
        if not 1 <= level <= max(len(model.owners), PAPER_LEVEL):
            raise FastmetaError(f"level must be from 1 to {len(model.owners)}, not {level}")
        self.model, self.level = model, min(level, len(model.owners))
        self.groups = model.owners[self.level - 1]

    @abstractmethod
    def noun_scores(self, source: int) -> Array:
        """How good a target each noun of the graph is."""

    def targets(self, source: int, top: int) -> list[Target]:
        """The best groups, best first, each with its good nouns. Several good ones count for more than one."""
        scores, found = self.noun_scores(source), []
        merits = np.sqrt(np.bincount(self.groups, scores**2))
        for group in best_first(merits, top):
            own = scores * (self.groups == group)
            found.append(Target(best_first(own * (own >= _LEAST_SHARE * own.max())), float(merits[group])))
        return found

    @abstractmethod
    def features(self, source: int, target: Target) -> list[str]:
        """The predicates that carry the mapping, best first."""
