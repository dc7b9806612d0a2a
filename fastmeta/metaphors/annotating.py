"""Writes a corpus as CoNLL-U or vertical text, with its metaphors marked."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..corpus.blocks import Block
from ..corpus.jobs import Job
from ..corpus.reader import Corpus
from ..corpus.running import run_job
from ..corpus.shards import Part
from ..corpus.token_lines import WRITERS, Tokens, tokens_of, whole_sentences, with_misc
from ..corpus.treebanks import ParsedChunk
from ..kernels import tagger
from ..support.errors import FastmetaError
from .detection.in_words import Tags, WordTagger

_MARK = "Metaphor=Yes"
# Vertical text has a value in every column.
_UNMARKED = {"conllu": "", "vertical": "0\t-\t-"}


def _marks(tags: Tags, form: str) -> list[str]:
    scores, has_source = tags.scores.tolist(), tags.sources != ""
    if form == "vertical":
        return list(map("1\t{}\t{}".format, scores, np.where(has_source, tags.sources, "-")))
    sources = np.where(has_source, "|MetaphorSource=" + tags.sources, "")
    return list(map(f"{_MARK}|MetaphorScore={{}}{{}}".format, scores, sources))


def _marked_treebank(chunk: ParsedChunk, tags: Tags) -> str:
    """The file's own lines. A word that is several of our tokens takes the mark of the likeliest."""
    if _MARK.encode() in chunk.source.tobytes():
        raise FastmetaError(f"{chunk.file}: has its metaphors marked already; tag the file that it was made from")
    order = np.argsort(-tags.scores, kind="stable")
    words = chunk.spans[:, 0].searchsorted(tags.reading.block.starts[tags.tokens[order]], "right") - 1
    words, likeliest = np.unique(words, return_index=True)
    return with_misc(chunk, words, np.array(_marks(tags, "conllu"), object)[order[likeliest]])


@dataclass
class _Annotations(Job):
    task = "Tagging metaphors"
    tag: WordTagger
    form: str
    fields: list[str]

    def __post_init__(self) -> None:
        self.vocabulary = self.tag.judge.vocabulary

    def __call__(self, block: Block) -> Part:
        tags = self.tag(block)
        if self.form == "conllu" and isinstance(block.chunk, ParsedChunk):
            return {"text": _marked_treebank(block.chunk, tags)}
        reading = tags.reading
        marks = np.full(len(reading.block.ids), _UNMARKED[self.form], object)
        marks[tags.tokens] = _marks(tags, self.form)
        own = reading.own(reading.tokens.tags != tagger.BREAK)
        lemmas = self.tag.judge.lemmas_at(reading, own)
        return tokens_of(
            reading.block, own, reading.tokens.tags, reading.tokens.sentences, lemmas, marks[own], self.fields
        )


def annotated_text(corpus: Corpus, tag: WordTagger, form: str, threads: int | None) -> Iterator[str]:
    parts = run_job(_Annotations(tag, form, corpus.fields), corpus, threads)
    pieces = whole_sentences(part["text"] if "text" in part else Tokens.of_part(part) for part in parts)
    return WRITERS[form](pieces)
