"""Turns open text and labelled sentences into arrays, with the product's own tokeniser and tagger."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastmeta.corpus.blocks import Block, tokenize_texts
from fastmeta.corpus.reader import Corpus
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.kernels import tagger
from fastmeta.kernels.detector import MIDDLE, WINDOW
from fastmeta.kernels.tagger import TAGS
from fastmeta.metaphors.naming.lexicon import listed_senses, source_names
from fastmeta.relations.extractor import FastParser, english_extractor, with_wide_breaks

from .text import TARGET_TAGS, UNLABELLED, Array, Lessons, Sentences, Spellings, ranges

SHORTEST_SENTENCE, LONGEST_SENTENCE = 3, 80
STUDENT_WORDS = 72_000
_CONTENT_TAGS = [*range(tagger.NOUN, tagger.NUM), tagger.ADV]
_MARK = re.compile(r"\[(?P<word>[^|\]]+)\|(?P<label>[^\]]+)\]|\{(?P<target>[^}]+)\}")


class Label(NamedTuple):
    """Of the word between two byte offsets in a sentence. `target` is its target's last byte, or its own if none."""

    start: int
    end: int
    metaphorical: int = UNLABELLED
    vivid: int = UNLABELLED
    source: int = UNLABELLED
    target: int = UNLABELLED


Example = tuple[str, list[Label]]


def vua_example(record: dict) -> Example:
    """What MIPVU calls literal is no vivid metaphor either; of the rest, it does not say."""
    ends = np.cumsum([len(word.encode()) + 1 for word in record["words"]]).tolist()
    places = zip([0, *ends], ends, record["labels"], strict=False)
    return " ".join(record["words"]), [Label(*place, UNLABELLED if place[2] else 0) for place in places]


def marked_example(line: str) -> Example:
    """From "A [wave|WATER] of {anger}". In place of a domain, - marks a literal word and ? a metaphor with no image."""

    def unmarked(text: str) -> str:
        return _MARK.sub(lambda mark: mark["word"] or mark["target"], text)

    marks = {mark.lastgroup: mark for mark in _MARK.finditer(line)}
    ends = {kind: len(unmarked(line[: mark.end()]).encode()) for kind, mark in marks.items()}
    start, verdict = ends["label"] - len(marks["label"]["word"].encode()), marks["label"]["label"]
    label = Label(start, ends["label"], 0 if verdict == "-" else UNLABELLED, 0)
    if verdict not in ("-", "?"):
        target = ends["target"] - 1 if "target" in ends else start
        label = Label(start, ends["label"], 1, 1, source_names().index(verdict), target)
    return unmarked(line), [label]


class Reader:
    """Numbers the spellings of all that it reads."""

    def __init__(self) -> None:
        self._words, self._lemmas, self._spellings = Vocabulary(), Vocabulary(fold=False), Vocabulary(fold=False)
        self._parser = FastParser(english_extractor(), self._words, self._lemmas)
        self._shapes: dict[int, int] = {}

    def _tokens(self, block: Block) -> tuple[Block, Array]:
        block = with_wide_breaks(block)
        traits, tags = (each[tagger.MARGIN : -tagger.MARGIN] for each in self._parser.tag(block))
        spellings = self._spellings.encode(block.chunk.text, block.starts, block.ends)
        distinct, firsts = np.unique(spellings, return_index=True)
        self._shapes.update(zip(distinct.tolist(), (traits[firsts, tagger.SHAPE] >> 1).tolist(), strict=True))
        return block, (spellings * TAGS + tags).astype(np.int32)

    def sentences(self, source: Path | Iterable[str]) -> Sentences:
        def of_block(block: Block) -> Sentences:
            block, tokens = self._tokens(block)
            _, starts, lengths = np.unique(self._parser.sentences(block), return_index=True, return_counts=True)
            kept = (lengths >= SHORTEST_SENTENCE) & (lengths <= LONGEST_SENTENCE)
            kept &= (block.starts[starts] >= block.chunk.own[0]) & (block.starts[starts] < block.chunk.own[1])
            return Sentences(tokens[ranges(starts[kept], lengths[kept])], lengths[kept])

        # On one thread, so that spellings get the same numbers in every run.
        return Sentences.joined(list(Corpus(source, paragraphs="line").map(of_block, self._words, 1, "Reading")))

    def lessons(self, examples: Sequence[Example]) -> Lessons:
        block, tokens = self._tokens(tokenize_texts([text for text, _ in examples], self._words)[0])
        is_word, origins = block.ids != 0, block.chunk.record_starts
        starts, ends, tokens = block.starts[is_word], block.ends[is_word], tokens[is_word]
        labels = np.array([(origins[at], *label) for at, (_, own) in enumerate(examples) for label in own])
        origin, start, end, *values, target = labels.T
        firsts, after = ends.searchsorted(origin + start, "right"), starts.searchsorted(origin + end)
        targets = ends.searchsorted(origin + target, "right")
        places = targets - firsts + MIDDLE
        is_possible = (
            (places >= 0) & (places < WINDOW) & (np.isin(tokens[targets] % TAGS, TARGET_TAGS) | (places == MIDDLE))
        )
        columns = np.full((4, len(tokens)), UNLABELLED, np.int8)
        columns[:3, ranges(firsts, after - firsts)] = np.repeat(values, after - firsts, 1)
        columns[3, firsts] = np.where(is_possible & (target != UNLABELLED), places, UNLABELLED)
        # Only content words can be findings.
        columns[1, (tokens % TAGS >= tagger.OTHER) & (columns[0] != UNLABELLED) & (columns[1] == UNLABELLED)] = 0
        lengths = np.diff(starts.searchsorted(origins))
        return Lessons(tokens, lengths[lengths > 0], *columns)

    def listed_words(self, tokens: Array) -> tuple[Array, list[str]]:
        """For each token, a number for its lemma and class if the lexicon lists that, else 0.

        With it comes each number's source, or "" if it has several.
        """
        sources = defaultdict(set)
        for sense in listed_senses():
            sources[sense.word, sense.word_class].add(sense.source)
        numbers = {key: at for at, key in enumerate(sources, 1)}
        readings = np.flatnonzero(np.bincount(tokens))
        readings = readings[np.isin(readings % TAGS, _CONTENT_TAGS[:-1])]
        lemmas = self._parser.lemma_ids(self._words.ids(self._spellings.words(readings // TAGS)), readings % TAGS)
        classes = np.select(
            [readings % TAGS <= tagger.PROPN, readings % TAGS < tagger.ADJ], ["noun", "verb"], "adjective"
        )
        table = np.zeros(tokens.max() + 1, np.int32)
        table[readings] = [
            numbers.get(key, 0) for key in zip(self._lemmas.words(lemmas), classes.tolist(), strict=True)
        ]
        return table[tokens], ["", *(min(own) if len(own) == 1 else "" for own in sources.values())]

    def spellings(self, text: Sentences) -> tuple[Spellings, list[str]]:
        """With the student's words: "" for any unknown one, the lexicon's, and the most frequent in this text."""
        texts = self._spellings.words()
        words = self._words.ids(texts)
        # Names and numbers matter less than other words that are as frequent.
        weights = np.array([1 if spelling.islower() else 0.2 for spelling in texts])
        merits = np.bincount(words, weights * np.bincount(text.tokens // TAGS, minlength=len(texts)))
        merits[np.unique(words[text.tokens[self.listed_words(text.tokens)[0] > 0] // TAGS])] += 1000
        chosen = np.argsort(-merits, kind="stable")[: min(STUDENT_WORDS, np.count_nonzero(merits))]
        rows = np.zeros(len(merits), np.int32)
        rows[chosen] = 1 + np.arange(len(chosen))
        shapes = np.array([self._shapes.get(at, 0) for at in range(len(texts))], np.uint8)
        return Spellings([each or "?" for each in texts], rows[words], shapes), ["", *self._words.words(chosen)]
