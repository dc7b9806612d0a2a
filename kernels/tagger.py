"""Word classes and sentence ends, chosen from left to right."""

import numpy as np

from .chooser import Choice, Lesson, Network, add_feature, choose_best, learn
from .jit import Array, kernel, step
from .tokenize import LOWER, UPPER, character

# STOP is punctuation that ends a sentence. GLUE is the start of a longer word, such as "e" and "-" in "e-mail".
(
    BREAK, STOP, NOUN, NOUN_PLURAL, NOUN_SUBJECT, NOUN_OBJECT, NOUN_GENITIVE, NOUN_OBLIQUE, PROPN, VERB_PRESENT,
    VERB_PAST, VERB_BASE, VERB_ING, VERB_PARTICIPLE, ADJ, NUM, GLUE, ADV, OTHER, DET, POSSESSIVE, PRON, AUX, ADP, PART,
    CCONJ, SCONJ, PUNCT,
) = range(28)  # fmt: skip
TAGS = 32
# Only the tags below this have lemmas of their own.
INFLECTED_TAGS = NUM
# Columns of a token's traits. WORD is its rank in the lexicon, and CLASS names the tags that it may have.
WORD, CLASS, ONLY_TAG, PREFIX, SUFFIX_2, SUFFIX_3, SUFFIX_4, SHAPE = range(8)
UNKNOWN = 1
MARGIN = 4
_FREQUENT = 1000


@kernel
def affixes(text: Array, starts: Array, ends: Array, traits: Array) -> None:
    """Hash each word's first three characters, and its last two, three and four."""
    for i in range(len(starts)):
        for at in range(starts[i], min(starts[i] + 3, ends[i])):
            traits[i, PREFIX] = traits[i, PREFIX] * 257 + text[at]
        at, hashed = ends[i], 0
        for length in range(1, 5):
            while at > starts[i]:
                at -= 1
                hashed = (hashed * 257 + (48 if 48 <= text[at] <= 57 else text[at])) & 0x7FFFFFFF
                if text[at] & 0xC0 != 0x80:
                    break
            traits[i, SUFFIX_2 + max(length - 2, 0)] = hashed


@kernel
def describe_tokens(
    text: Array, starts: Array, ends: Array, ids: Array, classes: Array, of_word: Array, out: Array
) -> None:
    """Each token's traits, after MARGIN empty rows and before as many."""
    out[:MARGIN] = 0
    out[MARGIN + len(ids) :] = 0
    for i in range(len(ids)):
        for trait in range(SHAPE):
            out[i + MARGIN, trait] = of_word[ids[i], trait]
        kind, after = character(text, np.int64(starts[i]), classes)
        capitals = kind == UPPER and after < ends[i] and character(text, after, classes)[0] != LOWER
        glued = i > 0 and ids[i - 1] != 0 and starts[i] == ends[i - 1]
        out[i + MARGIN, SHAPE] = (1 + kind) << 3 | capitals << 2 | (after == ends[i]) << 1 | glued if ids[i] else 0


@step
def common_word(traits: Array, i: int) -> int:
    """A frequent word itself, else its class."""
    return traits[i, WORD] if traits[i, WORD] < _FREQUENT else _FREQUENT + traits[i, CLASS]


@step
def is_verb(tag: int) -> bool:
    return VERB_PRESENT <= tag <= VERB_PARTICIPLE


@step
def is_finite(tag: int) -> bool:
    return tag == VERB_PRESENT or tag == VERB_PAST or tag == AUX


@step
def _add_features(
    network: Network, choice: Choice, traits: Array, tags: Array, i: int, clause: int, style: int
) -> None:
    here, before, after = traits[i], traits[i - 1], traits[i + 1]
    at = add_feature(network, choice, 0, 1, here[WORD], 0, 0)
    at = add_feature(network, choice, at, 2, before[WORD], 0, 0)
    at = add_feature(network, choice, at, 3, after[WORD], 0, 0)
    at = add_feature(network, choice, at, 4, common_word(traits, i - 2), 0, 0)
    at = add_feature(network, choice, at, 5, common_word(traits, i + 2), 0, 0)
    at = add_feature(network, choice, at, 6, here[SUFFIX_2], here[CLASS] == 0, 0)
    at = add_feature(network, choice, at, 7, here[SHAPE], after[SHAPE], tags[i - 1] <= STOP)
    at = add_feature(network, choice, at, 8, here[SHAPE], before[SHAPE], traits[i + 2, SHAPE])
    at = add_feature(network, choice, at, 9, after[CLASS] or after[SUFFIX_2], 0, 0)
    at = add_feature(network, choice, at, 10, here[CLASS], style, here[SHAPE] >> 2)
    at = add_feature(network, choice, at, 11, common_word(traits, i), common_word(traits, i + 1), 0)
    at = add_feature(network, choice, at, 12, common_word(traits, i + 3), 0, 0)
    if here[WORD] == UNKNOWN or here[WORD] > 5 * _FREQUENT:
        at = add_feature(network, choice, at, 13, here[SUFFIX_3], 0, 0)
        at = add_feature(network, choice, at, 14, here[SUFFIX_4], 0, 0)
        at = add_feature(network, choice, at, 15, here[PREFIX], 0, 0)
    else:
        at = add_feature(network, choice, at, 16, here[WORD], style, here[SHAPE] >> 3)
    at = add_feature(network, choice, at, 17, tags[i - 1], tags[i - 2], tags[i - 3])
    at = add_feature(network, choice, at, 18, tags[i - 1], common_word(traits, i), 0)
    at = add_feature(network, choice, at, 19, tags[i - 1], clause, 0)
    choice.edges[0] = choice.edges[1] = at


@kernel
def tag_tokens(
    network: Network, choice: Choice, traits: Array, first: int, last: int, style: int, tags: Array,
    lesson: Lesson | None,
) -> None:  # fmt: skip
    """Tag the rows from `first` to `last`. `style` tells annotation schemes apart in training."""
    last_verb = finite = 0
    for i in range(first, last):
        if traits[i, WORD] == 0 or traits[i, ONLY_TAG]:
            tag = np.int64(traits[i, ONLY_TAG])
        else:
            _add_features(network, choice, traits, tags, i, 2 * last_verb + finite, style)
            tag = max(np.int64(choose_best(network, choice, 1)[1]), STOP)
            if lesson is not None:
                learn(network, choice, lesson, 1, 0, lesson.answers[i, 0])
        tags[i] = tag
        last_verb = 0 if tag <= STOP else tag if is_verb(tag) or tag == AUX else last_verb
        finite = 0 if tag <= STOP or tag == SCONJ else finite | is_finite(tag)
