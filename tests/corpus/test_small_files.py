import gzip
import io
import json
import random
from pathlib import Path

import pytest

import fastmeta
from fastmeta.corpus import blocks, passes, running, shard_chain
from fastmeta.demo import TEXT


@pytest.fixture
def folder(cli, monkeypatch):
    """Short files that open and close in every way, among some that cannot share a block."""
    lines, chance = TEXT.read_text("utf-8").splitlines(), random.Random(0)
    Path("texts").mkdir()
    for number in range(60):
        end = chance.choice(["\n", "\r\n", "\r", "\n\n"])
        text = chance.choice(["", end, "  the ", "“"]) + end.join(chance.choices(lines, k=chance.randrange(5)))
        text += chance.choice(["", end, " the last"])
        content = json.dumps({"text": text}) if number % 17 == 3 else text
        Path(f"texts/{number:02}.txt").write_bytes(content.encode())
    Path("texts/30.a.txt.gz").write_bytes(gzip.compress(b"straw, the last straw.\n" * 50_000))
    Path("parties.csv").write_text("file,party\n30.a,\n" + "".join(f"{at:02},{at % 3}\n" for at in range(60)))
    monkeypatch.setattr(blocks, "DOCUMENT_PARAGRAPHS", 2)


@pytest.mark.parametrize(
    "command",
    [
        "search the texts --metadata parties.csv",
        "metaphors find texts --metadata parties.csv",
        "metaphors find texts --by file",
        "idioms mine texts",
        "relations extract texts",
    ],
)
def test_files_that_share_a_block_give_what_they_give_alone(command, folder, result, monkeypatch):
    monkeypatch.setattr(passes, "BUNDLE_BYTES", 1)
    expected = result(*command.split())
    monkeypatch.setattr(passes, "BUNDLE_BYTES", 9000)
    monkeypatch.setattr(running, "SMALLEST_RESUMED_BYTES", 0)
    monkeypatch.setattr(shard_chain, "LONGEST_SHARD_SECONDS", 0)
    assert result(*command.split()) == expected and expected[0].count(b"\n") > 3


def test_no_phrase_runs_from_one_file_into_the_next(cli):
    Path("a.txt").write_text("the last")
    Path("b.txt").write_text("straw")
    corpus = fastmeta.Corpus(["a.txt", "b.txt"], paragraphs="blank-line")
    assert len(list(corpus.map(bool, passes.Vocabulary(), 1, ""))) == 1
    assert fastmeta.count_ngrams(corpus, "index").lookup(["the last", "last straw"]) == [1, 0]


@pytest.mark.parametrize("command", ["search straw", "idioms mine"])
@pytest.mark.parametrize("name", ["-", "crawl"])
def test_records_keep_their_urls_without_a_suffix(command, name, cli, monkeypatch):
    content = gzip.compress(json.dumps({"text": "It was the proverbial last straw.", "url": "a.example"}).encode())
    Path("crawl").write_bytes(content)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    assert "a.example" in cli(*command.split(), name)
