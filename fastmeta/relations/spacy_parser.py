"""Parses a block's paragraphs with spaCy."""

import threading
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ..corpus.blocks import Block
from ..corpus.sentences import Sentences
from ..corpus.vocabulary import BOUNDARY, Vocabulary
from ..kernels.jit import Array
from ..support.errors import FastmetaError, require_extra
from ..support.recipes import checksum_of_files
from ..support.threads import stop_if_abandoned
from .instances import Instances
from .trees import Labels, Trees

DEFAULT_PIPELINE = "en_core_web_sm"
_LONGEST_PARAGRAPH, _BYTES_AT_ONCE = 2000, 20_000
# What relations are read from, and what sets it.
_NEEDED = {"DEP": "parser", "POS": "part-of-speech tagger", "LEMMA": "lemmatizer"}


def trees_of_document(document: Any, offset: int = 0) -> dict[str, Array]:
    """A spaCy Doc's annotation as columns, with byte spans from `offset`."""
    columns = document.to_array(["LEMMA", "POS", "DEP", "HEAD", "IDX", "LENGTH", "SENT_START"])
    heads, starts, lengths, opens = columns[:, 3:].astype(np.int64).T
    text = np.frombuffer(document.text.encode() + b" ", np.uint8)
    byte_of = offset + np.flatnonzero(text & 0xC0 != 0x80)
    return {
        "labels": columns[:, :3],
        "heads": heads,
        "spans": byte_of[np.stack([starts, starts + lengths], 1)],
        "opens": opens,
    }


def join_documents(parts: list[dict[str, Array]], strings: Any) -> Trees:
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    distinct = (np.unique(column, return_inverse=True) for column in joined["labels"].T)
    lemmas, classes, roles = (Labels(codes, [strings[key] for key in keys.tolist()]) for keys, codes in distinct)
    heads = np.where(joined["heads"] == 0, -1, joined["heads"] + np.arange(len(joined["heads"])))
    return Trees(lemmas, classes, roles, heads, joined["spans"], np.union1d(0, np.flatnonzero(joined["opens"] == 1)))


def pipeline_checksum(pipeline: str) -> int | None:
    """Of its files and spaCy's version. None if it is missing, which loading it will report."""
    spacy = require_extra("spacy", "spacy", "--parser spacy")
    folder = spacy.util.get_package_path(pipeline) if spacy.util.is_package(pipeline) else Path(pipeline)
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file.suffix != ".pyc")
    return checksum_of_files(files, spacy.__version__) if files else None


def _require_annotation(pipeline: Any, name: str) -> None:
    """Components have any names, so only a trial shows what they set."""
    trial = pipeline("The new laws have fuelled resentment.")
    if missing := [part for attribute, part in _NEEDED.items() if not trial.has_annotation(attribute)]:
        advice = f"use one that has, such as {DEFAULT_PIPELINE}"
        raise FastmetaError(f"the spaCy pipeline {name} has no {', and no '.join(missing)}; {advice}")


class SpacyParser:
    def __init__(self, pipeline: str, vocabulary: Vocabulary, lemmas: Vocabulary) -> None:
        spacy = require_extra("spacy", "spacy", "--parser spacy")
        try:
            self._pipeline = spacy.load(pipeline, exclude=["ner"])
        except OSError:
            raise FastmetaError(f"spaCy has no pipeline {pipeline}; try: python -m spacy download {pipeline}") from None
        _require_annotation(self._pipeline, pipeline)
        self._lemmas, self._lock = lemmas, threading.Lock()
        self._sentences = Sentences(vocabulary, self._pipeline.lang)

    def __call__(self, block: Block) -> Instances:
        breaks = np.flatnonzero(block.ids == BOUNDARY).tolist()
        firsts = [range(before + 1, after, _LONGEST_PARAGRAPH) for before, after in pairwise(breaks)]
        pieces = np.array([(at, min(at + _LONGEST_PARAGRAPH, each.stop) - 1) for each in firsts for at in each], int)
        starts, ends = pieces.reshape(-1, 2).T
        texts = [text.replace("\n", " ").replace("\r", " ") for text in block.texts(starts, ends)] or ["."]
        offsets = block.starts[starts].tolist() or [0]
        with self._lock:
            parts: list[dict[str, Array]] = []
            for _, batch in groupby(zip(offsets, texts, strict=True), lambda each: each[0] // _BYTES_AT_ONCE):
                stop_if_abandoned()
                places, paragraphs = zip(*batch, strict=True)
                parts += map(trees_of_document, self._pipeline.pipe(paragraphs), places)
            found = join_documents(parts, self._pipeline.vocab.strings).instances(self._lemmas)
        edges = np.hstack([found.noun_spans, found.predicate_spans])
        ranges = block.ends.searchsorted(edges.min(1), "right"), block.starts.searchsorted(edges.max(1)) - 1
        return found._replace(sentence_spans=self._sentences.spans(block, *ranges))
