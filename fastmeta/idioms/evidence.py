"""What counts say of each shortlisted span: how its words cohere, where it ends, how fixed and how often quoted it is."""

import numpy as np

from ..kernels import word_kinds as kinds_
from ..kernels.jit import Array
from ..kernels.spans import SIDE, WINDOW
from ..kernels.tagger import VERB_PARTICIPLE, VERB_PRESENT
from ..ngrams.phrase_counts import Paths, PhraseCounter
from .language import Words
from .snippets import Snippets, final_counts, masks_of, paths_under


def _lowest(masks: Array) -> Array:
    return masks & -masks


def _highest(masks: Array) -> Array:
    return np.where(masks > 0, 1 << np.maximum(np.frexp(masks)[1] - 1, 0).astype(np.int64), 0)


def column_of(bits: Array) -> Array:
    return np.maximum(np.frexp(bits)[1] - 1, 0)


def skeleton_rows(words: Words, snippets: Snippets) -> Array:
    """Each cell's skeleton word, or -1. Quotation marks are left out here, as spans pass over them."""
    rows = words.skeleton.current()[snippets.ids]
    return np.where(rows == words.quote, -1, rows)


class Questions:
    """The paths to count for a batch of shortlists, and the way back from their counts."""

    def __init__(self, words: Words, snippets: Snippets, spans: Array) -> None:
        rows, size = skeleton_rows(words, snippets), len(spans)
        present = masks_of(rows >= 0)[:, None]
        self.solid = solid = spans & present
        first, last = _lowest(solid), _highest(solid)
        after, before = _lowest(present & -(last << 1)), _highest(present & np.maximum(first - 1, 0))
        self._columns = [column_of(bit) for bit in (first, last, after, before)]
        self._has_next, self._shape = after > 0, spans.shape
        right = solid >> SIDE << SIDE
        variants = [solid | after, solid ^ first, solid | before, right * (right != solid)]
        masks = [variant << 1 for variant in variants] + [solid << 1 | 1 | 2 << WINDOW, solid << 1 | 4 << WINDOW]
        asked = (np.stack(masks, 2) * (solid > 0)[..., None]).reshape(size, -1)
        # The snippet's own wording shows how often the corpus holds this very passage, which is no evidence.
        passage = present & (1 << SIDE + 6) - (1 << SIDE - 6) & masks_of(rows != 0)[:, None]
        passage *= np.bitwise_count(passage) >= 6
        singles = np.broadcast_to(2 << np.arange(WINDOW), (size, WINDOW))
        edged = np.hstack([np.full((size, 1), words.quote), rows, np.full((size, 2), (words.quote, words.stop))])
        self.skeleton = paths_under(edged, np.hstack([asked, passage << 1, singles]))._replace(view=words.skeleton)
        self.surface = paths_under(snippets.ids, spans)
        content_rows = words.content.current()[snippets.ids]
        contents = masks_of(content_rows >= 0)[:, None]
        core = spans & contents
        beyond = _lowest(contents & -(_highest(spans) << 1)), _highest(contents & np.maximum(_lowest(spans) - 1, 0))
        cores = np.stack([core, core ^ _lowest(core), core ^ _highest(core), core | beyond[0], core | beyond[1]], 2)
        self.content = paths_under(content_rows, cores.reshape(size, -1))._replace(view=words.content)
        self._core_unbroken = core == contents & (_highest(core) << 1) - _lowest(core)
        self._core_columns = column_of(_lowest(core)), column_of(core), *map(column_of, beyond)
        self._unbroken = solid == present & (last << 1) - first
        kinds = words.kinds.current()[snippets.ids]
        opening, closing = (np.take_along_axis(kinds, column_of(bit), 1) for bit in (_lowest(spans), spans))
        following = np.take_along_axis(kinds, column_of(spans) + 1, 1)
        is_verb = masks_of((snippets.tags >= VERB_PRESENT) & (snippets.tags <= VERB_PARTICIPLE))[:, None]
        self._form = [
            spans & (1 << SIDE) - 1 > 0, opening == kinds_.CONTENT, opening == kinds_.PREPOSITION, closing == kinds_.CONTENT,
            following < kinds_.CONTENT, following == kinds_.CONTENT, _lowest(spans) & is_verb > 0,
        ]  # fmt: skip
        self._is_content = kinds <= kinds_.ABBREVIATION

    def _table(self, paths: Paths, counts: Array, drop: int = 0) -> Array:
        return final_counts(paths, counts, drop).reshape(self._shape[0], -1).astype(np.float32)

    def answers(self, skeleton: Array, surface: Array | None = None, content: Array | None = None) -> tuple[Array, Array]:
        """From the counts of the paths: each span's counts, in the order that `features` unpacks, and each cell's."""
        tables = [self._table(self.skeleton, skeleton, drop) for drop in range(3)]
        whole, less_one, less_two = (table[:, : -WINDOW - 1].reshape(*self._shape, -1) for table in tables)
        own = np.where(self._has_next, less_one[..., 0], whole[..., 0])
        shorter = np.where(self._has_next, less_two[..., 0], less_one[..., 0])
        written = np.zeros_like(own) if surface is None else self._table(self.surface, surface)
        phrases = np.stack([own, shorter, *(whole[..., k] for k in (1, 0, 2, 4, 5, 3))], 2)
        phrases[..., :5] -= (tables[0][:, -WINDOW - 1, None] * self._unbroken)[..., None]
        singles = tables[0][:, -WINDOW:]
        alone = [np.take_along_axis(singles, column, 1) for column in self._columns]
        cores = self._table(self.content, np.zeros(0) if content is None else content).reshape(*self._shape, -1)
        cores -= (tables[0][:, -WINDOW - 1, None] * self._core_unbroken)[..., None]
        return np.concatenate([phrases, np.stack([*alone, written], 2), cores], 2).clip(0), singles

    def ask(self, corpus: PhraseCounter | None, has_view: bool, background: PhraseCounter | None) -> tuple[Array, Array, Array]:
        """The sum of both sources' answers, and the tokens of the corpus and of the background."""
        counts, singles = self.answers(np.zeros(0))
        tokens = np.zeros(2)
        if corpus:
            skeleton, surface, content = corpus.count(self.skeleton, self.surface, self.content)
            counts, singles = self.answers(skeleton.counts, surface.counts, content.counts)
            tokens[0] = surface.tokens
            if not has_view:
                counts[..., 0] = np.maximum(counts[..., 0], counts[..., 12])
        if background:
            (counted,) = background.count(self.skeleton)
            more, more_singles = self.answers(counted.counts)
            counts, singles, tokens[1] = counts + more, singles + more_singles, counted.tokens
        return counts, singles, tokens

    def features(self, counts: Array, singles: Array, tokens: Array) -> Array:
        """Logarithms of the counts and of their telling ratios, on about a unit scale."""
        logs, total = np.log(counts + np.float32(0.5)), np.float32(np.log(tokens.sum() + 1e3))
        log_singles = np.log(singles + np.float32(0.5)) - total
        log_words, rarest, contents = np.zeros((3, *self._shape), np.float32)
        for column in range(WINDOW):
            inside = (self.solid >> column & 1).astype(np.float32)
            log_words += inside * log_singles[:, column, None]
            np.minimum(rarest, inside * log_singles[:, column, None], out=rarest)
            contents += inside * self._is_content[:, column, None]
        whole, but_last, but_first, with_next, with_previous, quoted, closed, right, first, last, after, before, surface, *cores = np.moveaxis(logs, 2, 0)
        core_first, core_last, core_next, core_previous = (np.take_along_axis(log_singles, at, 1) for at in self._core_columns)
        core_links = [
            (cores[0] - cores[1] - core_first) * (counts[..., 13] > 0), (cores[0] - cores[2] - core_last) * (counts[..., 13] > 0),
            (cores[3] - cores[0] - core_next) * (counts[..., 16] > 0), (cores[4] - cores[0] - core_previous) * (counts[..., 17] > 0),
        ]  # fmt: skip
        length, seen = np.bitwise_count(self.solid).astype(np.float32), counts[..., 0] > 0
        # The most frequent longer span, and the rarest shorter one, among the rivals.
        longer, shorter = np.full_like(whole, -1), np.full_like(whole, 12)
        for rank in range(self._shape[1]):
            rival, count = self.solid[:, rank, None], whole[:, rank, None]
            differs = (rival != self.solid) & (rival > 0)
            np.maximum(longer, count, out=longer, where=differs & (self.solid & ~rival == 0))
            np.minimum(shorter, count, out=shorter, where=differs & (rival & ~self.solid == 0))
        columns = [
            *cores, *core_links, cores[0] - whole, cores[3] - cores[0], cores[4] - cores[0], core_first + 8, core_last + 8,
            longer, longer - whole, shorter - whole, *(3 * flag for flag in self._form),
            whole, but_last, but_first, with_next, with_previous, quoted, closed, right, surface,
            *(word - total + 8 for word in (first, last, after, before)), rarest + 10,
            whole - but_last, whole - but_first, with_next - whole, with_previous - whole, closed - whole, quoted - whole,
            surface - whole, (whole - right) * (counts[..., 7] > 0), (whole - total - rarest) * seen,
            (whole - but_last - last + total) * seen, (whole - but_first - first + total) * seen,
            (with_next - whole - after + total) * (counts[..., 3] > 0),
            (with_previous - whole - before + total) * (counts[..., 4] > 0),
            (whole - total - log_words) * seen / np.maximum(length - 1, 1), 3 * seen, length, contents, 3 * self._unbroken,
            np.full_like(whole, total - 18), np.full_like(whole, np.log(tokens[0] + 1e5) - 15),
        ]  # fmt: skip
        return np.stack(columns, 2, dtype=np.float32, casting="unsafe") / 3
