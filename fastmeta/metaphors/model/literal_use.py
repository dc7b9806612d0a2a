"""The nouns of which a predicate is literally true."""

from functools import cache

import numpy as np

from .saved import SIMILARITY_STEP, Model

NOUNS_SHOWN = 3


class LiteralUse:
    """`nouns_of` a feature are the best few by

        merit = source share × e^(2 × literal fit) × frequency^¼ × physicality

    so they are typical of it, like its other concrete nouns, familiar, and concrete. See `Model` for those terms.
    """

    def __init__(self, model: Model) -> None:
        self._model, shares = model, model.source_shares
        familiar = (model.noun_totals**0.25 * model.physicality).astype(np.float32)
        fits = np.exp(2 * SIMILARITY_STEP * np.arange(256, dtype=np.float32))[model.literal_fit]
        self._merits = shares.data * fits * familiar[shares.indices]
        self.nouns_of, self.words_of = cache(self._nouns_of), cache(self._words_of)

    def _nouns_of(self, feature: int) -> list[int]:
        counts = self._model.counts
        entries = slice(counts.indptr[feature], counts.indptr[feature + 1])
        return counts.indices[entries][np.argsort(-self._merits[entries], kind="stable")[:NOUNS_SHOWN]].tolist()

    def _words_of(self, relation: int, predicate: str) -> list[str]:
        feature = self._model.find_feature(relation, predicate)
        return [self._model.nouns[noun] for noun in self.nouns_of(feature)] if feature >= 0 else []
