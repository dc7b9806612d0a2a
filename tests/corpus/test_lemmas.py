"""The lemmatiser behind matching, indexes and relations."""

import random

import numpy as np
import pytest

import fastmeta
from fastmeta.corpus.blocks import tokenize_texts
from fastmeta.corpus.folding import character_classes
from fastmeta.corpus.grammar import word_ranks
from fastmeta.corpus.lemmas import first_edition_lemmas, lemmas_of, lemmatize
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.kernels import tagger
from fastmeta.kernels.contexts import capitalised, with_inserted
from fastmeta.relations.extractor import english_extractor


def test_the_likeliest_lemma_is_not_archaic():
    pairs = "playing play, growing grow, gone go, fixed fix, moped mope, wives wife, loss loss, exemplified exemplify"
    forms, lemmas = zip(*map(str.split, pairs.split(",")), strict=True)
    assert lemmatize(forms, "en") == list(lemmas)


@pytest.mark.parametrize(
    ("tag", "pairs"),
    [
        (tagger.NOUN_PLURAL, "ashes ash, wives wife, leaves leaf, data data, lives life, news news, glass glass"),
        (tagger.VERB_PRESENT, "leaves leave, lives live, wives wife, marshes marsh, found found"),
        (tagger.VERB_PAST, "fuelled fuel, found find, bore bear, remedied remedy, resold resell, colored color"),
        (tagger.VERB_ING, "singing sing, fuelling fuel, building build, sterling sterling"),
        (tagger.NOUN, "building building, rose rose, thought thought"),
    ],
)
def test_a_tag_chooses_the_lemma(tag, pairs):
    forms, lemmas = zip(*map(str.split, pairs.split(",")), strict=True)
    assert [english_extractor().lemmatizer(form, tag) for form in forms] == list(lemmas)


def test_the_sieve_loses_no_form():
    lemmas, words = lemmas_of("en"), list(word_ranks("en"))[2:20_000]
    wanted = set(random.Random(0).sample(words, 3000))
    passes = lemmas.sieve(wanted)
    assert not [word for word in words if not passes(word) and wanted.intersection(lemmas.of(word))]


def test_inserting_matches_numpy():
    chance = np.random.default_rng(0)
    for size in range(20):
        values, gaps = chance.integers(9, size=size), np.sort(chance.integers(size + 1, size=size % 5))
        assert np.array_equal(with_inserted(values, gaps, -gaps), np.insert(values, gaps, -gaps))


@pytest.mark.parametrize("anywhere", [False, True])
def test_capitals_match_the_oracle(anywhere):
    words = ["", *random.Random(0).choices(["Haus", "Über", "über", "EU", "A", ".", "3"], k=300)]
    block = tokenize_texts([" ".join(words)], Vocabulary())[0]
    found = capitalised(block.chunk.text, block.starts, block.ends, block.ids, character_classes(), anywhere)
    expected = [
        at for at, word in enumerate(words) if word.istitle() and word[1:] and (anywhere or words[at - 1].isalnum())
    ]
    assert found.tolist() == expected


def as_first_edition(monkeypatch, texts, path, **options):
    with monkeypatch.context() as patch:
        patch.setattr("fastmeta.ngrams.counting.Vocabulary", lambda fold: Vocabulary(fold, edition=1))
        patch.setattr("fastmeta.ngrams.counting.lemmatize", first_edition_lemmas)
        patch.setattr("fastmeta.corpus.reader.EDITION", 1)
        return fastmeta.count_ngrams(texts, path, **options)


def test_an_older_index_gives_no_false_zero(tmp_path, monkeypatch):
    texts, phrases = ["İstanbul, qu'il dit. They are playing."], ["İstanbul", "qu'il dit", "are playing"]
    for lemmas in (None, "en"):
        old = as_first_edition(monkeypatch, texts, tmp_path / f"old{lemmas}", lemmas=lemmas)
        new = fastmeta.count_ngrams(texts, tmp_path / f"new{lemmas}", lemmas=lemmas)
        assert old.lookup(phrases) == new.lookup(phrases) == [1, 1, 1]
        assert old.tokens < new.tokens
    with pytest.raises(fastmeta.FastmetaError, match="olden: holds the lemmas of an older"):
        fastmeta.merge_indexes([new.path, old.path], tmp_path / "both")


def test_a_merged_index_is_asked_by_the_rules_of_each_part(tmp_path, monkeypatch):
    old = as_first_edition(monkeypatch, ["Il faut qu'il parte."], tmp_path / "old")
    new = fastmeta.count_ngrams(["Il faut qu'elle parte, Q&amp;A."], tmp_path / "new")
    both = fastmeta.merge_indexes([old.path, new.path], tmp_path / "both")
    assert both.lookup(["qu'il", "qu'elle", "Q&amp;A", "il faut", "qu'on"]) == [1, 1, 1, 2, 0]


def test_a_form_that_is_also_a_lemma_gives_no_false_zero(tmp_path):
    index = fastmeta.count_ngrams(["I saw it.", "Two saws."], tmp_path / "index", lemmas="en")
    assert index.lookup(["I saw it", "I see it", "two saw", "it saw"]) == [1, 1, 1, 0]
