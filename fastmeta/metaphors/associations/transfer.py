"""A source's targets from a model alone, for languages and corpora that the detector has not read.

A target borrows the predicates that belong to the source, yet is something else:

    merit(noun) = Σ over features [ownership(source, feature) × borrowing(feature, noun)]
                  × of another kind × of another topic × abstract × no actor
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from ...kernels.relation_codes import OBJ
from ..model.saved import SIMILARITY_STEP, Array
from .associator import Associator, Target, best_first


class Gate(NamedTuple):
    """A soft threshold: ½ at `edge`. It falls as the value rises if `steepness` is below 0."""

    edge: float
    steepness: float

    def __call__(self, values: Array) -> Array:
        return expit(self.steepness * (values - self.edge))


# Set by reading the mappings of common sources, and checked by their specificity (docs/accuracy.md). All but the last
# three take cosines.
KIN = Gate(0.6, 20)  # Nouns this like the source stand for it too.
ON_ITS_TOPIC = Gate(0.15, 8)
OFF_THE_PREDICATE_S_TOPIC = Gate(0.28, -10)
UNLIKE_ITS_LITERAL_NOUNS = Gate(0.55, -8)
OF_ANOTHER_KIND = Gate(0.65, -15)  # Not vehicle → car.
OF_ANOTHER_TOPIC = Gate(0.33, -15)  # Not child → parent.
ABSTRACT = Gate(-0.5, -3)
NO_ACTOR = Gate(0.2, -4)
VIVID = Gate(0, 4)
# Subjects and objects say more than the other relations do.
_LESSER_RELATION = 0.4
# Frequent nouns and predicates borrow and lend more of everything. Dividing by their totals would favour rare ones.
_DAMPING, _LEAST_TOTAL = 0.4, 30


class Transfer(Associator):
    nouns_a_cluster = 4

    @cached_property
    def _borrowings(self) -> Any:
        """Features×nouns: uses that are far from the predicate's topic and from its literal nouns."""
        model, strength = self.model, np.sqrt(self.model.association)
        distance = OFF_THE_PREDICATE_S_TOPIC(model.topic_fit * SIMILARITY_STEP)
        distance *= UNLIKE_ITS_LITERAL_NOUNS(model.literal_fit * SIMILARITY_STEP)
        of_noun = (np.bincount(model.counts.indices, strength, len(model.nouns)) + _LEAST_TOTAL) ** -_DAMPING
        of_feature = (model.with_values(strength * distance).sum(1) + _LEAST_TOTAL) ** -_DAMPING
        of_feature *= VIVID(model.vividness) * np.where(model.relations <= OBJ, 1, _LESSER_RELATION)
        return model.with_values(strength * distance * of_noun[model.counts.indices] * of_feature[model.entry_features])

    def _ownership(self, source: int) -> Array:
        """How far each feature's literal use is with the source or its kin, and on its topic."""
        model = self.model
        owned = model.source_shares @ KIN(model.vectors @ model.vectors[source])
        if model.has_topics:
            owned *= ON_ITS_TOPIC(model.topic_vectors @ model.topic_vectors[source])[model.topic_rows]
        return owned

    def noun_scores(self, source: int) -> Array:
        model = self.model
        merits = self._ownership(source) @ self._borrowings * ABSTRACT(model.concreteness) * NO_ACTOR(model.agency)
        merits *= OF_ANOTHER_KIND(model.grammar_vectors @ model.grammar_vectors[source])
        if model.has_topics:
            merits *= OF_ANOTHER_TOPIC(model.topic_vectors[: len(model.nouns)] @ model.topic_vectors[source])
        merits[source] = 0
        return merits[: model.graph_size]

    def features(self, source: int, target: Target) -> list[str]:
        merits = self._ownership(source) * self._borrowings[:, target.nouns].sum(1)
        return list(map(self.model.feature_name, best_first(merits)))
