"""The kernels that name a metaphor, on random tokens."""

import re

import numpy as np
import pytest

from fastmeta.corpus.blocks import tokenize_texts
from fastmeta.corpus.vocabulary import Vocabulary, split_strings
from fastmeta.kernels import senses, tagger, targets
from fastmeta.relations.extractor import with_wide_breaks

IN_NOUN_PHRASE = {
    *range(tagger.NOUN, tagger.PROPN + 1),
    *range(tagger.ADJ, tagger.GLUE + 1),
    *range(tagger.DET, tagger.PRON + 1),
}


def phrase_end(ids, tags, token, before, after):
    if ids[max(token - len(before), 0) : token] != before:
        return None
    if ids[token + 1 : token + 1 + len(after)] == after:
        return token + len(after)
    for at in range(token + 2, token + 6):
        if [ids[at]] == after and set(tags[token + 1 : at]) <= IN_NOUN_PHRASE and tags[at + 1] not in IN_NOUN_PHRASE:
            return at


@pytest.mark.parametrize("seed", range(10))
def test_the_best_sense_that_stands_in_the_text_is_chosen(seed):
    random, size = np.random.default_rng(seed), 12
    ids = np.pad(random.integers(1, 4, 300), (1, 8)).astype(np.uint32)
    tags = (random.integers(tagger.NOUN, tagger.PUNCT, len(ids)) * (ids > 0)).astype(np.uint8)
    before, after = random.integers(3, size=(2, size)) * (random.random((2, size)) < 0.4)
    words, sources, classes = (
        random.integers(1, 4, 5 * size).astype(np.uint32),
        random.integers(5, size=size),
        random.integers(5, size=size),
    )
    table = senses.Senses(np.array([0, 0, 4, 8, 12]), sources, classes, 5 * np.arange(size), before, after, words)
    tokens = np.flatnonzero(ids)
    is_plain, logits = random.random(len(tokens)) < 0.3, random.normal(0, 2, (len(tokens), 5)).astype(np.float32)
    chosen = senses.choose_senses(table, ids, tags, tokens, ids[tokens].astype(np.int64), is_plain, logits)
    for i, token in enumerate(tokens):
        options = [(-np.inf, [senses.NO_SENSE, token, token])]
        for sense in range(*table.edges[ids[token] :][:2]):
            own = words[5 * sense :].tolist()
            end = phrase_end(ids.tolist(), tags, token, own[: before[sense]], own[before[sense] + 1 :][: after[sense]])
            fits = classes[sense] in (senses.CLASS_OF_TAG[tags[token]], senses.ANY_CLASS)
            if end and (fits or not (is_plain[i] or after[sense])):
                merit = logits[i, sources[sense]] + 1.5 * (before[sense] + after[sense]) + 2 * fits
                options.append((merit, [sense, token - before[sense], end]))
        assert chosen[i].tolist() == max(options, key=lambda option: option[0])[1]


@pytest.mark.parametrize("seed", range(10))
def test_a_target_is_a_stretch_of_its_sentence_without_the_predicate(seed):
    random, vocabulary = np.random.default_rng(seed), Vocabulary()
    pieces = random.choice(
        ["Ab ", "cd ", "ef-", "G.", "of ", "by ", "żó ", "- ", "\n\n"],
        400,
        p=[0.24, 0.24, 0.15, 0.05, 0.1, 0.05, 0.1, 0.05, 0.02],
    )
    block = with_wide_breaks(tokenize_texts(["".join(pieces)], vocabulary)[0])
    choices = [tagger.NOUN, tagger.PROPN, tagger.PROPN, tagger.ADJ, tagger.GLUE, tagger.VERB_PARTICIPLE, tagger.ADP]
    tags = (random.choice(choices, len(block.ids)) * (block.ids > 0)).astype(np.uint8)
    words = targets.Words(block.chunk.text, block.starts, block.ends, block.ids, tags)
    none = np.zeros(0, np.int64)
    links = targets.Links(vocabulary.id("of"), vocabulary.id("by"), none, none, none)
    predicates = np.flatnonzero(block.ids)
    pointed = predicates + random.integers(-3, 4, len(predicates))
    paragraphs = np.cumsum(block.ids == 0)
    pointed = np.where((paragraphs[pointed] == paragraphs[predicates]) & (block.ids[pointed] > 0), pointed, predicates)
    lasts = targets.last_tokens(words, predicates, pointed)
    firsts, relations, _ = targets.describe_targets(
        words, links, predicates, np.full(len(lasts), -1), lasts, block.ids[lasts]
    ).T
    assert np.array_equal(relations == targets.NO_RELATION, pointed == predicates)
    assert (firsts <= pointed).any() and (lasts >= pointed).all() and (firsts < lasts).any()
    assert ((predicates < firsts) | (predicates > lasts) | (pointed == predicates)).all()
    assert np.array_equal(paragraphs[firsts], paragraphs[lasts])
    ids = np.concatenate([block.ids[first : last + 1] for first, last in zip(firsts, lasts, strict=True)])
    spelled = split_strings(targets.spell_targets(words, firsts.copy(), lasts, vocabulary.spellings(ids)))
    assert spelled == [re.sub(r"\s+", " ", text.lower()) for text in block.texts(firsts, lasts)]
