"""The idiom at each marker of a text, judged from that text and the language's background counts alone."""

import numpy as np

from ..corpus.blocks import Block
from ..corpus.jobs import Job
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import Columns
from .citation import join_tokens
from .delimiting import choose_method
from .finding import occurrence_columns
from .language import load_language
from .snippets import SnippetCutter, cells
from .words import Words


class MarkedIdioms(Job):
    task = "Delimiting"

    def __init__(self, lang: StrPath) -> None:
        self._words = Words(load_language(lang))
        if not self._words.language.background:
            raise FastmetaError("this language has no background counts to delimit idioms by; give a lexicon")
        self.vocabulary = self._words.vocabulary
        self._cutter = SnippetCutter(self._words, tagged=True)
        self._method = choose_method("ranker", self._words, None, None, (False, False), 1)

    def __call__(self, block: Block) -> Columns:
        marks = self._cutter.finder.find_own(block)
        snippets, tokens = self._cutter.cut(block, marks)
        masks, records = np.zeros(len(tokens), np.int64), block.chunk.record_of(block.starts[marks.firsts])
        # Snippets vote on each other's spans, and a record's must not depend on its neighbours.
        for record in np.unique(records).tolist():
            masks[records == record] = self._method.delimit(snippets.where(records == record))[0]
        chosen, tokens = cells(masks[masks > 0]), tokens[masks > 0]
        idioms = [
            join_tokens(self.vocabulary.words(block.ids[row[own]])) for row, own in zip(tokens, chosen, strict=True)
        ]
        firsts, lasts = tokens.min(1, where=chosen, initial=len(block.ids)), tokens.max(1, where=chosen, initial=0)
        return occurrence_columns(block, self._words, idioms, firsts, lasts, marks.markers[masks > 0], [])
