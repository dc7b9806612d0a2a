"""Carries a treebank's annotation over to the project's tokens, as answers to learn from."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..corpus.blocks import Block
from ..corpus.folding import fold_word
from ..corpus.treebanks import ParsedChunk
from ..corpus.vocabulary import BOUNDARY, PerWord, Vocabulary
from ..kernels import conllu, linker, tagger
from ..kernels.jit import Array
from ..support.errors import FastmetaError
from .extractor import SPACY_STYLE, TREEBANK_STYLE, describe_block
from .trees import Labels, Trees

_CLASSES = ("NOUN", "PROPN", "ADJ", "NUM", "ADV", "DET", "PRON", "AUX", "ADP", "PART", "CCONJ", "SCONJ", "PUNCT")
_TAG_OF_CLASS = {name: getattr(tagger, name) for name in _CLASSES} | {"VERB": tagger.VERB_PRESENT}
# The first feature that a word has decides.
_REFINEMENTS = {
    tagger.NOUN: {
        "Case=Nom": tagger.NOUN_SUBJECT, "Case=Acc": tagger.NOUN_OBJECT, "Case=Gen": tagger.NOUN_GENITIVE,
        "Case=": tagger.NOUN_OBLIQUE, "Number=Plur": tagger.NOUN_PLURAL, "Number=Ptan": tagger.NOUN_PLURAL,
    },
    tagger.VERB_PRESENT: {
        "VerbForm=Inf": tagger.VERB_BASE, "Mood=Imp": tagger.VERB_BASE, "VerbForm=Ger": tagger.VERB_ING,
        "VerbForm=Conv": tagger.VERB_ING, "Tense=Pres|VerbForm=Part": tagger.VERB_ING,
        "VerbForm=Part": tagger.VERB_PARTICIPLE, "Tense=Past": tagger.VERB_PAST,
    },
    tagger.PRON: {"Poss=Yes": tagger.POSSESSIVE},
}  # fmt: skip
_SENTENCES_IN_A_PARAGRAPH = 6


@dataclass
class Examples:
    """Tokens of running text. A row of `answers` is the tag, the relation, and the distance to the head."""

    ids: Array
    shapes: Array
    answers: Array
    style: int
    lemmas: Counter[tuple[str, int, str]]


def _tags(chunk: ParsedChunk, classes: Labels) -> Array:
    tags = classes.map(lambda name: _TAG_OF_CLASS.get(name, tagger.OTHER))
    features = Labels.of_column(chunk, conllu.FEATS)
    refined = tags.copy()
    for tag, options in _REFINEMENTS.items():
        by_features = [next((new for key, new in options.items() if key in name), tag) for name in features.names]
        refined[tags == tag] = np.array(by_features)[features.codes[tags == tag]]
    return refined


def _count_lemmas(words: Array, tags: Array, lemmas: Labels, vocabulary: Vocabulary) -> Counter[tuple[str, int, str]]:
    keys, counts = np.unique(
        words.astype(np.int64) << 32 | lemmas.codes.astype(np.int64) << 5 | tags, return_counts=True
    )
    names = (fold_word(lemmas.names[code]) for code in (keys >> 5 & (1 << 27) - 1).tolist())
    seen: Counter[tuple[str, int, str]] = Counter()
    for key, count in zip(
        zip(vocabulary.words(keys >> 32), (keys & 31).tolist(), names, strict=True), counts.tolist(), strict=True
    ):
        seen[key] += count
    return seen


def treebank_chunk(block: Block) -> ParsedChunk:
    if not isinstance(block.chunk, ParsedChunk):
        raise FastmetaError(f"{block.chunk.file or 'the input'}: not a CoNLL-U treebank")
    return block.chunk


def align(block: Block, vocabulary: Vocabulary, traits: PerWord) -> Examples:
    chunk = treebank_chunk(block)
    trees = Trees.of_treebank(chunk)
    tags, (relations, targets, _) = _tags(chunk, trees.classes), trees.links()
    unlinked = np.select(
        [trees.roles.among("compound", "flat"), trees.roles.among("conj")],
        [linker.COMPOUND, linker.CONJUNCT],
        linker.UNLINKED,
    )
    # Sentences run on, as in real text, unless the treebank starts a paragraph there.
    opens = chunk.opens_paragraph | (
        not chunk.opens_paragraph.any() and np.arange(len(chunk.first_words)) % _SENTENCES_IN_A_PARAGRAPH == 0
    )
    following = np.append(opens, True)[np.searchsorted(chunk.record_starts, block.starts)]
    kept = np.flatnonzero((block.ids != BOUNDARY) | following)
    starts, ends, ids = block.starts[kept], block.ends[kept], block.ids[kept]
    token_of = np.maximum(np.searchsorted(starts, trees.spans[:, 1]) - 1, 0)
    answers = np.tile(np.array([tagger.GLUE, linker.UNLINKED, 0], np.int8), (len(ids), 1))
    distances = np.clip(token_of[targets] - token_of, -127, 127)
    # Where a token holds several words, the first one counts.
    answers[token_of[::-1]] = np.stack([tags, np.where(relations < 0, unlinked, relations), distances], 1)[::-1]
    closers = token_of[np.append(trees.first_words[1:], len(tags)) - 1]
    answers[closers[answers[closers, 0] == tagger.PUNCT], 0] = tagger.STOP
    answers[ids == BOUNDARY] = tagger.BREAK, linker.UNLINKED, 0
    whole = (starts[token_of] == trees.spans[:, 0]) & (ends[token_of] == trees.spans[:, 1])
    whole &= (tags >= tagger.NOUN) & (tags <= tagger.ADJ)
    lemmas = _count_lemmas(
        ids[token_of[whole]], tags[whole], Labels(trees.lemmas.codes[whole], trees.lemmas.names), vocabulary
    )
    shapes = describe_block(block, traits)[tagger.MARGIN + kept, tagger.SHAPE].astype(np.uint8)
    return Examples(ids, shapes, answers, SPACY_STYLE if "ROOT" in trees.roles.names else TREEBANK_STYLE, lemmas)
