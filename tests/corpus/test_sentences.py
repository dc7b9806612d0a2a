"""The one sentence splitter. In the cases, | stands where a sentence ends."""

import random
from pathlib import Path

import numpy as np
import pytest

import fastmeta
from fastmeta.corpus.blocks import tokenize_texts
from fastmeta.corpus.sentences import Sentences
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.relations.extractor import FastParser, english_extractor, with_wide_breaks

CASES = Path(__file__).parents[1] / "idioms" / "cases"


def split(text, language="en", wide=False):
    vocabulary = Vocabulary(language=language)
    block = tokenize_texts([text], vocabulary)[0]
    block = with_wide_breaks(block) if wide else block
    numbers, is_word = Sentences(vocabulary)(block), block.ids != 0
    assert numbers.dtype == np.int32 and (np.diff(numbers) >= 0).all()
    assert not np.isin(numbers[~is_word], numbers[is_word]).any()
    own = np.unique(numbers[is_word])
    return block.texts(numbers.searchsorted(own), numbers.searchsorted(own, "right") - 1)


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize(
    "case",
    [
        "Mr. Smith met Dr. J. A. Jones on Sept. 5.| They left.",
        "It was in the U.S. Senate, e.g. The Hill said.| No.| See No. 5 and p. 12.",
        "Pears, figs, etc.| They rot.| Apple Inc. Chief Cook came at 5 p.m. on Monday.",
        '"Why?" he asked.| "Go home."| She went.| “So.”| (It rained.)| [Laughter]',
        "It rose.[4][citation needed]| It fell.¹| It rose.12| That is all.",
        "It costs 3.50 at example.com today.| Really?!| Yes... maybe.| Fine.|The end came.",
        "1. First we eat.| It was 2020.| 50 came.| I chose AT&T.| Prices fell.",
        "prices rose.| mr. smith left the u.s. army.| why?| nobody knows.",
        'He said , " it is late . "| Mr . Smith left .| " Why ? " he asked .| we do n\'t know .',
        "It ends here|\n\nand starts here.|\n\n...|\n\nYahoo! is a firm.",
        "你好。|再见。",
    ],
)
def test_english(case, wide):
    assert split(case.replace("|", ""), wide=wide) == [part.strip() for part in case.split("|")]


@pytest.mark.parametrize(
    ("language", "case"),
    [
        ("de", "Am 3. Oktober kam z. B. Dr. Weber.| Er blieb bzw. ging."),
        ("pl", "W 2020 r. prof. Nowak, m.in. Jan, miał 5 tys. zł.| To dużo."),
        ("fr", "M. Dupont est venu.| Il est parti."),
    ],
)
def test_other_languages(language, case):
    assert split(case.replace("|", ""), language) == [part.strip() for part in case.split("|")]


@pytest.mark.parametrize("style", [str, str.lower, lambda text: text.replace(".", " .").replace("?", " ?")])
def test_joined_sentences_come_apart_again(style):
    chance, inner = random.Random(0), ["cat", "Mr. Lee", "Fig. 3", "et al. (2004)", "(a dog)", "3.5", "J. Doe", "Rome"]
    sentences = [
        style(f"{chance.choice(['The', 'Rain'])} {' '.join(chance.choices(inner, k=3))} fell{chance.choice('.?')}")
        for _ in range(300)
    ]
    sentences = [sentence.replace("3 .5", "3.5") for sentence in sentences]
    assert split(" ".join(sentences)) == sentences


def test_any_text_is_split_whole():
    chance = random.Random(0)
    for _ in range(500):
        text = "".join(chance.choices([*".?\"'()[]4Aa&¹", " ", " ", "Mr", "\n\n"], k=chance.randrange(14)))
        assert "".join("".join(split(text)).split()) == "".join(text.split())


def test_idioms_are_quoted_in_their_sentences():
    lines = (CASES / "sentences.txt").read_text().splitlines()
    found = [row["sentence"] for row in fastmeta.find_idioms(CASES / "sentences.txt", ["last straw"])]
    assert found == [*lines[:3], "That was the last straw.[5]", *["That was the last straw."] * 2]


def test_relations_have_the_same_sentences():
    vocabulary, sentence = Vocabulary(), "In Jan. 2020 Kim et al. fuelled resentment."
    block = tokenize_texts([f"So.[4] {sentence} Oh."], vocabulary)[0]
    found = FastParser(english_extractor(), vocabulary, Vocabulary(fold=False))(block)
    assert set(block.chunk.texts(*found.sentence_spans.T)) == {sentence}
