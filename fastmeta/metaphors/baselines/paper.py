"""Shutova & Sun's method, and the two baselines that replace its graph."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from ...graph.matrices import members_of, share_of_rows
from ...kernels.relation_codes import IOBJ
from ...support.errors import FastmetaError, require_extra
from ..associations.associator import Associator, Target, best_first
from ..model.saved import Array, Model

PREFERRED_CLASSES = 5
_MOST_NOUNS_FOR_WARD = 10_000


class RandomWalk(Associator):
    """Ranks a level's clusters by equation 5, and carries over the source's salient features."""

    # As in the paper's Figure 3. Our hierarchy shrinks more slowly than its does, so level 3 would list near-synonyms.
    nouns_a_cluster = 15

    def __init__(self, model: Model, level: int | None) -> None:
        super().__init__(model, level)
        self.links = model.links

    def walk(self, source: int) -> Array:
        """Equation 5: the chance of reaching each group from the source."""
        chances = self.links[0][[self.model.nearest_in_graph[source]]].toarray()[0]
        for links in self.links[1 : self.level]:
            chances = chances @ links
        return chances

    def noun_scores(self, source: int) -> Array:
        return self.walk(source)[self.groups]

    def targets(self, source: int, top: int) -> list[Target]:
        chances, own = self.walk(source), self.groups[self.model.nearest_in_graph[source]]
        chances[own] = 0
        chances *= np.bincount(self.groups, minlength=len(chances)) > 0
        return [
            Target(np.flatnonzero(self.groups == group), float(chances[group])) for group in best_first(chances, top)
        ]

    @cached_property
    def verb_counts(self) -> Any:
        """Nouns×features, of the paper's three relations."""
        counts = self.model.with_values(
            self.model.counts.data * (self.model.relations <= IOBJ)[self.model.entry_features]
        ).T.tocsr()
        counts.eliminate_zeros()
        return counts

    @cached_property
    def _preferred(self) -> Array:
        """Each feature's best classes by Resnik's selectional association, whose divisor leaves their order."""
        by_class = members_of(self.model.classes) @ self.verb_counts[: self.model.graph_size]
        given = share_of_rows(by_class.T).tocoo()
        strength = given.data * np.log(given.data / (by_class.sum(1) / by_class.sum())[given.col])
        order = np.lexsort((-strength, given.row))
        ranks = np.arange(len(order)) - np.searchsorted(given.row[order], given.row[order])
        preferred, kept = np.full((given.shape[0], PREFERRED_CLASSES), -1), ranks < PREFERRED_CLASSES
        preferred[given.row[order[kept]], ranks[kept]] = given.col[order[kept]]
        return preferred

    def features(self, source: int, target: Target) -> list[str]:
        return list(map(self.model.feature_name, self.salient_features(source, target)))

    def salient_features(self, source: int, target: Target) -> Array:
        counts = self.verb_counts
        entries = [slice(*counts.indptr[noun : noun + 2]) for noun in (source, *target.nouns)]
        own, of_cluster = counts.indices[entries[0]], np.zeros(counts.shape[1], np.float32)
        for part in entries[1:]:
            of_cluster[counts.indices[part]] += counts.data[part]
        salience = counts.data[entries[0]] * of_cluster[own]
        best = own[best_first(salience)]
        return best[(self._preferred[best] == self.model.classes[self.model.nearest_in_graph[source]]).any(1)]


class Agglomerative(RandomWalk):
    """Ward's tree, cut to the graph's level sizes. A cluster links to all those above it, by their centroids' JSD."""

    # Its links are nearly even, so after many levels every source would reach the same clusters.
    nouns_a_cluster = 4

    def __init__(self, model: Model, level: int | None) -> None:
        from scipy.cluster.hierarchy import fcluster, linkage
        from scipy.spatial.distance import squareform

        from ...graph.divergence import jsd_matrix

        super().__init__(model, level)
        if model.graph_size > _MOST_NOUNS_FOR_WARD:
            raise FastmetaError(
                f"--method agg needs every pair of nouns, and takes graphs of up to {_MOST_NOUNS_FOR_WARD:,}"
            )
        size = model.graph_size
        # One more column keeps rows from being empty.
        shares = share_of_rows(sparse.hstack([self.verb_counts[:size], np.full((size, 1), 1e-6)]))
        products = (shares @ shares.T).toarray()
        distances = np.sqrt((products.diagonal()[:, None] + products.diagonal() - 2 * products).clip(0))
        tree = linkage(squareform(distances, checks=False), "ward")
        cuts = [fcluster(tree, len(np.unique(owners)), "maxclust") - 1 for owners in model.owners[: self.level]]
        centroids = [shares, *(members_of(cut) @ shares for cut in cuts)]
        self.groups, self.links = cuts[-1], []
        for lower, upper in pairwise(centroids):
            divergences = jsd_matrix(sparse.vstack([lower, upper]))[: lower.shape[0], lower.shape[0] :]
            self.links.append(share_of_rows(1 - divergences))


def load_wordnet() -> Any:
    wordnet = require_extra("nltk.corpus", "wordnet", "--method wordnet").wordnet
    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise FastmetaError("WordNet's data is missing; run: python -m nltk.downloader wordnet") from None
    return wordnet


class WordNetSisters(RandomWalk):
    """The sisters of the first sense's hypernyms two levels up. A sister's nouns are its own and its hyponyms'."""

    def __init__(self, model: Model, level: int | None) -> None:
        super().__init__(model, level)
        self._wordnet = load_wordnet()

    def targets(self, source: int, top: int) -> list[Target]:
        senses = self._wordnet.synsets(self.model.nouns[source], "n")[:1]
        literal = {upper for sense in senses for parent in sense.hypernyms() for upper in parent.hypernyms()}
        sisters = {
            sister for upper in literal for parent in upper.hypernyms() for sister in parent.hyponyms()
        } - literal
        found = []
        for sister in sorted(sisters):
            names = [name for synset in (sister, *sorted(sister.hyponyms())) for name in synset.lemma_names()]
            nouns = [noun for noun in dict.fromkeys(map(self.model.noun_index.get, names)) if noun is not None]
            if nouns := [noun for noun in nouns if noun < self.model.graph_size and noun != source]:
                found.append(
                    Target(np.array(nouns), float(self.model.noun_totals[nouns].sum() / self.model.noun_totals.sum()))
                )
        return sorted(found, key=lambda target: -target.score)[:top]

    def noun_scores(self, source: int) -> Array:
        scores = np.zeros(self.model.graph_size)
        for target in self.targets(source, len(scores)):
            scores[target.nouns] = 1
        return scores


GRAPHS = {"paper": RandomWalk, "agg": Agglomerative, "wordnet": WordNetSisters}
