"""Gives each metaphorical word its source domain: from the lexicon, the user's lists, or its nearest listed words."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ...corpus.blocks import tokenize_texts
from ...corpus.lemmas import lemmatize
from ...kernels import senses as kernel
from ...kernels import tagger
from ...kernels.jit import Array
from ...kernels.senses import ANY_CLASS, CLASS_OF_TAG, NO_CLASS, NO_SENSE
from ...relations.extractor import PerReading
from ..detection.network import UNKNOWN, Judge, Judgements, Reading
from .lexicon import WORD_CLASSES, Sense, listed_senses, plain_words, source_names
from .word_lists import Domain

# A word that is not listed may have the source of any of so many listed words that are most like it.
_NEIGHBOURS = 8
# What a unit of likeness (a cosine) counts for, against the logits that the context gives each source.
_LIKENESS_WEIGHT = 10
# A word is looked at if so many of its uses are vivid. "Child" and "product" are listed, but almost never images.
# A rare word has 0.04 before it is seen at all, and must not pass for a novel metaphor on that alone.
_LEAST_VIVID_LISTED, _LEAST_VIVID_UNLISTED = 0.002, 0.08
# A regular ending is no longer than the "ping" of "stepping", and an irregular plural than "knives".
_LONGEST_ENDING, _LONGEST_IRREGULAR = 4, 6
_NO_HEADWORD = 0


class Named(NamedTuple):
    """For each token: its sense or NO_SENSE, whether that is its own and not a neighbour's, and its phrase's tokens."""

    senses: Array
    is_listed: Array
    firsts: Array
    lasts: Array


class Entries(NamedTuple):
    """For each token: its headword, and whether it is a word with no image."""

    heads: Array
    is_plain: Array


def _user_senses(domains: Sequence[Domain]) -> list[Sense]:
    """A phrase may be a verb with its particle or a noun with its modifiers, and so gets both readings.

    A word that is listed in an inflected form stands for its lemma too.
    """
    return [
        Sense(domain.name, "", word, word_class, "")
        for domain in domains
        for word in dict.fromkeys([*domain.words, *lemmatize(domain.words, "en")])
        for word_class in (("verb", "") if " " in word else ("",))
    ]


class Sources:
    """`senses` are ordered by headword, and `is_own` marks those of the user's lists."""

    def __init__(self, judge: Judge, domains: Sequence[Domain] = ()) -> None:
        self._judge, self._lemmatize = judge, judge.parser.extractor.lemmatizer
        own = _user_senses(domains)
        senses = own + listed_senses()
        block, starts, sizes = tokenize_texts([sense.word for sense in senses], judge.vocabulary)
        # A verb's headword ends its first word, as in "spoon-feed" and "iron out". Any other is the last token.
        is_verb = np.array([sense.word_class == "verb" for sense in senses])
        after = np.minimum(is_verb * [sense.word.count(" ") for sense in senses], sizes - 1)
        words = judge.vocabulary.words(block.ids[starts + sizes - 1 - after])
        words = [
            self._lemmatize(word, tagger.NOUN_PLURAL) if size > 1 and not verb and word.endswith("s") else word
            for word, size, verb in zip(words, sizes, is_verb, strict=True)
        ]
        self._heads = {word: at for at, word in enumerate(dict.fromkeys(words), _NO_HEADWORD + 1)}
        heads = np.array(list(map(self._heads.__getitem__, words)))
        order = np.argsort(heads, kind="stable")
        self.senses, self.is_own = [senses[at] for at in order], order < len(own)
        numbers = {source: at for at, source in enumerate(judge.detector.sources)}
        classes = {name: at for at, name in enumerate(WORD_CLASSES)} | {"": ANY_CLASS}
        self._table = kernel.Senses(
            edges=heads[order].searchsorted(np.arange(len(self._heads) + 2)),
            sources=np.where(self.is_own, -1, [numbers.get(sense.source, -1) for sense in self.senses]),
            classes=np.array([classes[sense.word_class] for sense in self.senses]),
            starts=starts[order],
            before=(sizes - 1 - after)[order],
            after=after[order],
            words=block.ids,
        )
        self._classes = defaultdict[str, set[int]](set)
        for word, sense in zip(words, senses, strict=True):
            self._classes[word].add(classes[sense.word_class])
        self._stems = {stem for word in (*self._heads, *dict(plain_words())) for stem in (word, word[:-1])}
        self._entries = PerReading(judge.vocabulary, lambda *readings: list(map(self._entry, *readings)))
        self._neighbours, self._of_class = cache(self._find_neighbours), cache(self._single_words)

    def _forms(self, word: str, tag: int) -> list[str]:
        """What may be its headword, best first. The tagger may be wrong, so other classes' lemmas come last."""
        lemma = self._lemmatize(word, tag) if tag < tagger.INFLECTED_TAGS else word
        # "Stakes" and "broken" have entries of their own, but "fell" is a form of "fall".
        forms = [lemma, word] if CLASS_OF_TAG[tag] == kernel.VERB else [word, lemma]
        if tag == tagger.ADV:
            return [*forms, word.removesuffix("ly"), word.replace("ily", "y")]
        for ending, likely in (("ing", tagger.VERB_ING), ("ed", tagger.VERB_PARTICIPLE), ("s", tagger.NOUN_PLURAL)):
            if word.endswith(ending):
                forms.append(self._lemmatize(word, likely))
        return forms

    def _entry(self, word: str, tag: int) -> int:
        """Its headword and whether it is plain, as one number above 0."""
        is_regular = len(word) > _LONGEST_IRREGULAR and tag not in (tagger.VERB_PAST, tagger.VERB_PARTICIPLE)
        # Most words are none of ours, and lemmatising them would take a tenth of the whole run.
        if is_regular and self._stems.isdisjoint(
            word[:end] for end in range(len(word) - _LONGEST_ENDING, len(word) + 1)
        ):
            return 1 + 2 * _NO_HEADWORD
        forms, word_class = self._forms(word, tag), CLASS_OF_TAG[tag]
        is_plain = any((form, WORD_CLASSES[word_class]) in plain_words() for form in forms[:2])
        known = [form for form in forms if form in self._heads]
        best = min(
            known,
            key=lambda form: (ANY_CLASS not in self._classes[form], word_class not in self._classes[form]),
            default="",
        )
        return 1 + 2 * self._heads.get(best, _NO_HEADWORD) + is_plain

    def entries(self, reading: Reading, tokens: Array) -> Entries:
        """Function words have no headword, and are plain."""
        tags, entries = reading.tokens.tags[tokens], np.ones(len(tokens), np.int64)
        content = np.flatnonzero(CLASS_OF_TAG[tags] != NO_CLASS)
        entries[content] = self._entries(reading.block.ids[tokens[content]], tags[content]) - 1
        return Entries(entries >> 1, (entries & 1).astype(bool))

    def _may_be_novel(self, reading: Reading, tokens: Array, entries: Entries) -> Array:
        rows = reading.tokens.words[tokens]
        return ~entries.is_plain & (self._judge.detector.vividness[rows] >= _LEAST_VIVID_UNLISTED) & (rows != UNKNOWN)

    def _choose(self, reading: Reading, tokens: Array, entries: Entries, logits: Array) -> Array:
        return kernel.choose_senses(self._table, reading.block.ids, reading.tokens.tags, tokens, *entries, logits)

    def candidates(self, reading: Reading) -> tuple[Array, Array]:
        """The block's own tokens that could be given a source, and whether that would be one of the user's."""
        tokens = reading.own(CLASS_OF_TAG[reading.tokens.tags] != NO_CLASS)
        entries = self.entries(reading, tokens)
        is_ever_vivid = self._judge.detector.vividness[reading.tokens.words[tokens]] >= _LEAST_VIVID_LISTED
        is_novel = self._may_be_novel(reading, tokens, entries)
        known = np.flatnonzero(entries.heads != _NO_HEADWORD)
        senses, no_context = np.full(len(tokens), NO_SENSE), np.zeros((len(known), len(source_names())), np.float32)
        senses[known] = self._choose(reading, tokens[known], Entries(*(each[known] for each in entries)), no_context)[
            :, 0
        ]
        is_user_s = (senses != NO_SENSE) & self.is_own[senses]
        kept = (
            ((senses != NO_SENSE) & (is_ever_vivid | (reading.tokens.words[tokens] == UNKNOWN))) | is_user_s | is_novel
        )
        return tokens[kept], is_user_s[kept]

    def _single_words(self, word_class: int) -> tuple[Array, Array, Array]:
        """The lexicon's senses that are one known word of this class, with its vector and that vector's length."""
        detector, table = self._judge.detector, self._table
        word_class = kernel.ADJECTIVE if word_class == kernel.ADVERB else word_class
        senses = np.flatnonzero((table.classes == word_class) & ~self.is_own)
        senses = np.array([at for at in senses.tolist() if self.senses[at].word in detector.rows])
        vectors = detector.likeness[[detector.rows[self.senses[at].word] for at in senses]].astype(np.float32)
        return senses, vectors, np.linalg.norm(vectors, axis=1)

    def _find_neighbours(self, row: int, word_class: int) -> Array:
        """Two rows: the senses of the listed words that are most like the detector's word, and how like it."""
        senses, vectors, lengths = self._of_class(word_class)
        own = self._judge.detector.likeness[row].astype(np.float32)
        # These are sums of small whole numbers, and so exact in any order.
        likeness = np.einsum("ij,j", vectors, own) / lengths / np.linalg.norm(own)
        nearest = np.argpartition(-likeness, _NEIGHBOURS)[:_NEIGHBOURS]
        return np.stack([senses[nearest], likeness[nearest]])

    def name(self, reading: Reading, judged: Judgements) -> Named:
        entries = self.entries(reading, judged.tokens)
        senses, firsts, lasts = self._choose(reading, judged.tokens, entries, judged.sources).T
        is_listed = senses != NO_SENSE
        if len(novel := np.flatnonzero(~is_listed & self._may_be_novel(reading, judged.tokens, entries))):
            tokens = judged.tokens[novel]
            keys = reading.tokens.words[tokens].tolist(), CLASS_OF_TAG[reading.tokens.tags[tokens]].tolist()
            options, likeness = np.array(list(map(self._neighbours, *keys))).transpose(1, 0, 2)
            options = options.astype(np.int64)
            merits = _LIKENESS_WEIGHT * likeness + judged.sources[novel[:, None], self._table.sources[options]]
            senses[novel] = options[np.arange(len(novel)), merits.argmax(1)]
        return Named(senses, is_listed, firsts, lasts)
