"""Learns an extractor from CoNLL-U."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..corpus.lemmas import lemma_dictionary
from ..corpus.reader import CorpusLike, as_corpus
from ..corpus.vocabulary import BOUNDARY, Vocabulary
from ..kernels import linker, tagger
from ..kernels.chooser import Lesson, Network, new_choice, new_network, quantized
from ..kernels.jit import Array
from ..kernels.tagger import MARGIN
from ..support.errors import FastmetaError, require_at_least
from ..support.folders import new_folder
from ..support.outputs import StrPath, protect_inputs
from ..support.stages import tracked
from .examples import Examples, align
from .extractor import KIND, TREEBANK_STYLE, Extractor, Lexicon
from .lemmatizer import Lemmatizer

_MOST_WORDS = 80_000
_MOST_ROWS = 150_000
_PASSAGE_TOKENS = 300
_RATE = 0.35
# A treebank is worth more than a parser's output, and is repeated until it is this share of the text.
_TREEBANK_SHARE = 0.1
_TREEBANK_VOTES = 1_000_000
_FORGETTING = 0.4


def _lexicon(examples: list[Examples], vocabulary: Vocabulary) -> tuple[Lexicon, Array]:
    """The lexicon, and each id's count."""
    table = np.zeros((len(vocabulary), tagger.TAGS), np.int32)
    for each in examples:
        np.add.at(table, (each.ids, each.answers[:, 0]), 4 if each.style == TREEBANK_STYLE else 1)
    counts = np.bincount(np.concatenate([each.ids for each in examples]), minlength=len(table))
    counts[BOUNDARY] = 0
    known = np.lexsort((vocabulary.hashes(), -counts))[: min(np.count_nonzero(counts >= 2), _MOST_WORDS)]
    shares = table[known] / table[known].sum(1, keepdims=True)
    kinds = np.unique((shares > 0.1) @ (1 << np.arange(tagger.TAGS)) * 32 + shares.argmax(1), return_inverse=True)[1]
    only_tags = np.where((shares.max(1) > 0.995) & (counts[known] >= 50), shares.argmax(1), 0)
    classes = np.vstack([np.zeros((2, 2)), np.stack([kinds + 1, only_tags], 1)]).astype(np.int32)
    return Lexicon(["", " ", *vocabulary.words(known)], classes), counts


class _Trainer:
    def __init__(self, examples: list[Examples], traits: Array, counts: Array, epochs: int, seed: int) -> None:
        self._traits, self._counts, self._epochs, self._random = traits, counts, epochs, np.random.default_rng(seed)
        sizes = Counter[int]()
        for each in examples:
            sizes[each.style] += len(each.ids)
        self._rows = int(np.clip(sizes.total() * 2, 1 << 12, _MOST_ROWS))
        repeats = max(1, round(_TREEBANK_SHARE * sizes.total() / max(sizes[TREEBANK_STYLE], 1)))
        self._passages: list[tuple[Examples, slice]] = []
        for each in examples:
            breaks = np.flatnonzero(each.ids == BOUNDARY)
            cuts = breaks[np.unique(breaks // _PASSAGE_TOKENS, return_index=True)[1]].tolist()
            parts = [(each, slice(*ends)) for ends in zip(cuts, [*cuts[1:], len(each.ids)], strict=True)]
            self._passages += parts * (repeats if each.style == TREEBANK_STYLE else 1)

    def _lessons(self, task: str) -> Iterator[tuple[Array, Array, int, float]]:
        """Passages in random order, with a rate that falls to zero. Rare words often pose as unknown."""
        order = np.concatenate([self._random.permutation(len(self._passages)) for _ in range(self._epochs)]).tolist()
        for done, index in enumerate(tracked(task, order, len(order), "passages")):
            each, part = self._passages[index]
            ids = each.ids[part]
            traits, answers = np.zeros((len(ids) + 2 * MARGIN, 8), np.int32), np.zeros((len(ids) + MARGIN, 3), np.int8)
            body = traits[MARGIN:-MARGIN]
            body[:, : tagger.SHAPE], body[:, tagger.SHAPE] = self._traits[ids], each.shapes[part]
            answers[MARGIN:] = each.answers[part]
            forgotten = (self._random.random(len(ids)) < 0.01 + _FORGETTING / np.maximum(self._counts[ids], 1)) & (
                ids > 0
            )
            body[forgotten, : tagger.PREFIX] = tagger.UNKNOWN, 0, 0
            yield traits, answers, each.style, _RATE * (1 - done / len(order))

    def train_tagger(self) -> Network:
        network, squares = new_network(self._rows, tagger.PUNCT + 1, self._random)
        choice = new_choice(network)
        for traits, answers, style, rate in self._lessons("Training the tagger"):
            tags, lesson = np.zeros(len(traits), np.uint8), Lesson(answers, squares, rate)
            tagger.tag_tokens(network, choice, traits, MARGIN, len(answers), style, tags, lesson)
        return quantized(network)

    def train_linker(self, tagging: Network) -> Network:
        network, squares = new_network(self._rows, linker.CONJUNCT + 1, self._random)
        tag_choice, choice = new_choice(tagging), new_choice(network)
        for traits, answers, style, rate in self._lessons("Training the linker"):
            size, lesson = len(traits), Lesson(answers, squares, rate)
            tags, state, links = np.zeros(size, np.uint8), np.zeros(size, np.uint16), np.empty((size, 3), np.int64)
            tagger.tag_tokens(tagging, tag_choice, traits, MARGIN, len(answers), TREEBANK_STYLE, tags, None)
            linker.link_tokens(network, choice, traits, tags, MARGIN, len(answers), style, state, links, lesson)
        return quantized(network)


def train_extractor(
    treebanks: CorpusLike,
    output: StrPath,
    *,
    lang: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> None:
    """Learn an extractor from CoNLL-U files, and save it in the folder `output`.

    lang: a language code whose dictionary supplies the lemmas of words that the treebank lacks.
    """
    corpus, vocabulary = as_corpus(treebanks), Vocabulary()
    require_at_least("epochs", 1 if epochs is None else epochs, 1)
    protect_inputs(output, corpus.files)
    if lang:
        lemma_dictionary(lang)
    with new_folder(output, KIND) as folder:
        shapes_only = Lexicon(["", " "], np.zeros((2, 2), np.int32)).traits(vocabulary)
        examples, lemmas = [], Counter[tuple[str, int, str]]()
        for each in corpus.map(lambda block: align(block, vocabulary, shapes_only), vocabulary, threads, "Reading"):
            votes = _TREEBANK_VOTES if each.style == TREEBANK_STYLE else 1
            lemmas.update({key: count * votes for key, count in sorted(each.lemmas.items())})
            each.lemmas.clear()
            examples.append(each)
        if not any((each.answers[:, 1] < linker.UNLINKED).any() for each in examples):
            raise FastmetaError(f"{corpus.name}: holds no relations to learn from; it needs UPOS, HEAD and DEPREL")
        lexicon, counts = _lexicon(examples, vocabulary)
        epochs = epochs or int(np.clip(30e6 // counts.sum(), 2, 12))
        trainer = _Trainer(examples, lexicon.traits(vocabulary).current(), counts, epochs, seed)
        tagging = trainer.train_tagger()
        Extractor(lexicon, tagging, trainer.train_linker(tagging), Lemmatizer.learn(lemmas, lang)).save(folder)
        folder.facts |= {"options": {"lang": lang, "epochs": epochs, "seed": seed}, **corpus.provenance()}
