"""The default method: form shortlists spans, counts score them, and a lexicon and other snippets settle it."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ..data import FOLDER
from ..kernels import spans as kernels
from ..kernels.chooser import Network, new_choice
from ..kernels.jit import Array
from ..kernels.word_kinds import CONTENT
from ..ngrams.phrase_counts import PhraseCounter, count_in_groups
from ..ngrams.streaming import StreamCounter
from ..support.folders import SavedFolder
from ..support.threads import map_slices, ordered_map, single_threaded_blas, slices
from .evidence import Questions, column_of, skeleton_rows
from .language import MARKER_KINDS
from .lexicon import DETERMINERS, Lexicon
from .snippets import Snippets, masks_of, span_keys
from .words import Words

KIND, WEIGHTS = "idiom ranker", FOLDER / "ranker"
SHORTLIST = 16
MARKED_STYLE, PLANTED_STYLE = 0, 1
# F is highest when a span is given once it is about half as likely as the F that can be reached.
LEAST_PROBABILITY = 0.25
_SNIPPETS_AT_ONCE, _SNIPPETS_A_THREAD = 90_000, 2000
_IMPOSSIBLE = -50.0
_ENTRIES_OF_A_DICTIONARY = 1000


class Weights(NamedTuple):
    """`hidden` and `output` score counts; the `final` weights join that score with the rest."""

    form: Network
    hidden: Array
    output: Array
    final: Array
    final_with_lexicon: Array

    @classmethod
    @cache
    def load(cls, tagged: bool) -> "Weights":
        saved = SavedFolder(WEIGHTS, KIND).read_compressed("tagged" if tagged else "untagged")
        return cls(Network(saved["table"], saved["labels"]), *(saved[name] for name in cls._fields[1:]))


def windows_of(words: Words, snippets: Snippets) -> tuple[Array, Array]:
    """The columns that the form network reads, and each marker's kind."""
    columns = words.kinds.current()[snippets.ids], words.names(snippets.ids), snippets.tags, snippets.capitals
    kinds = np.array([MARKER_KINDS.index(marker.kind) for marker in words.language.markers], np.int64)
    return np.stack(columns, 2, dtype=np.int32), kinds[snippets.markers]


def shortlist(
    form: Network, words: Words, snippets: Snippets, lexicon: Lexicon | None, style: int, threads: int | None
) -> tuple[Array, Array]:
    """Each snippet's likeliest spans by form, and their log probabilities."""
    shape = len(snippets.ids), SHORTLIST
    spans, scores = np.zeros(shape, np.int64), np.full(shape, _IMPOSSIBLE, np.float32)
    listed = lexicon.hashes[0] if lexicon else np.zeros(0, np.uint64)

    def fill(part: slice) -> None:
        batch, choice = snippets.where(part), new_choice(form, kernels.MOST_SPANS, kernels.FEATURES_EACH)
        windows, skeletons = windows_of(words, batch), skeleton_rows(words, batch)
        kernels.shortlist(form, choice, *windows, skeletons, listed, style, spans[part], scores[part], None)

    map_slices(fill, len(spans), 2048, threads)
    return spans, scores


def scorer_inputs(evidence: Array, form_scores: Array) -> Array:
    return np.concatenate([evidence, form_scores.clip(-12)[..., None] / 3, np.ones_like(evidence[..., :1])], 2)


def probabilities(scores: Array, spans: Array) -> Array:
    """A softmax over each shortlist and "no idiom", whose score is 0."""
    odds = np.exp(np.where(spans > 0, scores.clip(_IMPOSSIBLE, -_IMPOSSIBLE), _IMPOSSIBLE))
    return odds / (1 + odds.sum(1, keepdims=True))


def _sums_by(keys: Array, values: Array) -> Array:
    groups = np.unique(keys, return_inverse=True)[1].reshape(keys.shape)
    return np.bincount(groups.ravel(), values.ravel())[groups]


def peer_evidence(words: Words, snippets: Snippets, spans: Array, scores: Array) -> tuple[Array, Array, Array]:
    """Each span's skeleton hash, how strongly other snippets vote for it, and the entropy of what follows it there."""
    keys, votes = np.empty(spans.shape, np.uint64), probabilities(scores, spans)
    for part in slices(len(spans), _SNIPPETS_AT_ONCE):
        keys[part] = span_keys(skeleton_rows(words, snippets.where(part)), spans[part])
    own = np.zeros_like(votes)
    for rank in range(SHORTLIST):
        own += votes[:, rank, None] * (keys == keys[:, rank, None])
    following = np.take_along_axis(snippets.ids, np.minimum(column_of(spans) + 1, kernels.WINDOW - 1), 1)
    totals = _sums_by(keys, votes) + 1e-9
    surprise = -np.log(_sums_by(keys + following.astype(np.uint64), votes) / totals + 1e-9)
    return keys, np.log1p((totals - own).clip(0)), _sums_by(keys, votes * surprise) / totals


def _lexicon_columns(words: Words, snippets: Snippets, spans: Array, keys: Array, lexicon: Lexicon) -> list[Array]:
    """Whether a span is an entry, part of one or around one, and which of its words share an entry."""
    kinds, skeletons = words.kinds.current()[snippets.ids], skeleton_rows(words, snippets)
    strict_keys = span_keys(np.where(np.isin(kinds, DETERMINERS), words.quote, skeletons), spans)
    listed, partial, exact = map(np.isin, (keys, keys, strict_keys), lexicon.hashes)
    inside, around = np.zeros((2, *spans.shape), bool)
    for rank in range(SHORTLIST):
        entry, other = spans[:, rank, None], exact[:, rank, None] & (keys != keys[:, rank, None])
        inside, around = inside | other & (spans & ~entry == 0), around | other & (entry & ~spans == 0)
    content = masks_of(kinds == CONTENT)[:, None]
    partners = kernels.partners_in_lexicon(skeletons, content[:, 0], lexicon.word_pairs)
    linked = np.zeros_like(spans)
    for column in range(kernels.WINDOW):
        linked |= (partners[:, column, None] & ~(1 << column)) * (spans >> column & 1)
    is_known = masks_of(partners > 0)[:, None]
    supported, alone, missing = (
        np.bitwise_count(mask).clip(0, 3) for mask in (spans & linked, spans & content & ~linked, linked & ~spans)
    )
    return [
        listed, exact, exact * np.log(np.bitwise_count(spans) + 1e-3), partial & ~listed, inside, around,
        exact.any(1, keepdims=True) & ~listed, supported, alone, missing, (supported > 0) & (alone == 0),
        spans & content & ~is_known > 0,
    ]  # fmt: skip


def final_inputs(
    words: Words, snippets: Snippets, spans: Array, scores: Array, form_scores: Array, peers: tuple[Array, ...],
    lexicon: Lexicon | None,
) -> Array:  # fmt: skip
    keys, votes, entropy = peers
    lengths = np.bitwise_count(spans)
    gapped = lengths <= column_of(spans) - column_of(spans & -spans)
    capitals = np.take_along_axis(snippets.capitals, column_of(spans), 1)
    columns = [
        scores,
        form_scores.clip(-12),
        np.ones_like(scores),
        votes,
        votes > 0.1,
        entropy,
        np.log(lengths + 1e-3),
        gapped,
        capitals,
    ]
    if lexicon:
        columns += _lexicon_columns(words, snippets, spans, keys, lexicon)
    return np.stack(columns, 2, dtype=np.float32, casting="unsafe")


def by_first_occurrence(keys: Array) -> tuple[Array, Array]:
    """Where each distinct key first occurs, and each key's number in that order. Hashes of ids differ between runs."""
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[groups]


def first_of_each_passage(snippets: Snippets) -> tuple[Array, Array]:
    """One snippet of each distinct wording, so that boilerplate counts once; and each snippet's among them."""
    keys = span_keys(snippets.ids, np.full((len(snippets.ids), 1), (1 << kernels.WINDOW) - 1))[:, 0]
    return by_first_occurrence(keys + snippets.markers.astype(np.uint64))


@dataclass
class Ranker:
    words: Words
    counter: PhraseCounter | None
    background: PhraseCounter | None
    lexicon: Lexicon | None
    threads: int | None

    def _count_scores(self, weights: Weights, snippets: Snippets, spans: Array, form_scores: Array) -> Array:
        parts = slices(len(spans), _SNIPPETS_A_THREAD)
        asked = list(
            ordered_map(lambda part: Questions(self.words, snippets.where(part), spans[part]), parts, self.threads)
        )
        counted = count_in_groups(self.counter, [each.paths for each in asked]) if self.counter else [[] for _ in asked]

        def score(at: int) -> Array:
            own = asked[at].answers(counted[at], has_views=isinstance(self.counter, StreamCounter))
            evidence = asked[at].features(own.plus(asked[at].from_background(self.background)))
            return np.maximum(scorer_inputs(evidence, form_scores[parts[at]]) @ weights.hidden, 0) @ weights.output

        with single_threaded_blas():
            return np.concatenate(list(ordered_map(score, range(len(parts)), self.threads)))

    def _final_weights(self, weights: Weights, inputs: Array) -> Array:
        """That a dictionary lacks a phrase counts against it. That a short list does says nothing."""
        if not self.lexicon:
            return weights.final
        plain = np.pad(weights.final, (0, inputs.shape[2] - len(weights.final)))
        is_listed = inputs[:, :, len(weights.final), None].any(1, keepdims=True)
        trust = np.where(is_listed, 1, min(len(self.lexicon.entries) / _ENTRIES_OF_A_DICTIONARY, 1)).astype(np.float32)
        return trust * weights.final_with_lexicon + (1 - trust) * plain

    def delimit(self, snippets: Snippets) -> tuple[Array, Array]:
        """Each snippet's idiom as a mask (0 for none), and the probability that it is right."""
        firsts, passages = first_of_each_passage(snippets)
        snippets, weights = snippets.where(firsts), Weights.load(self.words.language.extractor is not None)
        spans, form_scores = shortlist(weights.form, self.words, snippets, self.lexicon, MARKED_STYLE, self.threads)
        scores = np.empty_like(form_scores)
        for part in slices(len(spans), _SNIPPETS_AT_ONCE):
            scores[part] = self._count_scores(weights, snippets.where(part), spans[part], form_scores[part])
        peers = peer_evidence(self.words, snippets, spans, scores)

        def settle(part: slice) -> None:
            inputs = final_inputs(
                self.words, snippets.where(part), spans[part], scores[part], form_scores[part],
                tuple(column[part] for column in peers), self.lexicon,
            )  # fmt: skip
            scores[part] = probabilities((inputs * self._final_weights(weights, inputs)).sum(2), spans[part])

        map_slices(settle, len(spans), 10 * _SNIPPETS_A_THREAD, self.threads)
        best = scores.argmax(1)
        chances = scores[np.arange(len(best)), best]
        is_marker = (self.words.kinds.current()[snippets.ids] == CONTENT) & (skeleton_rows(self.words, snippets) < 0)
        masks = spans[np.arange(len(best)), best] & ~masks_of(is_marker)
        return (masks * ((chances >= LEAST_PROBABILITY) & (np.bitwise_count(masks) > 1)))[passages], chances[passages]
