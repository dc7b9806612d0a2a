"""The built-in extractor: a lexicon, a tagger, a linker and a lemmatiser over the project's tokens."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache

import numpy as np
import orjson
from numpy.typing import ArrayLike

from ..corpus.blocks import Block
from ..corpus.folding import character_classes
from ..corpus.sentences import Sentences
from ..corpus.vocabulary import BOUNDARY, PerWord, Vocabulary
from ..data import FOLDER
from ..kernels import linker, tagger
from ..kernels.chooser import Network, new_choice
from ..kernels.jit import Array
from ..kernels.relation_codes import AMOD, IOBJ, NMOD
from ..kernels.tagger import MARGIN
from ..support.buffers import thread_buffer
from ..support.folders import FolderWriter, SavedFolder, pack_words, unpack_words
from ..support.outputs import StrPath
from .instances import Instances
from .lemmatizer import Lemmatizer

KIND = "extractor"
ENGLISH = FOLDER / "extractors" / "en"
TREEBANK_STYLE, SPACY_STYLE = 0, 1
_LONGEST_GLUE = 6


@dataclass
class Lexicon:
    """Words by falling frequency, after "" and a place for unknown ones, with each one's CLASS and ONLY_TAG."""

    words: list[str]
    classes: Array

    def traits(self, vocabulary: Vocabulary) -> PerWord:
        ids = vocabulary.ids(self.words)
        ranks = np.full(len(vocabulary) + 1, tagger.UNKNOWN)
        ranks[ids] = np.arange(len(ids))

        def describe(new: slice) -> Array:
            traits = np.zeros((new.stop - new.start, tagger.SHAPE), np.int32)
            traits[:, tagger.WORD] = ranks.take(np.arange(new.start, new.stop), mode="clip")
            traits[:, [tagger.CLASS, tagger.ONLY_TAG]] = self.classes[traits[:, tagger.WORD]]
            tagger.affixes(*vocabulary.spellings(new), traits)
            return traits

        return PerWord(vocabulary, describe, np.int32)


@dataclass
class Extractor:
    lexicon: Lexicon
    tagger: Network
    linker: Network
    lemmatizer: Lemmatizer
    checksum: int | None = None

    def save(self, folder: FolderWriter) -> None:
        lemmas = np.frombuffer(orjson.dumps(asdict(self.lemmatizer), option=orjson.OPT_SORT_KEYS), np.uint8)
        folder.write_compressed(
            "words", words=pack_words(self.lexicon.words), classes=self.lexicon.classes, lemmas=lemmas
        )
        for name, network in (("tagger", self.tagger), ("linker", self.linker)):
            folder.write_array(f"{name}_table", network.table)
            folder.write_array(f"{name}_output", network.output)

    @classmethod
    def load(cls, path: StrPath) -> "Extractor":
        folder = SavedFolder(path, KIND)
        saved = folder.read_compressed("words")
        tagging, linking = (
            Network(folder.read_array(f"{name}_table"), folder.read_array(f"{name}_output"))
            for name in ("tagger", "linker")
        )
        lemmatizer = Lemmatizer(**orjson.loads(saved["lemmas"].tobytes()))
        return cls(
            Lexicon(unpack_words(saved["words"]), saved["classes"]), tagging, linking, lemmatizer, folder.checksum
        )


@cache
def english_extractor() -> Extractor:
    """Its lemmatiser learned a parser's mistakes too, which the language's own lemmas mend."""
    extractor = Extractor.load(ENGLISH)
    extractor.lemmatizer.language = "en"
    return extractor


def describe_block(block: Block, of_word: PerWord) -> Array:
    traits = thread_buffer("traits", (len(block.ids) + 2 * MARGIN) * 8, np.int32).reshape(-1, 8)
    text = block.chunk.text
    tagger.describe_tokens(text, block.starts, block.ends, block.ids, character_classes(), of_word.current(), traits)
    return traits


def with_wide_breaks(block: Block) -> Block:
    """Features look a few tokens around, and must not see the next paragraph, which may be another text's."""
    breaks = np.flatnonzero(block.ids == BOUNDARY).repeat(MARGIN - 1)
    ids, starts, ends = (np.insert(each, breaks, each[breaks]) for each in (block.ids, block.starts, block.ends))
    return Block(block.chunk, ids, starts, ends, 0, 0)


class PerReading:
    """A number above 0 for each word under each tag up to ADV. `describe` gets the words and tags of new readings."""

    def __init__(self, vocabulary: Vocabulary, describe: Callable[[list[str], list[int]], ArrayLike]) -> None:
        self._vocabulary, self._describe = vocabulary, describe
        self._known = PerWord(vocabulary, lambda new: np.zeros((new.stop - new.start, tagger.ADV + 1)), np.uint32)

    def __call__(self, words: Array, tags: Array) -> Array:
        known = self._known.current()
        values = known[words, tags]
        if len(new := np.flatnonzero(values == 0)):
            readings, inverse = np.unique(words[new].astype(np.int64) * tagger.TAGS + tags[new], return_inverse=True)
            new_words, new_tags = np.divmod(readings, tagger.TAGS)
            described = np.asarray(self._describe(self._vocabulary.words(new_words), new_tags.tolist()))
            known[new_words, new_tags], values[new] = described, described[inverse]
        return values


class FastParser:
    """An extractor at work on the blocks of one vocabulary."""

    def __init__(self, extractor: Extractor, vocabulary: Vocabulary, lemmas: Vocabulary) -> None:
        self.extractor, self._vocabulary, self._lemmas = extractor, vocabulary, lemmas
        self._traits = extractor.lexicon.traits(vocabulary)
        self.sentences = Sentences(vocabulary, extractor.lemmatizer.language)
        self.lemma_ids = PerReading(
            vocabulary, lambda *readings: lemmas.ids(list(map(extractor.lemmatizer, *readings)))
        )

    def tag(self, block: Block) -> tuple[Array, Array]:
        """Each token's traits and tag, with margins."""
        traits, network = describe_block(block, self._traits), self.extractor.tagger
        tags = np.zeros(len(traits), np.uint8)
        tagger.tag_tokens(network, new_choice(network), traits, MARGIN, len(tags) - MARGIN, TREEBANK_STYLE, tags, None)
        return traits, tags

    def _words_at(self, block: Block, tags: Array, tokens: Array) -> tuple[Array, Array]:
        """The lemmas and spans of the words that end with these tokens."""
        lemmas, firsts = self.lemma_ids(block.ids[tokens], tags[tokens]), tokens.copy()
        glued = np.flatnonzero(tags[tokens - 1] == tagger.GLUE)
        for _ in range(_LONGEST_GLUE):
            at = firsts[glued]
            glued = glued[(tags[at - 1] == tagger.GLUE) & (block.starts[at] == block.ends[at - 1])]
            firsts[glued] -= 1
            pieces = zip(
                self._vocabulary.words(block.ids[firsts[glued]]), self._lemmas.words(lemmas[glued]), strict=True
            )
            lemmas[glued] = self._lemmas.ids(list(map("".join, pieces)))
            if not len(glued):
                break
        return lemmas, np.stack([block.starts[firsts], block.ends[tokens]], 1)

    def __call__(self, block: Block) -> Instances:
        block = with_wide_breaks(block)
        (traits, tags), network = self.tag(block), self.extractor.linker
        links, state = thread_buffer("links", 3 * len(tags), np.int64).reshape(-1, 3), np.zeros(len(tags), np.uint16)
        count = linker.link_tokens(
            network, new_choice(network), traits, tags, MARGIN, len(tags) - MARGIN, TREEBANK_STYLE, state, links, None
        )
        markers = linker.nearest_prepositions(tags, links[:count]) - MARGIN
        words, relations, heads = links[:count].T - [[MARGIN], [0], [MARGIN]]
        tags = tags[MARGIN:]
        nouns, predicates = np.where(relations == AMOD, [heads, words], [words, heads])
        noun_ids, noun_spans = self._words_at(block, tags, nouns)
        names, predicate_spans = self._words_at(block, tags, predicates)
        marked = np.flatnonzero(relations == NMOD)
        prepositions = self.lemma_ids(block.ids[markers[marked]], np.zeros(len(marked), np.uint8))
        names[marked] = self._lemmas.pair_ids(names[marked], prepositions)
        sentences = self.sentences.spans(block, np.minimum(words, heads), np.maximum(words, heads))
        found = Instances(
            noun_ids, relations, names, tags[nouns] == tagger.PROPN, noun_spans, predicate_spans, sentences
        )
        has_marker = (relations != NMOD) | (tags[markers] == tagger.ADP)
        return found.where(has_marker & ((relations <= IOBJ) | (tags[heads] != tagger.PROPN)))
