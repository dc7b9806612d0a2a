"""Which files, or texts, a corpus is."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest

import fastmeta
from fastmeta import Corpus, FastmetaError
from fastmeta.demo import TEXT

FILES = [Path("speeches/a.txt"), Path("speeches/b c.txt")]


@pytest.fixture(autouse=True)
def speeches(cli):
    Path("speeches").mkdir()
    for file in FILES:
        shutil.copy(TEXT, file)


def test_results_in_the_folder_are_not_text(cli):
    before = cli("search", "straw", "speeches")
    for name in ("out.txt", "out.csv", "out.tsv.gz", "out.json", "out.jsonl", "out.parquet"):
        cli("metaphors", "find", "speeches", "-o", f"speeches/{name}")
    cli("search", "nothing", "speeches", "-o", "speeches/none.json")
    cli("relations", "extract", "speeches", "-o", "speeches/relations.tsv")
    cli("report", "speeches", "-o", "speeches/report.html")
    for _ in range(2):
        cli("ngrams", "count", "speeches", "-o", "speeches/index")
    pd.read_csv("speeches/out.csv").iloc[:, ::-1].to_csv("speeches/edited.csv", sep=";")
    assert cli("search", "straw", "speeches") == before and len(Corpus("speeches").passed_over) == 11
    Path("speeches/relations.tsv").unlink()
    assert Corpus(sorted(Path("speeches").iterdir())).files == FILES
    assert Corpus("speeches/out.csv").files == [Path("speeches/out.csv")]
    with pytest.raises(FastmetaError, match="only results"):
        Corpus("speeches/index")


def test_relation_tables_stay_an_input(cli):
    Path("tables").mkdir()
    cli("relations", "extract", "speeches", "-o", "tables/a.tsv")
    assert Corpus("tables").files == [Path("tables/a.tsv")] and len(Corpus(["speeches", "tables"]).files) == 3


def test_the_run_s_own_lists_are_not_text(cli):
    (lexicon := Path("speeches/list.txt")).write_text("last straw\n")
    Path("speeches/files.csv").write_text("file,party\na,x\nb c,x\n")
    options = "--lexicon", lexicon, "--metadata", "speeches/files.csv", "--summary"
    for corpus in (["speeches"], [*FILES, lexicon]):
        assert "last straw\t4\t" in cli("idioms", "find", *corpus, *options)
    Path("speeches/files.csv").unlink()
    for corpus in ("speeches", Corpus("speeches")):
        assert len(list(fastmeta.find_idioms(corpus, lexicon.absolute()))) == 4
    assert len(list(fastmeta.find_idioms(lexicon, lexicon))) == 1


def test_a_text_may_be_named_like_a_language(cli):
    Path("en").write_text("One straw.")
    assert "One" in cli("search", "straw", "en", "speeches") and len(list(fastmeta.search("one straw", ["en", TEXT])))


def test_an_output_without_a_header_is_not_read_by_its_rerun(cli):
    with fastmeta.support.outputs.new_file("speeches/out.txt") as draft:
        draft.write_text("straw")
    cli("search", "straw", "speeches", "-o", "speeches/out.txt")
    assert "out.txt" not in Path("speeches/out.txt").read_text("utf-8")


@pytest.mark.skipif(os.name != "posix", reason="a POSIX shell")
@pytest.mark.parametrize("redirection", ["> speeches/z.tsv 2> speeches/z.log", "| cat > speeches/z.tsv"])
def test_a_redirected_output_is_not_read(redirection, cli):
    expected = cli("search", "straw", "speeches")
    # The limit on a file's size ends the run if it does read itself.
    command = f'ulimit -f 20000; "{sys.executable}" -m fastmeta search straw speeches {redirection}'
    subprocess.run(command, shell=True, check=True)
    assert Path("speeches/z.tsv").read_text("utf-8") == expected


@pytest.mark.parametrize(
    "kind", [list, tuple, set, iter, pd.Series, np.array, lambda names: dict.fromkeys(names).keys()]
)
def test_any_collection_may_hold_paths_or_texts(kind):
    assert Corpus(kind([str(file) for file in FILES])).files == Corpus(kind(FILES)).files == FILES
    texts = ["One straw.", "speeches", "straw and/or hay", "The last straw"]
    assert len(list(fastmeta.search("straw", kind(texts)))) == 3


@pytest.mark.parametrize(
    "paths",
    [
        ["speeches", "news"],
        ["my news", "speeches"],
        ["speches"],
        ["speeches/b d.txt"],
        ["news/"],
        "news",
        "",
        ["a.txt"],
    ],
)
def test_a_mistyped_path_is_not_a_text(paths):
    with pytest.raises(FastmetaError, match="no such file or folder"):
        Corpus(paths)


def test_a_lone_word_is_a_text_with_a_warning():
    with pytest.warns(UserWarning, match="read as a text"):
        assert Corpus(["straw"]).texts == ["straw"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [("A long text. " * 999, "put a text in a list"), ("a\0b", "no such"), (7, "not int"), ([FILES[0], None], "None")],
    ids=["long", "nul", "number", "gap"],
)
def test_what_is_no_corpus_is_refused(source, cause):
    with pytest.raises(FastmetaError, match=cause):
        Corpus(source)


def test_wildcards_are_expanded_in_a_corpus_but_not_in_a_pattern(cli, monkeypatch):
    assert cli("search", "straw", "speeches/*.txt") == cli("search", "straw", "speeches")
    assert "cannot be empty" in cli("search", "straw", "", fails=True)
    seen = {}
    monkeypatch.setattr(click.Group, "main", lambda *_, **options: seen.update(options))
    cli("search", "*")
    assert seen["windows_expand_args"] is False
