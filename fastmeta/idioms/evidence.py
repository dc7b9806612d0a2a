"""What counts say of each shortlisted span: how it coheres, where it ends, how fixed and how often quoted it is."""

from typing import NamedTuple

import numpy as np

from ..kernels import word_kinds as kinds_
from ..kernels.jit import Array
from ..kernels.spans import SIDE, WINDOW
from ..kernels.tagger import VERB_PARTICIPLE, VERB_PRESENT
from ..ngrams.phrase_counts import Counted, Paths, PhraseCounter
from .snippets import Snippets, final_counts, masks_of, paths_under
from .words import Words

_PASSAGE_WORDS = 6


class SpanCounts(NamedTuple):
    """Of each span's skeleton and its neighbours, of its own spelling, and of its `core` of content words."""

    whole: Array
    but_last: Array
    but_first: Array
    with_next: Array
    with_previous: Array
    quoted: Array
    before_punctuation: Array
    right_of_marker: Array
    first_word: Array
    last_word: Array
    next_word: Array
    previous_word: Array
    spelled: Array
    core: Array
    core_but_first: Array
    core_but_last: Array
    core_with_next: Array
    core_with_previous: Array


class Answers(NamedTuple):
    """`spans` stacks SpanCounts; `words` has each cell's count; `tokens` are the corpus's and the background's."""

    spans: Array
    words: Array
    tokens: Array

    def plus(self, other: "Answers") -> "Answers":
        return Answers(*map(np.add, self, other))


def column_of(masks: Array) -> Array:
    """Of each mask's last cell."""
    return np.maximum(np.frexp(masks)[1] - 1, 0)


def _lowest(masks: Array) -> Array:
    return masks & -masks


def _highest(masks: Array) -> Array:
    return np.where(masks > 0, 1 << column_of(masks).astype(np.int64), 0)


def _neighbours(masks: Array, present: Array) -> tuple[Array, Array]:
    """The present cells just after and just before each mask."""
    return _lowest(present & -(_highest(masks) << 1)), _highest(present & np.maximum(_lowest(masks) - 1, 0))


def _is_unbroken(masks: Array, present: Array) -> Array:
    return masks == present & (_highest(masks) << 1) - _lowest(masks)


def skeleton_rows(words: Words, snippets: Snippets) -> Array:
    """Each cell's skeleton word, or -1. Quotation marks are left out here, as spans pass over them."""
    rows = words.skeleton.current()[snippets.ids]
    return np.where(rows == words.quote, -1, rows)


class Questions:
    """The `paths` to count for a batch of shortlists, and the way back from their counts."""

    def __init__(self, words: Words, snippets: Snippets, spans: Array) -> None:
        self._words, self._snippets, self._spans = words, snippets, spans
        self.paths = self._skeleton_paths(), paths_under(snippets.ids, spans), self._core_paths()

    def _skeleton_paths(self) -> Paths:
        words, rows = self._words, skeleton_rows(self._words, self._snippets)
        present, size = masks_of(rows >= 0)[:, None], len(rows)
        self._solid = solid = self._spans & present
        after, before = _neighbours(solid, present)
        self._columns = [column_of(bit) for bit in (_lowest(solid), solid, after, before)]
        self._has_next, self._unbroken = after > 0, _is_unbroken(solid, present)
        right = solid >> SIDE << SIDE
        # Rows get an opening quotation mark before them, and a closing one and a full stop after them.
        edged = np.hstack([np.full((size, 1), words.quote), rows, np.full((size, 2), (words.quote, words.stop))])
        plain = solid | after, solid ^ _lowest(solid), solid | before, right * (right != solid)
        masks = *(mask << 1 for mask in plain), solid << 1 | 1 | 2 << WINDOW, solid << 1 | 4 << WINDOW
        asked = (np.stack(masks, 2) * (solid > 0)[..., None]).reshape(size, -1)
        # The snippet's own wording shows how often the corpus holds this very passage, which is no evidence.
        passage = masks_of(rows > 0)[:, None] & (1 << SIDE + _PASSAGE_WORDS) - (1 << SIDE - _PASSAGE_WORDS)
        passage *= np.bitwise_count(passage) >= _PASSAGE_WORDS
        singles = np.broadcast_to(2 << np.arange(WINDOW), (size, WINDOW))
        return paths_under(edged, np.hstack([asked, passage << 1, singles]))._replace(view="skeleton")

    def _core_paths(self) -> Paths:
        rows = self._words.content.current()[self._snippets.ids]
        present = masks_of(rows >= 0)[:, None]
        core, (after, before) = self._spans & present, _neighbours(self._spans, present)
        self._core_unbroken = _is_unbroken(core, present)
        self._core_columns = [column_of(bit) for bit in (_lowest(core), core, after, before)]
        masks = np.stack([core, core ^ _lowest(core), core ^ _highest(core), core | after, core | before], 2)
        return paths_under(rows, masks.reshape(len(rows), -1))._replace(view="content")

    def _table(self, paths: Paths, counts: Array, drop: int = 0) -> Array:
        return final_counts(paths, counts, drop).reshape(len(self._spans), -1).astype(np.float32)

    def _per_span(self, table: Array) -> Array:
        return np.moveaxis(table.reshape(*self._spans.shape, -1), 2, 0)

    def from_background(self, background: PhraseCounter | None) -> Answers:
        """The background has only skeletons."""
        return self.answers(background.count(self.paths[0]) if background else [], is_background=True)

    def answers(self, counted: list[Counted], is_background: bool = False, has_views: bool = True) -> Answers:
        """From the counts of the paths. Without views, a span's spelling is all that was truly counted."""
        skeleton, spelled, core = [*(each.counts for each in counted), *[np.zeros(0)] * 3][:3]
        tables = [self._table(self.paths[0], skeleton, drop) for drop in range(3)]
        passage, singles = tables[0][:, -WINDOW - 1, None], tables[0][:, -WINDOW:]
        with_next, but_first, with_previous, *others = self._per_span(tables[0][:, : -WINDOW - 1])
        less_one, less_two = (self._per_span(table[:, : -WINDOW - 1])[0] for table in tables[1:])
        whole, but_last = np.where(self._has_next, [less_one, less_two], [with_next, less_one])
        spelled = self._table(self.paths[1], spelled)
        if not has_views:
            whole = np.maximum(whole, spelled)
        around = np.array([whole, but_last, but_first, with_next, with_previous]) - passage * self._unbroken
        cores = self._per_span(self._table(self.paths[2], core)) - passage * self._core_unbroken
        alone = (np.take_along_axis(singles, column, 1) for column in self._columns)
        spans = np.array([*around, *others[1:], others[0], *alone, spelled, *cores]).clip(0)
        return Answers(spans, singles, np.eye(2)[int(is_background)] * (counted[0].tokens if counted else 0))

    def _form(self, kinds: Array) -> list[Array]:
        spans, tags = self._spans, self._snippets.tags
        places = column_of(_lowest(spans)), column_of(spans), column_of(spans) + 1
        opening, closing, following = (np.take_along_axis(kinds, place, 1) for place in places)
        is_verb = masks_of((tags >= VERB_PRESENT) & (tags <= VERB_PARTICIPLE))[:, None]
        edges = opening == kinds_.CONTENT, opening == kinds_.PREPOSITION, closing == kinds_.CONTENT
        next_word = following < kinds_.CONTENT, following == kinds_.CONTENT
        return [3 * flag for flag in (spans & (1 << SIDE) - 1 > 0, *edges, *next_word, _lowest(spans) & is_verb > 0)]

    def _against_rivals(self, whole: Array) -> list[Array]:
        """The most frequent longer span, and the rarest shorter one, on the same shortlist."""
        longer, shorter = np.full_like(whole, -1), np.full_like(whole, 12)
        for rank in range(whole.shape[1]):
            rival, count = self._solid[:, rank, None], whole[:, rank, None]
            differs = (rival != self._solid) & (rival > 0)
            np.maximum(longer, count, out=longer, where=differs & (self._solid & ~rival == 0))
            np.minimum(shorter, count, out=shorter, where=differs & (rival & ~self._solid == 0))
        return [longer, longer - whole, shorter - whole]

    def _of_cores(self, log: SpanCounts, seen: SpanCounts, log_shares: Array) -> list[Array]:
        first, last, after, before = (np.take_along_axis(log_shares, at, 1) for at in self._core_columns)
        cores = log.core, log.core_but_first, log.core_but_last, log.core_with_next, log.core_with_previous
        onward, backward = log.core_with_next - log.core, log.core_with_previous - log.core
        inner = (log.core - log.core_but_first - first) * seen.core, (log.core - log.core_but_last - last) * seen.core
        outer = (onward - after) * seen.core_with_next, (backward - before) * seen.core_with_previous
        return [*cores, *inner, *outer, log.core - log.whole, onward, backward, first + 8, last + 8]

    def features(self, answers: Answers) -> Array:
        """Logarithms of the counts, their ratios and PMIs, on about a unit scale. The weights depend on their order."""
        log, seen = SpanCounts(*np.log(answers.spans + np.float32(0.5))), SpanCounts(*(answers.spans > 0))
        total, kinds = np.float32(np.log(answers.tokens.sum() + 1e3)), self._words.kinds.current()[self._snippets.ids]
        log_shares, whole = np.log(answers.words + np.float32(0.5)) - total, log.whole
        all_words, rarest, contents = np.zeros((3, *whole.shape), np.float32)
        for column in range(WINDOW):
            inside = (self._solid >> column & 1).astype(np.float32)
            all_words += inside * log_shares[:, column, None]
            np.minimum(rarest, inside * log_shares[:, column, None], out=rarest)
            contents += inside * (kinds[:, column, None] <= kinds_.ABBREVIATION)
        first, last, after, before = (word - total for word in log[8:12])
        length = np.bitwise_count(self._solid).astype(np.float32)
        wider = log.with_next, log.with_previous, log.before_punctuation, log.quoted, log.spelled
        ratios = whole - log.but_last, whole - log.but_first, *(count - whole for count in wider)
        cohesion = (
            (whole - log.right_of_marker) * seen.right_of_marker,
            (whole - total - rarest) * seen.whole,
            (whole - log.but_last - last) * seen.whole,
            (whole - log.but_first - first) * seen.whole,
            (log.with_next - whole - after) * seen.with_next,
            (log.with_previous - whole - before) * seen.with_previous,
            (whole - total - all_words) * seen.whole / np.maximum(length - 1, 1),
        )
        sizes = np.full_like(whole, total - 18), np.full_like(whole, np.log(answers.tokens[0] + 1e5) - 15)
        columns = [*self._of_cores(log, seen, log_shares), *self._against_rivals(whole), *self._form(kinds)]
        columns += [*log[:8], log.spelled, first + 8, last + 8, after + 8, before + 8, rarest + 10, *ratios, *cohesion]
        columns += [3 * seen.whole, length, contents, 3 * self._unbroken, *sizes]
        return np.moveaxis(np.array(columns, np.float32) / 3, 0, 2)
