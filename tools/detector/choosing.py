"""Chooses the text that the teacher scores, so that the student sees each vivid word in many uses."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fastmeta.kernels.relation_codes import AMOD, COP, IOBJ, NMOD, OBJ, SUBJ
from fastmeta.metaphors.detection.phrases import pairs_as_sentences
from fastmeta.metaphors.model.saved import load_model
from fastmeta.metaphors.naming.lexicon import listed_senses, read_lists, source_names, split_list

from .reading import Reader
from .text import UNLABELLED, Lessons, Sentences

# The share of each corpus's sentences that is taken whatever they hold. Press releases and fiction are nearest to
# what users bring, and there is little of them.
SHARES = {"wikipedia": 0.22, "un_debates": 0.3, "court": 0.3, "congress": 6, "books": 3}
# Further sentences for each listed word, as far as there are any.
SENTENCES_A_WORD = 400
ATTESTED_PAIRS, RANDOM_PAIRS, IMAGES = 400_000, 200_000, 120_000
# Ways to liken one noun to another. Open text has too few of each for rare nouns.
_IMAGES = (
    "My {0} is a {1}.", "This {0} is just a {1}.", "The {0} was like a {1}.",
    "That {0} has become the {1} of the people.", "The {0} moved like a {1}.", "The {0} {1} goes on.",
    "They spoke of the {0}'s {1}.", "We saw a {1} of {0}.", "The {0} and the {1} are here.", "A {0} is near the {1}.",
    "The {0} is a real {1} for us.",
)  # fmt: skip


def _made_up_sentences(random: np.random.Generator, scale: float) -> Iterator[str]:
    """Pairs as `metaphors score` reads them, both attested and random, and images."""
    model, counts = load_model(), load_model().counts.tocoo()
    by_class = {
        name: [sense.word for sense in listed_senses() if sense.word_class == name]
        for name in ("noun", "verb", "adjective")
    }
    listed = {word for words in by_class.values() for word in words}
    is_listed = np.array([predicate.partition(" ")[0] in listed for predicate in model.predicates])
    # Each predicate gets its turn, and the listed ones more.
    weights = np.sqrt(counts.data / model.feature_totals[counts.row]) * (1 + 4 * is_listed[counts.row])
    entries = random.choice(len(weights), int(ATTESTED_PAIRS * scale), False, weights / weights.sum())
    features = counts.row[entries]
    yield from pairs_as_sentences(
        [model.nouns[at] for at in counts.col[entries]],
        model.relations[features],
        [model.predicates[at] for at in features],
    )[0]
    topical = [noun for nouns in read_lists("targets")["topics"].values() for noun in split_list(nouns)]
    nouns = topical + model.nouns[:6000]
    predicates = dict.fromkeys((SUBJ, OBJ, IOBJ), by_class["verb"]) | {
        AMOD: by_class["adjective"],
        COP: by_class["noun"],
    }
    predicates[NMOD] = [f"{noun} of" for noun in by_class["noun"]]

    def one_of(choices: list[str] | tuple[str, ...]) -> str:
        return choices[random.integers(len(choices))]

    for relation in random.choice(
        [SUBJ, SUBJ, OBJ, OBJ, OBJ, IOBJ, AMOD, NMOD, COP], int(RANDOM_PAIRS * scale)
    ).tolist():
        yield from pairs_as_sentences([one_of(nouns)], [relation], [one_of(predicates[relation])])[0]
    for _ in range(int(IMAGES * scale)):
        yield one_of(_IMAGES).format(one_of(nouns), one_of(by_class["noun"]))


def choose_text(reader: Reader, files: list[Path], labelled: Lessons, scale: float) -> Lessons:
    """In random order. `scale` is the share of the usual amount to take."""
    random, corpora = np.random.default_rng(0), [reader.sentences(file) for file in files]
    text = Sentences.joined(corpora)
    words = reader.listed_words(text.tokens)[0]
    shares = np.repeat([SHARES[file.stem] for file in files], [len(corpus.lengths) for corpus in corpora])
    wanted = (SENTENCES_A_WORD / np.bincount(words).clip(1)).astype(np.float32)
    chances = scale * (shares + np.maximum.reduceat(wanted[words], text.starts))
    chosen = text.only(np.flatnonzero(random.random(len(chances)) < chances))
    whole = Sentences.joined([chosen, reader.sentences(_made_up_sentences(random, scale**0.6))])
    whole = Lessons.joined([Lessons.unlabelled(whole), labelled])
    return whole.only(random.permutation(len(whole.lengths)))


def lexicon_lessons(reader: Reader, text: Sentences) -> Lessons:
    """A sentence for each word that has one source. It teaches that source, not whether the word is metaphorical."""
    words, sources = reader.listed_words(text.tokens)
    distinct, firsts = np.unique(words, return_index=True)
    labels = np.full(len(words), UNLABELLED, np.int8)
    labels[firsts] = [source_names().index(sources[word]) if sources[word] else UNLABELLED for word in distinct]
    chosen = np.flatnonzero(np.maximum.reduceat(labels, text.starts) != UNLABELLED)
    lessons = Lessons.unlabelled(text)
    lessons.sources = labels
    return lessons.only(chosen)
