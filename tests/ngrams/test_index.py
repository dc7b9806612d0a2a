import math
import random

import marisa_trie
import numpy as np
import oracles
import pytest

import fastmeta
from fastmeta import Corpus, FastmetaError, NgramIndex, count_ngrams, merge_indexes, top_ngrams
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.kernels.row_codes import END
from fastmeta.ngrams import pages, sorting
from fastmeta.ngrams.phrase_counts import IndexCounter, Paths
from fastmeta.ngrams.streaming import StreamCounter

SENTENCES = [*oracles.zipf_sentences(0, 500), ["a"] * 300]
LINES = list(map(" ".join, SENTENCES))


@pytest.fixture(autouse=True)
def tiny_parts(monkeypatch):
    sizes = {"pages.PAGE_ROWS": 37, "pages.PAGES_AT_ONCE": 3, "saved_words.SHARD_WORDS": 50, "sorting.BUCKET_ROWS": 60}
    for name, size in (sizes | {"sorting.LARGEST_BUCKET": 100, "sorting.PIECE_ROWS": 128, "sorting.FAN_IN": 3}).items():
        monkeypatch.setattr(f"fastmeta.ngrams.{name}", size)


def exported(index, path):
    fastmeta.export_ngrams(index, path)
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()[1:]]
    assert len(rows) == len(index)
    return {phrase: int(count) for phrase, count in rows}


@pytest.mark.parametrize(
    ("order", "memory", "min_count"),
    [(5, "1G", 1), (5, "4K", 1), (1, "4K", 1), (2, "9K", 2), (4, "5K", 3), (9, "20K", 1)],
)
def test_every_ngram_is_found_again(order, memory, min_count, tmp_path, small_chunks):
    index = count_ngrams(LINES, tmp_path / "index", order=order, memory=memory, min_count=min_count, tmp=tmp_path)
    expected = oracles.ngrams(SENTENCES, order)
    assert [path.name for path in tmp_path.iterdir()] == ["index"]
    absent = set(oracles.ngrams(oracles.zipf_sentences(1, 200, 400), order)) - set(expected)
    phrases = [*expected, *absent]
    assert index.lookup(phrases) == [
        expected[p] if min_count == 1 or expected[p] >= min_count else None for p in phrases
    ]
    assert exported(index, tmp_path / "all.tsv") == {
        phrase: count for phrase, count in expected.items() if count >= min_count
    }
    assert index["w1 " * (order + 1)] is None


def test_threads_do_not_change_a_byte(tmp_path, small_chunks):
    folders = [count_ngrams(LINES, tmp_path / str(threads), threads=threads).path for threads in (1, 3)]
    assert [path.read_bytes() for path in sorted(folders[0].iterdir())] == [
        path.read_bytes() for path in sorted(folders[1].iterdir())
    ]


@pytest.mark.parametrize("memory", ["1G", "9K"])
def test_merging_equals_counting_together(memory, tmp_path):
    shards = [count_ngrams(LINES[start::3], tmp_path / str(start), order=3).path for start in range(3)]
    merged = merge_indexes(shards, tmp_path / "merged", memory=memory)
    assert exported(merged, tmp_path / "all.tsv") == oracles.ngrams(SENTENCES, 3)
    pruned = count_ngrams(LINES, tmp_path / "pruned", order=3, min_count=2)
    with pytest.raises(FastmetaError, match="was pruned"):
        merge_indexes([shards[0], pruned.path], tmp_path / "refused")


def test_counts_pass_32_bits(tmp_path):
    paths = [count_ngrams(["a b c"], tmp_path / "0").path]
    for power in range(1, 12):
        paths.append(merge_indexes([paths[-1]] * 10, tmp_path / str(power)).path)
    assert NgramIndex(paths[-1]).lookup(["a", "a b c", "c a"]) == [10**11, 10**11, 0]


def test_ranks_of_any_size_sort_and_decode(tmp_path):
    random, layout = np.random.default_rng(0), pages.Layout.of(4, 1 << 30)
    rows = (2 ** random.uniform(0, 30, (3000, 4))).astype(np.uint32)
    rows[::2, :3], rows[::5, 3] = rows[0, :3], END
    distinct, counts = np.unique(rows, axis=0, return_counts=True)
    encoded = pages.encode(*sorting.sort_rows(rows, sorting.NO_WEIGHTS, layout), layout)
    decoded = list(map(np.concatenate, zip(*pages.write_pages(tmp_path / "run", [encoded], layout), strict=True)))
    assert (decoded[0] == distinct).all() and (decoded[1] == counts).all()


def test_tokenized_text_lemmas_and_ready_ids(tmp_path):
    assert count_ngrams(Corpus(["The cat's\nthe dog"], tokenized=True), tmp_path / "a").lookup(
        ["The cat's", "the", "cat's the"]
    ) == [1, 1, 0]
    assert count_ngrams(["She pulled legs.", "He pulls a leg."], tmp_path / "b", lemmas="en").lookup(
        ["pull", "pulling leg"]
    ) == [2, 1]
    assert fastmeta.count_ngram_ids([0, 1, 2, 0, 1, 0], ["x", "y", ""], tmp_path / "c").lookup(["x y", "y x"]) == [2, 1]


def test_top_and_marisa_export(tmp_path):
    index, expected = count_ngrams(LINES, tmp_path / "index", order=3), oracles.ngrams(SENTENCES, 3)
    pairs = {phrase: count for phrase, count in expected.most_common() if phrase.count(" ") == 1}
    assert [row["count"] for row in top_ngrams(index, order=2, limit=9, exclude=["A a"])] == [
        n for p, n in pairs.items() if p != "a a"
    ][:9]
    assert {row["ngram"] for row in top_ngrams(index, order=2, prefix="w2", limit=999)} == {
        p for p in pairs if p.startswith("w2 ")
    }
    pmi = [math.log2(n * index.tokens / math.prod(map(expected.get, p.split()))) for p, n in pairs.items() if n >= 5]
    assert top_ngrams(index, order=2, by="pmi")[0]["score"] == round(max(pmi), 3)
    assert top_ngrams(index, by="log-likelihood")[0]["ngram"].startswith("a a")
    assert index["a", "a"] == pairs["a a"] and "a a" in index and "a zzz" not in index
    fastmeta.export_ngrams(index, tmp_path / "all.marisa")
    assert {
        key: count for key, (count,) in marisa_trie.RecordTrie("<Q").load(str(tmp_path / "all.marisa")).items()
    } == expected


@pytest.mark.parametrize("by", ["count", "pmi", "log-likelihood"])
def test_a_short_ranking_is_the_start_of_the_whole_one(by, tmp_path):
    index = count_ngrams(LINES, tmp_path / "index", order=3)
    whole = top_ngrams(index, by=by, limit=10**6)
    assert len(whole) > 100 and all(top_ngrams(index, by=by, limit=limit) == whole[:limit] for limit in (1, 7, 90))


def test_damage_is_an_error_and_never_a_wrong_count(tmp_path):
    folder, chance = count_ngrams(LINES, tmp_path / "index", order=2).path, random.Random(0)
    expected = oracles.ngrams(SENTENCES, 2)
    for path in folder.iterdir():
        whole = path.read_bytes()
        for at in chance.sample(range(len(whole) - 1), 3):
            for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]):
                path.write_bytes(damaged)
                with pytest.raises(FastmetaError, match="damaged"):
                    NgramIndex(folder).lookup(expected)
        path.write_bytes(whole)


def test_both_sources_of_phrase_counts_match_the_oracle(tmp_path, small_chunks):
    vocabulary, expected = Vocabulary(), oracles.ngrams(SENTENCES, 13)
    wanted = SENTENCES[:60] + oracles.zipf_sentences(2, 60, 500) + [[]]
    paths = Paths(vocabulary.ids([word for words in wanted for word in words]), np.cumsum([0, *map(len, wanted)]))
    prefixes = [expected[" ".join(words[: at + 1])] for words in wanted for at in range(len(words))]
    index = count_ngrams(LINES, tmp_path / "index", order=13)
    for counter in (StreamCounter(Corpus(LINES), vocabulary, 3), IndexCounter(index, vocabulary, 2)):
        (counted,) = counter.count(paths)
        assert counted.counts.tolist() == prefixes and counted.tokens == sum(map(len, SENTENCES))
