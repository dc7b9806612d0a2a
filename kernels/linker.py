"""Links each noun to one nearby verb or noun, or to none, and each adjective to its noun. No tree is built."""

import numpy as np

from . import tagger as tags_
from .chooser import Choice, Lesson, Network, add_feature, choose_best, learn
from .intrinsics import bit_length
from .jit import Array, kernel, step
from .relation_codes import AMOD, IOBJ, NMOD
from .tagger import ADJ, ADP, ADV, AUX, DET, NOUN, PART, PROPN, PUNCT, SHAPE, STOP, WORD, is_finite, is_verb

# Ways to have no link. They are told apart because they inform later choices.
UNLINKED, COMPOUND, CONJUNCT = range(6, 9)
_REACH = 32


@step
def is_noun(tag: int) -> bool:
    return NOUN <= tag <= PROPN


@step
def _symbol(traits: Array, tags: Array, i: int) -> int:
    """A function word itself, else its tag."""
    return 32 + traits[i, WORD] if tags[i] >= DET else np.int64(tags[i])


@step
def _phrase_start(traits: Array, tags: Array, noun: int) -> int:
    start = noun
    while start > noun - 10 and tags[start] != DET and tags[start] != tags_.POSSESSIVE:
        tag, earlier = tags[start - 1], tags[start - 2]
        modifies = is_noun(tag) or ADJ <= tag <= tags_.GLUE or tag == DET or tag == tags_.POSSESSIVE
        hyphen = tag == PUNCT and traits[start, SHAPE] & 1
        possessive = tag == PART and traits[start - 1, SHAPE] & 1 and is_noun(earlier)
        inside = (is_verb(tag) or tag == ADV) and (earlier == DET or earlier == ADJ or traits[start - 1, SHAPE] & 1)
        listed = (tag == tags_.CCONJ or tag == PUNCT) and earlier == ADJ and tags[start] == ADJ
        if not (modifies or hyphen or possessive or inside or listed):
            break
        start -= 1
    return start


@step
def _add_own_features(
    network: Network, choice: Choice, traits: Array, tags: Array, i: int, start: int, history: int, style: int
) -> int:
    tag, before, after = np.int64(tags[i]), _symbol(traits, tags, start - 1), _symbol(traits, tags, i + 1)
    at = add_feature(network, choice, 0, 1, traits[i, WORD], tag == ADJ, 0)
    at = add_feature(network, choice, at, 2, tag, after, style)
    at = add_feature(network, choice, at, 3, after, _symbol(traits, tags, i + 2), tag == ADJ)
    at = add_feature(network, choice, at, 4, tag, _symbol(traits, tags, i - 1), tags[i - 2])
    at = add_feature(network, choice, at, 5, before, tag == ADJ, style)
    at = add_feature(network, choice, at, 6, tags[i + 1], tags[i + 2], tags[i + 3])
    at = add_feature(network, choice, at, 7, traits[i + 1, WORD], 0, 0)
    if tag != ADJ:
        at = add_feature(network, choice, at, 8, before, _symbol(traits, tags, start - 2), 0)
        at = add_feature(network, choice, at, 9, _symbol(traits, tags, start), tag, min(i - start, 3))
        at = add_feature(network, choice, at, 10, before, history, 0)
        at = add_feature(network, choice, at, 11, tags[start - 1], tags[start - 2], tags[start - 3])
        at = add_feature(network, choice, at, 12, traits[start - 2, WORD], 0, 0)
    choice.edges[0] = at
    choice.edges[1] = add_feature(network, choice, at, 13, tag, style, 0)
    return choice.edges[1]


@step
def _add_candidate(
    network: Network, choice: Choice, at: int, traits: Array, tags: Array, state: Array, i: int, start: int, head: int,
    rank: int, path: int, crossed: int,
) -> int:  # fmt: skip
    """`path` hashes the phrases between the two words, and `crossed` counts their kinds."""
    tag, word = np.int64(tags[head]), traits[head, WORD]
    side = 4 * (tags[i] == ADJ) + 2 * is_verb(tag) + (head > i)
    at = add_feature(network, choice, at, 20, side, rank, bit_length(max(head - i, start - head)))
    at = add_feature(network, choice, at, 21, side, word, 0)
    at = add_feature(network, choice, at, 22, side, tag, _symbol(traits, tags, head + 1))
    at = add_feature(network, choice, at, 23, side, path, tag)
    if tags[i] == ADJ:
        return at
    before = _symbol(traits, tags, start - 1)
    at = add_feature(network, choice, at, 24, side, crossed, 0)
    at = add_feature(network, choice, at, 25, side, state[head], tag)
    lead = head - 1
    while lead > head - 4 and tags[lead] == ADV:
        lead -= 1
    at = add_feature(network, choice, at, 26, side, tag, _symbol(traits, tags, lead))
    if is_verb(tag):
        while lead > head - 8 and (tags[lead] == AUX or tags[lead] == ADV or tags[lead] == PART):
            lead -= 1
        at = add_feature(network, choice, at, 27, side, _symbol(traits, tags, lead), 32 * (lead == i) + tags[lead - 1])
    if head < i:
        at = add_feature(network, choice, at, 28, side, word, before if tags[start - 1] == ADP else start - 1 == head)
    return add_feature(network, choice, at, 29, side, before, 4 * rank + min(crossed & 3, 3))


@step
def _crossing(tag: int) -> int:
    """The bit at which `crossed` keeps a two-bit count of this tag's kind."""
    others = (
        4 if tag == ADP else 6 if tag == tags_.CCONJ else 8 if tag == tags_.SCONJ else 10 if tag == tags_.PRON else 12
    )
    return 0 if is_finite(tag) else 2 if tag == PUNCT else others


@step
def _add_side(
    network: Network, choice: Choice, traits: Array, tags: Array, state: Array, i: int, start: int, direction: int,
    heads: Array, candidates: int,
) -> int:  # fmt: skip
    """Walk away from the word, and add the verbs and nouns that it might depend on."""
    is_adjective, governed = tags[i] == ADJ, tags[start - 1] == ADP
    verbs_left = 0 if is_adjective else 3 if direction < 0 or not governed else 2
    nouns_left = 3 if is_adjective or (direction < 0 and governed) else 0
    at = start if direction < 0 else i
    path = phrases = crossed = previous = verbs = nouns = 0
    for _ in range(6 if is_adjective else _REACH):
        at += direction
        tag = np.int64(tags[at])
        if tag <= STOP or verbs == 3:
            break
        wanted_noun = (
            is_noun(tag) and nouns < nouns_left and (is_adjective or not (tag == PROPN or is_noun(tags[at + 1])))
        )
        if wanted_noun or (is_verb(tag) and verbs < verbs_left):
            rank = nouns if wanted_noun else verbs
            choice.edges[candidates + 1] = _add_candidate(
                network, choice, choice.edges[candidates], traits, tags, state, i, start, at, rank, path, crossed
            )
            heads[candidates] = at
            candidates, nouns = candidates + 1, nouns + wanted_noun
        if is_verb(tag) and not is_adjective:
            verbs, nouns_left = verbs + 1, 0 if tag < tags_.VERB_ING else nouns_left
        elif tag == AUX and direction > 0 and verbs == 0 and not governed and not is_adjective:
            nouns_left = 1
        in_phrase = is_noun(tag) or ADJ <= tag <= tags_.GLUE or tag == DET or tag == tags_.POSSESSIVE
        phrase = NOUN if in_phrase and not is_adjective else tag
        if phrase != previous and tag != ADV:
            path = path * 32 + phrase if phrases < 5 else path | 1 << 30
            phrases, previous = phrases + 1, phrase
        bit = _crossing(tag)
        crossed += np.int64(bit < 12 and (crossed >> bit & 3) < (2 if bit < 6 else 1)) << bit
    return candidates


@kernel
def link_tokens(
    network: Network, choice: Choice, traits: Array, tags: Array, first: int, last: int, style: int, state: Array,
    links: Array, lesson: Lesson | None,
) -> int:  # fmt: skip
    """Write rows of dependent, relation and head into `links`, and return their number.

    `state`, all zeros, comes to hold each noun's label and the labels that each head has taken.
    """
    heads = np.zeros(len(choice.edges), np.int64)
    count = last_label = finite = 0
    for i in range(first, last):
        tag = tags[i]
        last_label, finite = (0, 0) if tag <= STOP else (last_label, finite | is_finite(tag))
        if not (is_noun(tag) or tag == ADJ) or (tag == PROPN and tags[i + 1] == PROPN):
            continue
        start = i if tag == ADJ else _phrase_start(traits, tags, i)
        _add_own_features(network, choice, traits, tags, i, start, 2 * last_label + finite, style)
        candidates = 1
        for direction in (-1, 1):
            candidates = _add_side(network, choice, traits, tags, state, i, start, direction, heads, candidates)
        if candidates == 1:
            continue
        best, label = choose_best(network, choice, candidates)
        if lesson is not None:
            answer, answer_label = 0, max(lesson.answers[i, 1], UNLINKED)
            for candidate in range(1, candidates):
                if heads[candidate] == i + lesson.answers[i, 2] and lesson.answers[i, 1] < UNLINKED:
                    answer, answer_label = candidate, lesson.answers[i, 1]
            learn(network, choice, lesson, candidates, answer, answer_label)
        head = heads[best]
        if best and label < UNLINKED and (label == AMOD) == (tag == ADJ) and (label <= IOBJ) == is_verb(tags[head]):
            links[count, 0], links[count, 1], links[count, 2] = i, label, head
            state[head] |= 16 << label if label != AMOD else 0
            count += 1
        if tag != ADJ and label != COMPOUND:
            last_label = 1 + np.int64(label)
            state[i] |= last_label & 15
    return count


@kernel
def nearest_prepositions(tags: Array, links: Array) -> Array:
    """For each link of NMOD, the preposition before its dependent, or else its head; for others, the dependent."""
    markers = links[:, 0].copy()
    for k in range(len(links)):
        while links[k, 1] == NMOD and markers[k] > links[k, 2] and tags[markers[k]] != ADP:
            markers[k] -= 1
    return markers
