"""The tokens on each side of a marker, as fixed-width arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..corpus.blocks import Block, tokenize_texts
from ..corpus.folding import character_classes
from ..corpus.vocabulary import BOUNDARY, Vocabulary
from ..kernels import spans
from ..kernels.jit import Array
from ..kernels.spans import SIDE, WINDOW
from ..kernels.tagger import MARGIN
from ..kernels.tokenize import UPPER
from ..ngrams.phrase_counts import Paths
from ..relations.extractor import Extractor, FastParser
from ..support.recipes import Recipe
from .language import LONGEST_MARKER
from .markers import MarkerFinder, Marks
from .words import Words


class Snippets(NamedTuple):
    """A row each. `ids` leaves the marker out, and is 0 beyond the paragraph; `marker_ids` is filled with -1."""

    markers: Array
    marker_ids: Array
    ids: Array
    tags: Array
    capitals: Array

    def where(self, wanted: Array | slice) -> "Snippets":
        return Snippets(*(column[wanted] for column in self))

    @classmethod
    def joined(cls, parts: Sequence["Snippets"]) -> "Snippets":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class SnippetCutter(Recipe):
    def __init__(self, words: Words, tagged: bool) -> None:
        self.words, self.finder = words, MarkerFinder(words)
        path = words.language.folder("extractor") if tagged else None
        self._parser = FastParser(Extractor.load(path), words.vocabulary, Vocabulary(fold=False)) if path else None

    def checksum(self) -> int | None:
        return self._parser.extractor.checksum if self._parser else None

    def _tags(self, block: Block, tokens: Array) -> Array:
        """Only the tokens near a marker, and in its paragraph, are tagged."""
        if self._parser is None or not tokens.size:
            return np.zeros(tokens.shape, np.uint8)
        runs = (tokens[:, :1] + np.arange(-3, WINDOW + LONGEST_MARKER + 4)).clip(0, len(block.ids) - 1)
        paragraphs = np.cumsum(block.ids[runs] == BOUNDARY, 1)
        runs *= paragraphs == paragraphs[:, 3 + SIDE, None]
        runs[:, 0] = runs[:, -1] = 0
        near = runs.ravel()
        tags = self._parser.tag(Block(block.chunk, block.ids[near], block.starts[near], block.ends[near], 0, 0))[1]
        return np.take_along_axis(tags[MARGIN:-MARGIN].reshape(runs.shape), tokens - tokens[:, :1] + 3, 1)

    def cut(self, block: Block, marks: Marks) -> tuple[Snippets, Array]:
        """The snippets, and the token in each of their cells."""
        steps = np.arange(SIDE)
        tokens = np.hstack([marks.befores[:, None] - steps[::-1], marks.afters[:, None] + steps])
        inside = block.ids.take(tokens, mode="clip") != BOUNDARY
        inside[:, SIDE:] = np.logical_and.accumulate(inside[:, SIDE:], 1)
        inside[:, SIDE - 1 :: -1] = np.logical_and.accumulate(inside[:, SIDE - 1 :: -1], 1)
        tags = self._tags(block, tokens) * inside
        tokens *= inside
        own = marks.firsts[:, None] + np.arange(LONGEST_MARKER)
        marker_ids = np.where(own <= marks.lasts[:, None], block.ids.take(own, mode="clip").astype(np.int32), -1)
        lead, follower = (block.chunk.text[block.starts[tokens] + at].astype(np.int32) for at in (0, 1))
        points = np.where(lead < 0x80, lead, np.where(lead < 0xE0, (lead & 31) << 6 | follower & 63, 0))
        capitals = (character_classes()[points] == UPPER) & inside
        return Snippets(
            marks.markers.astype(np.int16), marker_ids, block.ids[tokens].astype(np.int32), tags, capitals
        ), tokens

    def cut_texts(self, texts: Sequence[str]) -> tuple[Snippets, Array, Array]:
        """One snippet for each text with a marker: the most reliable, then the most central.

        Also which texts those are, and the character range of each cell.
        """
        block, firsts, lengths = tokenize_texts(texts, self.words.vocabulary)
        marks = self.finder.find(block)
        owners = np.searchsorted(firsts, marks.firsts, "right") - 1
        reliability = np.array([marker.reliability for marker in self.words.language.markers])[marks.markers]
        order = np.lexsort((abs(marks.firsts - firsts[owners] - lengths[owners] / 2), -reliability, owners))
        chosen = order[np.unique(owners[order], return_index=True)[1]]
        snippets, tokens = self.cut(block, marks.where(chosen))
        characters = np.append(0, np.cumsum(block.chunk.text & 0xC0 != 0x80, dtype=np.int32))
        ranges = characters[np.stack([block.starts[tokens], block.ends[tokens]], 2)]
        ranges -= characters[block.chunk.record_starts[owners[chosen]]][:, None, None]
        return snippets, owners[chosen], ranges.astype(np.int32)


def paths_under(rows: Array, masks: Array) -> Paths:
    """For each of a row's masks, the path of its words under the mask."""
    return Paths(*spans.select_words(np.ascontiguousarray(rows, np.int32), np.ascontiguousarray(masks, np.int64)))


def span_keys(rows: Array, masks: Array) -> Array:
    """A hash of the words under each mask."""
    return spans.hash_paths(*paths_under(rows, masks)[:2]).reshape(masks.shape)


def final_counts(paths: Paths, counts: Array, drop: int = 0) -> Array:
    """The count of each whole path, less its last `drop` words; 0 if none are left."""
    ends = paths.edges[1:] - drop
    return np.where(ends > paths.edges[:-1], counts.take(ends - 1, mode="clip"), 0) if len(counts) else ends * 0


def cells(masks: Array) -> Array:
    """Masks as rows of booleans over a window."""
    return (masks[..., None] >> np.arange(WINDOW) & 1).astype(bool)


def masks_of(chosen: Array) -> Array:
    return chosen @ (1 << np.arange(chosen.shape[-1]))
