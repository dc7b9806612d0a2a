"""An output replaces nothing that the user made."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fastmeta
from fastmeta.demo import TEXT
from fastmeta.support import outputs
from fastmeta.support.folders import SavedFolder, new_folder
from fastmeta.support.own_results import kind_of_result

RELEASED = Path(__file__).parent / "released"
COMMANDS = [
    "search straw a.txt",
    "idioms find a.txt --lexicon list.txt",
    "idioms find a.txt --lexicon list.txt --by file",
    "idioms coverage a.txt --lexicon list.txt",
    "idioms mine a.txt",
    "metaphors find a.txt",
    "metaphors find a.txt --by file",
    "metaphors associations fire",
    "relations extract a.txt",
    "ngrams top index",
    "ngrams export index",
    "report a.txt",
]


@pytest.fixture
def inputs(cli):
    shutil.copy(TEXT, "a.txt")
    Path("list.txt").write_text("last straw\n")
    cli("ngrams", "count", "a.txt", "-o", "index")


@pytest.mark.parametrize("command", [*COMMANDS, "ngrams lookup index straw", "idioms delimit list.txt"])
def test_only_force_replaces_a_user_s_file(command, cli, inputs):
    Path("speech.txt").write_text("Friends, Romans, countrymen.")
    assert "--force" in cli(*command.split(), "-o", "speech.txt", fails=True)
    assert Path("speech.txt").read_text() == "Friends, Romans, countrymen."
    cli(*command.split(), "-o", "speech.txt", "--force")
    assert "Romans" not in Path("speech.txt").read_text("utf-8")
    cli(*command.split(), "-o", "speech.txt")


def test_force_never_replaces_an_input(cli, inputs):
    assert "overwrite the input" in cli("search", "straw", ".", "-o", "a.txt", "--force", "-q", fails=True)
    assert "overwrite the input" in cli(*COMMANDS[1].split(), "-o", "list.txt", "--force", fails=True)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_result_is_known_without_its_receipt(command, cli, inputs):
    cli(*command.split(), "-o", "out")
    Path("out").rename("moved")
    assert kind_of_result("moved")
    cli(*command.split(), "-o", "moved")


@pytest.mark.parametrize("name", ["a.csv", "a.TSV.gz", "a.json", "a.jsonl", "a.parquet", "a.table"])
def test_findings_are_known_in_every_format(name, cli):
    cli("metaphors", "find", TEXT, "-o", name)
    Path(name).rename(f"moved-{name}")
    cli("search", "straw", TEXT, "-o", f"moved-{name}")


@pytest.mark.parametrize(
    "edit",
    [
        lambda lines: [lines[0], lines[1].replace(b",,", b",x,", 1), *lines[2:]],
        lambda lines: lines[:-1],
        lambda lines: [line.replace(b"DEBATE", b"DEBATS") for line in lines],
    ],
    ids=["marked", "deleted", "renamed"],
)
def test_a_rerun_keeps_corrections(edit, cli):
    run = "metaphors", "find", TEXT, "-o", "found.csv"
    cli(*run)
    edited = b"".join(edit(Path("found.csv").read_bytes().splitlines(keepends=True)))
    Path("found.csv").unlink()
    Path("found.csv").write_bytes(edited)
    assert "corrections" in cli(*run, fails=True) and Path("found.csv").read_bytes() == edited
    cli(*run, "--force")


def test_corrections_show_without_a_receipt(cli):
    original = (RELEASED / "found.csv").read_bytes()
    Path("marked.csv").write_bytes(original.replace(b",,", b",x,", 1))
    pd.read_csv(RELEASED / "found.csv")[1:].to_csv("saved.csv", index=False, lineterminator="\n")
    for name in ("marked.csv", "saved.csv"):
        assert "corrections" in cli("search", "straw", TEXT, "-o", name, fails=True)
    Path("plain.csv").write_bytes(original)
    cli("search", "straw", TEXT, "-o", "plain.csv")


def test_gold_answers_are_not_taken_for_a_result(cli):
    Path("gold.jsonl").write_text('{"text": "A last straw.", "spans": [[2, 12]], "idiom": "last straw"}\n')
    assert "not known to be a result" in cli("search", "straw", TEXT, "-o", "gold.jsonl", fails=True)


def test_an_edit_during_the_run_is_kept(tmp_path):
    with pytest.raises(fastmeta.FastmetaError, match="--force"), outputs.new_file(tmp_path / "out") as draft:
        draft.write_text("ours")
        (tmp_path / "out").write_text("theirs")
    assert (tmp_path / "out").read_text() == "theirs"


def test_an_empty_file_and_a_home_that_cannot_be_written_are_no_obstacle(cli, monkeypatch):
    Path("out.tsv").touch()
    Path("home").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("home").absolute()))
    for _ in range(2):
        cli("search", "straw", TEXT, "-o", "out.tsv")


def test_python_writers_take_force(cli, inputs):
    for write in (
        fastmeta.extract_relations(TEXT).write,
        lambda *at, **how: fastmeta.export_ngrams("index", *at, **how),
    ):
        Path("mine.tsv").write_text("Mine.")
        with pytest.raises(fastmeta.FastmetaError, match="force"):
            write("mine.tsv")
        write("mine.tsv", force=True)


def test_a_suffix_in_capitals_compresses(cli):
    cli("search", "straw", TEXT, "-o", "X.CSV.GZ")
    assert gzip.decompress(Path("X.CSV.GZ").read_bytes()).decode("utf-8-sig").startswith("left,match")


def test_a_compressed_file_holds_only_its_arrays(tmp_path):
    with new_folder(tmp_path / "saved", "test") as folder:
        folder.write_compressed("arrays", one=np.arange(3))
    assert list(SavedFolder(tmp_path / "saved", "test").read_compressed("arrays")) == ["one"]
