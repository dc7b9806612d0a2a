"""Seeded fuzzing. For a longer run, raise FUZZ_ROUNDS, with NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR."""

import os
import random
import shutil

import numpy as np
import pytest

from fastmeta import Corpus, FastmetaError, extract_relations, load_model
from fastmeta.corpus import places
from fastmeta.corpus.metadata import FileMetadata
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.data import FOLDER
from fastmeta.relations.table import RelationTable
from fastmeta.support.tables import read_list

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "30"))
MARKS = [*"\t\t\n\n\r \"',;-._#<>/&{}[]:019\0\xa0\xad\u0301ż\ufeff", "\r\n", "\n\n", "&#99999999;", "9" * 30]
TREE = """# newdoc
1-2\tIdea's\t_\t_\t_\t_\t_\t_\t_\t_
1\tIdea\tidea\tNOUN\tNN\tNumber=Sing\t4\tnsubj\t_\t_
2\t's\tbe\tAUX\tVBZ\t_\t4\tcop\t_\t_
3\tred\tred\tADJ\tJJ\t_\t4\tamod\t_\t_
3.1\tx\t_\t_\t_\t_\t_\t_\t_\t_
4\tfood\tfood\tNOUN\tNN\t_\t0\troot\t_\tSpaceAfter=No
5\tżółw\tżółw\tNOUN\tNN\t_\t4\tconj\t_\t_

"""
CORPORA = {
    "a.txt": "Żółw didn't eat\nthe red food.\n",
    "a.jsonl": '{"id": 1, "metadata": {"url": "a"}, "text": "Żółw ate\\nthe \\u017c food."}\n' * 2,
    "a.csv": 'id,text,url\n1,"Żółw ate ""red""\nfood.",a\n2,More food,b\n',
    "a.tsv": 'id\ttext\n1\t"Żółw ate ""red"" food."\n2\t"More" food\n',
    "a.vert": "<doc id=\"a&amp;\">\n<text url='b'>\n<s>\nŻółw\tN\n&lt;\tX\n<g/>\nfood\n</s>\n</doc>\n",
    "a-sentences.txt": "1\tŻółw ate food.\n2\tMore food.\n",
    "a.wet": "WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Date: 2020\r\nContent-Length: 8\r\n\r\nred food\r\n\r\n" * 2,
    "a.conllu": TREE * 2,
    "a.cupt": "# global.columns = FORM HEAD X:Y\n" + "Red\t2\t*\nfood\t0\t*\n\n" * 2,
    "a.md": "Żółw <b>didn&#39;t</b> _eat_ the gov-\nernment's\nfood&amp;nbsp;.<p>\n",
    "a.html": "<html><head><title>a</title></head><body><p>Żółw <b>ate</b><br>food&nbsp;.<pre>a\nb</pre>\n",
    "a.xml": '<?xml version="1.0"?>\n<TEI><p><w join="right">Żółw</w><lb/>ate</p>\n<p>food</p></TEI>\n',
    "a.srt": "1\n00:00:01,000 --> 00:00:03,000\n<i>Żółw</i> ate\n\n2\n00:00:03,100 --> 00:00:05,000\nfood.\n",
    "a.vtt": "WEBVTT\n\na\n00:01.000 --> 00:03.000\nŻółw<00:02.000> ate\n\n00:03.100 --> 00:05.000\nfood.\n",
}
TABLES = {
    "a.tsv": "noun\trelation\tpredicate\tcount\tfile\nżółw\tobj\teat\t12\ta\nidea\tsubj\tgrow\t1\tb\n",
    "a.csv": 'Title\nnoun;relation;predicate;count;file\n"żółw";obj;eat;12;a\n',
    "list.csv": 'one, two\n"three"\n',
    "a.jsonl": '{"noun": "żółw", "relation": "obj", "predicate": "eat", "count": 12}\n',
}


def mutants(text, path):
    """Writes the text again and again, with marks put in, parts left out or repeated, and some bad bytes."""
    chance = random.Random(0)
    for _ in range(ROUNDS):
        content = bytearray(text.encode())
        for _ in range(chance.randint(1, 4)):
            at, other = chance.randint(0, len(content)), chance.randint(0, len(content))
            parts = [chance.choice(MARKS).encode(), b"", content[other : other + 40], chance.randbytes(1)]
            content[at : at + chance.choice([0, 0, 1, 1, 1, 5, 999])] = chance.choices(parts, [6, 2, 2, 1])[0]
        path.write_bytes(content)
        yield chance


def placed_words(corpus):
    vocabulary = Vocabulary(not corpus.tokenized)

    def describe(block):
        offsets = block.starts[block.first : block.last][block.own_ids > 0]
        places.describe(block, offsets, ["record", "url", "year"])
        block.documents(offsets)
        return list(zip(vocabulary.words(block.own_ids[block.own_ids > 0]), *block.chunk.places(offsets), strict=True))

    return [word for words in corpus.map(describe, vocabulary, 1, "") for word in words]


@pytest.mark.parametrize("name", CORPORA)
def test_a_mutated_corpus_is_read_or_refused_by_name(name, tmp_path):
    for chance in mutants(CORPORA[name], tmp_path / name):
        encoding = chance.choice(["utf-8"] * 6 + ["cp1250", "utf-16", "shift_jis"])
        corpus = Corpus(tmp_path, skip_bad=chance.random() < 0.7, encoding=encoding)
        try:
            assert placed_words(corpus)
            if name == "a.conllu":
                list(extract_relations(corpus, threads=1))
        except FastmetaError as error:
            assert name in str(error)


@pytest.mark.parametrize("name", TABLES)
def test_a_mutated_table_is_read_or_refused_by_name(name, tmp_path):
    for _ in mutants(TABLES[name], tmp_path / name):
        for load in (RelationTable(Vocabulary(fold=False)).add_file, FileMetadata, lambda at: read_list(at, "noun")):
            try:
                load(tmp_path / name)
            except FastmetaError as error:
                assert name in str(error)


def test_an_open_quotation_mark_in_a_list_does_not_swallow_the_rest(tmp_path):
    (tmp_path / "a.csv").write_text('one\n"two\nthree\n')
    with pytest.raises(FastmetaError, match="line 2: a quotation mark"):
        read_list(tmp_path / "a.csv", "idiom")


def test_any_characters_give_the_same_tokens_wherever_chunks_end(tmp_path, monkeypatch):
    chance, path = random.Random(0), tmp_path / "a.txt"
    monkeypatch.setattr("fastmeta.corpus.chunks.CONTEXT_WORDS", 2)
    for _ in range(ROUNDS):
        points = [chr(chance.randrange(*span)) for span in [(1, 0x400), (0x2000, 0xD800), (0xE000, 0x110000)] * 4]
        # Marks that come in pairs need a longer context than this.
        parts = [
            *(point for point in points if point not in "_*<"),
            *MARKS[:10],
            "n't",
            "’s",
            "A",
            "a" * 17,
            "1.",
            "``",
            ",,",
            "\r\n",
            " ",
            " ",
            " ",
        ]
        path.write_bytes(("a " + "".join(chance.choices(parts, k=200))).encode())
        options = {"paragraphs": chance.choice(["auto", "line", "blank-line"]), "tokenized": chance.random() < 0.2}
        results = []
        for size in (1 << 20, 50):
            monkeypatch.setattr("fastmeta.corpus.chunks.CHUNK_BYTES", size)
            results.append(placed_words(Corpus(path, skip_bad=chance.random() < 0.5, **options)))
        assert results[0] == results[1]


def test_a_damaged_model_is_refused(tmp_path):
    folder, chance = shutil.copytree(FOLDER / "models" / "en", tmp_path / "model"), random.Random(0)
    for path in sorted(folder.iterdir()) * max(ROUNDS // 100, 1):
        content = np.memmap(path, np.uint8)
        at = chance.randrange(len(content))
        content[at] ^= 0x40
        with pytest.raises(FastmetaError, match=f"{path.name}: damaged"):
            load_model(folder)
        content[at] ^= 0x40
