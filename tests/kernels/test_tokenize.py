import random
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import oracles
import pytest

from fastmeta.corpus.blocks import split_words, tokenize_texts
from fastmeta.corpus.chunks import padded
from fastmeta.corpus.folding import fold_word
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.kernels.text_places import beyond_ascii

PIECES = "The cat didn't It’s we'll ŻÓŁĆ żółć 3.14 1,000 . ... , ! ( ) - -- „ ” \" € incomprehensibilities x"


@pytest.mark.parametrize("seed", range(3))
def test_tokens_match_the_oracle(seed):
    chance = random.Random(seed)
    texts = [" ".join(chance.choices(PIECES.split(), k=12)).replace(" .", ".").replace("( ", "(") for _ in range(200)]
    assert split_words(texts) == list(map(oracles.tokens, texts))


@pytest.mark.parametrize(
    "saved",
    [
        unicodedata.normalize("NFD", '"Żółw" didn\'t fit'),
        "„ŻÓŁW” didn’t ﬁt",
        "``Żó\xadłw'' DIDN`T\xa0fit",
        ",,żółw” didn´t\r\nfit",
    ],
)
def test_spellings_fold_together(saved):
    assert split_words([saved]) == [['"', "żółw", '"', "did", "n't", "fit"]]


def test_fuzzed_tokens_map_back_to_their_text():
    chance = random.Random(0)
    alphabet = "an't’s.,- \n\r\t\0`\"1Ż\u0301\xad\u200b\u2028😀ßﬁ½İ"
    texts = ["".join(chance.choices(alphabet, k=chance.randrange(30))) for _ in range(3000)]
    vocabulary = Vocabulary(edition=1)
    block, firsts, lengths = tokenize_texts(texts, vocabulary)
    every = np.arange(len(block.ids))
    assert [fold_word(text, 1) for text in block.texts(every, every)] == vocabulary.words(block.ids)
    assert (block.starts[1:] >= block.ends[:-1]).all()
    assert len(firsts) == len(texts) and lengths.sum() > 10_000


def test_threads_share_one_growing_vocabulary():
    vocabulary = Vocabulary()
    words = [f"{prefix}{n}" for n in range(20_000) for prefix in ("w", "Ż", "ż", "a_longer_word_")]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda step: vocabulary.ids(words[::step])[::step], (1, -1, 1, -1)))
    assert all((ids == results[0]).all() for ids in results)
    assert vocabulary.words(results[0]) == [word.lower() for word in words]


def test_words_that_differ_only_in_nul_bytes_stay_apart():
    words = ["a", "a\0", "a\0\0", "abcdefghijk", "abcdefghijkl", "abcdefghijkm"]
    vocabulary = Vocabulary(fold=False)
    for _ in range(3):
        assert vocabulary.words(vocabulary.ids(words)) == words


def test_the_short_check_of_utf8_agrees_with_the_full_one():
    chance = random.Random(0)

    def is_valid(text):
        return "\ufffd" not in bytes(text).decode(errors="replace")

    for _ in range(2000):
        text = padded(
            *chance.choices([b"a", b"abcdefgh", "ż".encode(), "€".encode(), b"\xc5", b"\xbc"], [9, 9, 3, 3, 1, 1], k=8)
        )
        assert is_valid(beyond_ascii(text)) == is_valid(text)


def test_a_folded_word_folds_to_itself():
    words = (word for point in range(0xD800) for word in (chr(point), f"A{chr(point)}\u0301", 2 * chr(point)))
    assert all(fold_word(folded) == folded for folded in map(fold_word, words))
