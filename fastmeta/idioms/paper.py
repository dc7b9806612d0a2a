"""Graliński's procedure: grow a phrase from the marker while its words stay associated."""

from dataclasses import dataclass

import numpy as np

from ..kernels import word_kinds as kinds_
from ..kernels.jit import Array
from ..kernels.spans import REACH, SIDE, WINDOW
from ..ngrams.phrase_counts import PhraseCounter, count_in_groups
from ..support.threads import slices
from .language import LONGEST_MARKER
from .snippets import Snippets, cells, final_counts, masks_of, paths_under
from .words import Words

PMI_THRESHOLD = 0.0
QUOTED_SHARE = 0.07
_SNIPPETS_AT_ONCE = 350_000
_NO_START = [kinds_.CONJUNCTION, kinds_.ARTICLE, kinds_.COPULA, kinds_.FILLER]
_NO_END = [kinds_.CONJUNCTION, kinds_.PREPOSITION, kinds_.ARTICLE, kinds_.DETERMINER, kinds_.POSSESSIVE, kinds_.FILLER]


def _growth(usable: Array, stops: Array, columns: range) -> tuple[Array, Array]:
    """The mask of a side's first 0 to REACH usable tokens, and how many there are."""
    reachable = usable[:, columns] & ~np.logical_or.accumulate(stops[:, columns], 1)
    order = np.argsort(~reachable, 1, kind="stable")
    bits = np.take_along_axis(reachable << np.array(columns), order, 1)
    return np.pad(bits.cumsum(1), ((0, 0), (1, 0))), reachable.sum(1)


@dataclass
class PaperMethod:
    """`quotes_delim` and `quotes_ident` are the paper's two uses of quotation marks."""

    words: Words
    counter: PhraseCounter
    quotes_delim: bool = False
    quotes_ident: bool = False

    def _in_quotes(self, ids: Array, masks: Array) -> tuple[Array, Array]:
        quotes = np.full((len(ids), 1), self.words.quote)
        return np.hstack([quotes, ids, quotes]), np.where(masks > 0, masks << 1 | 1 | 2 << WINDOW, 0)

    def _grow(self, ids: Array) -> Array:
        kinds, rows = self.words.kinds.current()[ids], np.arange(len(ids))
        is_word, is_quote = (kinds >= kinds_.CONTENT) | (kinds == kinds_.HYPHEN), kinds == kinds_.QUOTE
        first_quote = is_quote & (np.arange(WINDOW) >= SIDE)
        first_quote &= first_quote.cumsum(1) == 1
        rights, most_right = _growth(is_word, ~is_word & ~first_quote, range(SIDE, SIDE + REACH))
        lefts, most_left = _growth(is_word, ~is_word, range(SIDE - 1, SIDE - REACH - 1, -1))
        asked = [paths_under(ids, (lefts | rights[:, -1:]) * (np.arange(REACH + 1) <= most_left[:, None]))]
        asked.append(paths_under(ids, np.broadcast_to(1 << np.arange(WINDOW), ids.shape)))
        if self.quotes_delim:
            possible = (np.arange(REACH + 1) <= most_left[:, None])[:, :, None] & (
                np.arange(REACH + 1) <= most_right[:, None]
            )[:, None]
            spans = (lefts[:, :, None] | rights[:, None]) * possible
            asked.append(paths_under(*self._in_quotes(ids, spans.reshape(len(ids), -1))))
        counted = count_in_groups(self.counter, [[paths] for paths in asked])
        (phrases, tokens), (singles, _), *quoted = (group[0] for group in counted)
        singles, starts = singles.reshape(ids.shape), asked[0].edges[:-1].reshape(len(ids), -1)
        quoted_counts = final_counts(asked[2], quoted[0].counts).reshape(len(ids), REACH + 1, -1) if quoted else None
        phrases = np.append(phrases, 0)

        def count(left: Array, right: Array) -> Array:
            return phrases.take(starts[rows, left] + left + right - 1, mode="clip").astype(float)

        size = [np.zeros(len(ids), np.int64), np.minimum(most_right, 1)]
        size[0] += (most_right == 0) & (most_left > 0)
        for side, masks, most in ((1, rights, most_right), (0, lefts, most_left)):
            growing = np.ones(len(ids), bool)
            for _ in range(REACH):
                longer = [np.minimum(length + (at == side), REACH) for at, length in enumerate(size)]
                added = masks[rows, longer[side]] ^ masks[rows, size[side]]
                word = singles[rows, np.log2(np.maximum(added, 1)).astype(int)]
                now, then = count(*size), count(*longer)
                growing &= (size[side] < most) & (then > 1) & (then * tokens >= 2**PMI_THRESHOLD * now * word)
                if quoted_counts is not None:
                    growing &= quoted_counts[rows, size[0], size[1]] <= QUOTED_SHARE * now
                size[side] = size[side] + growing
        return lefts[rows, size[0]] | rights[rows, size[1]]

    def _strip_edges(self, ids: Array, masks: Array) -> Array:
        kinds, chosen = self.words.kinds.current()[ids], cells(masks)
        solid = chosen & (kinds != kinds_.HYPHEN)
        chosen &= np.logical_or.accumulate(solid & ~np.isin(kinds, _NO_START), 1)
        chosen &= np.logical_or.accumulate((solid & ~np.isin(kinds, _NO_END))[:, ::-1], 1)[:, ::-1]
        return masks_of(chosen) * ((chosen & solid).sum(1) >= 2)

    def _is_quoted(self, snippets: Snippets, masks: Array) -> Array:
        """Whether the corpus has “L R”, L “R” or L marker “R”."""
        quotes = np.full((len(masks), 1), self.words.quote)
        rows = np.hstack([quotes, snippets.ids[:, :SIDE], snippets.marker_ids, quotes, snippets.ids[:, SIDE:], quotes])
        marker, inner = (1 << LONGEST_MARKER) - 1 << SIDE + 1, 1 << SIDE + LONGEST_MARKER + 1
        phrase = (masks & (1 << SIDE) - 1) << 1 | masks >> SIDE << SIDE + LONGEST_MARKER + 2 | 1 << rows.shape[1] - 1
        paths = paths_under(rows, (phrase[:, None] | np.array([1, inner, inner | marker])) * (masks > 0)[:, None])
        return final_counts(paths, self.counter.count(paths)[0].counts).reshape(-1, 3).sum(1) > 0

    def delimit(self, snippets: Snippets) -> tuple[Array, Array]:
        """Each snippet's idiom as a mask (0 for none), and the probability that it is right, here a constant."""
        masks = np.zeros(len(snippets.ids), np.int64)
        for part in slices(len(masks), _SNIPPETS_AT_ONCE // (6 if self.quotes_delim else 1)):
            masks[part] = self._strip_edges(snippets.ids[part], self._grow(snippets.ids[part]))
            if self.quotes_ident:
                masks[part] *= self._is_quoted(snippets.where(part), masks[part])
        return masks, np.full(len(masks), 1 / 3)
