import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import click
import pandas as pd
import pyarrow.parquet
import pytest

import fastmeta
from fastmeta.cli import fastmeta as group
from fastmeta.corpus.formats import READERS
from fastmeta.demo import TEXT
from fastmeta.support import outputs
from fastmeta.support.choices import INPUT_FORMATS

COMMAND = [sys.executable, "-m", "fastmeta"]


def commands(command):
    yield command
    for child in command.commands.values() if isinstance(command, click.Group) else ():
        yield from commands(child)


def test_help_has_examples_and_loads_no_heavy_library():
    assert all("Example" in command.epilog for command in commands(group)) and set(INPUT_FORMATS) == set(READERS)
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True, check=True
    ).stderr
    assert "click" in imports and "numpy" not in imports


def test_every_public_function_is_documented():
    assert all(getattr(fastmeta, name).__doc__ for name in fastmeta.__all__)


def test_the_demo_does_both_jobs(cli):
    output = cli("demo", "-o", "results")
    assert " is DISEASE" in output and "fuelled resentment" in output and "last straw" in output
    assert len(pd.read_csv("results/demo_metaphors.csv")) > 8


def test_lookup_never_prints_a_false_zero(cli):
    cli("ngrams", "count", TEXT, "-o", "index", "--order", 2, "--min-count", 2, "--profile")
    assert (
        cli("ngrams", "lookup", "index", "Last straw", "wet tuesday", "a b c")
        == "Last straw\t2\nwet tuesday\t<2\na b c\tbeyond order 2\n"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("ngrams count missing.txt -o index", "no such file"),
        ("ngrams count a.txt -o index --memory 5", "with a unit"),
        ("ngrams count a.txt -o index --order 0", "--order"),
        ("ngrams count a.txt -o .", "would overwrite the input"),
        ("ngrams count a.txt -o notes", "will not replace a folder"),
        ("ngrams lookup notes a", "not a fastmeta"),
        ("search a a.txt -o a.txt", "would overwrite the input"),
        ("search a a.txt --encoding zip", "unknown encoding"),
        ("idioms delimit a.txt -o a.txt", "would overwrite the input"),
        ("idioms delimit a.txt --method paper", "needs counts"),
        ("idioms mine a.txt --lang xx", "no language"),
        ("metaphors associations xyzzy", "does not know"),
        ("metaphors score a.txt", "needs a header"),
        ("relations train a.txt -o extractor", "not a CoNLL-U"),
    ],
)
def test_a_mistake_gets_one_line_and_harms_nothing(arguments, cause, cli):
    Path("notes").mkdir()
    for name in ("a.txt", "notes/mine.txt"):
        Path(name).write_text("Some text.")
    assert cause in cli(*arguments.split(), fails=True)
    assert (
        sorted(os.listdir()) == ["a.txt", "notes"] and Path("a.txt").read_text() == Path("notes/mine.txt").read_text()
    )


@pytest.mark.parametrize("fault", ["bad input", "full disk"])
def test_an_earlier_output_survives_a_failed_run(fault, cli, monkeypatch):
    runs = ("ngrams", "count", "a.txt", "-o", "index"), ("search", "one", "a.txt", "-o", "lines.tsv")
    Path("a.txt").write_text("one two")
    for arguments in runs:
        cli(*arguments)
    before = Path("lines.tsv").read_text()
    Path("a.txt").write_bytes(b"one one \xff" if fault == "bad input" else b"one one")

    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    for arguments in runs:
        assert ("not valid" if fault == "bad input" else "No space") in cli(*arguments, fails=True)
    assert fastmeta.NgramIndex("index")["one"] == 1 and Path("lines.tsv").read_text() == before
    assert sorted(os.listdir()) == ["a.txt", "index", "lines.tsv"]


@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT", "SIGTERM"])
def test_a_stopped_run_leaves_the_earlier_index(name, cli):
    cli("ngrams", "count", TEXT, "-o", "index")
    restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(
        [*COMMAND, "ngrams", "count", "-", "-o", "index"], stdin=subprocess.PIPE, preexec_fn=restore
    ) as process:
        while len(os.listdir()) < 3 and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.2)
        process.send_signal(getattr(signal, name))
        assert process.wait() != 0 and (name == "SIGKILL" or os.listdir() == ["index"])
    assert fastmeta.NgramIndex("index")["last straw"] == 2
    cli("ngrams", "count", TEXT, "-o", "index")
    assert os.listdir() == ["index"]


def test_a_closed_pipe_is_quiet(tmp_path):
    (tmp_path / "a.txt").write_text("One word.\n" * 50_000)
    with subprocess.Popen(
        [*COMMAND, "search", "word", tmp_path, "-q"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().startswith(b"left")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_text_stays_text_in_every_format(cli):
    Path("a.txt").write_text('=SUM(A1)\t"[red]x" word -1\n')
    for suffix in ("csv", "tsv", "jsonl", "parquet"):
        cli("search", "word", "a.txt", "-o", f"out.{suffix}", "--width", 20)
    assert pd.read_csv("out.csv").loc[0, ["left", "right"]].tolist() == ['\'=SUM(A1)\t"[red]x"', "'-1"]
    assert Path("out.tsv").read_text().splitlines()[1].startswith('=SUM(A1) "[red]x"\tword\t-1')
    assert (
        json.loads(Path("out.jsonl").read_text())["left"]
        == pd.read_parquet("out.parquet")["left"][0]
        == '=SUM(A1)\t"[red]x"'
    )
    assert "[red]x" in cli("search", "word", "a.txt", "--format", "table")


def test_profile_reports_each_measure(cli):
    (row,) = json.loads(cli("profile", "jsd", "--format", "json", "--threads", 2))
    assert row["vectorised"] and [step["threads"] for step in row["scaling"]] == [1, 2]
    assert min(row[name] for name in ("compile_seconds", "warm_seconds", "per_second", "peak_mb")) > 0


def test_a_field_never_replaces_a_column_of_the_results(cli):
    record = {"text": "The news has fuelled resentment.", "source": "Gazette", "count": "many"}
    Path("a.jsonl").write_text(json.dumps(record))
    cli("metaphors", "find", "a.jsonl", "--field", "source", "-o", "found.csv")
    direct = cli("metaphors", "find", "a.jsonl", "--by", "source", "--format", "json")
    assert direct == cli("metaphors", "summarize", "found.csv", "a.jsonl", "--by", "source", "--format", "json")
    for row in (json.loads(direct)[0], pd.read_csv("found.csv").iloc[0]):
        assert row["meta_source"] == "Gazette" and row["mapping"].endswith(row["source"])
    (row,) = fastmeta.count_idioms([record], ["fuel resentment"], by="count")
    assert (row["count"], row["meta_count"]) == (1, "many")


def test_the_shell_can_complete_an_option():
    asked = {"_FASTMETA_COMPLETE": "bash_complete", "COMP_WORDS": "fastmeta idioms mine --sch", "COMP_CWORD": "3"}
    assert subprocess.check_output(COMMAND, env=os.environ | asked, text=True).split() == ["plain,--scheduler"]


def test_parquet_keeps_every_field_of_the_user_s_rows(cli):
    Path("a.jsonl").write_text('{"text": "One.", "id": 1}\n{"text": "Two.", "id": "b", "note": "x"}\n')
    cli("idioms", "delimit", "a.jsonl", "-o", "out.parquet")
    assert pd.read_parquet("out.parquet")[["id", "note"]].fillna("").values.tolist() == [["1", ""], ["b", "x"]]
    assert "compresses itself" in cli("search", "one", "a.jsonl", "-o", "out.parquet.gz", fails=True)


def test_parquet_is_written_in_groups(cli, monkeypatch, small_chunks):
    monkeypatch.setattr("fastmeta.support.parquet._ROW_GROUP", 2)
    cli("metaphors", "find", TEXT, "-o", "out.parquet")
    table = pyarrow.parquet.ParquetFile("out.parquet")
    assert table.num_row_groups > 2 and table.read().to_pylist() == list(fastmeta.find_metaphors(TEXT))


def test_drafts_of_the_same_output_from_another_host_are_cleared(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("socket.gethostname", lambda: "elsewhere")
        drafts = [outputs.work_folder(".", name) for name in ("out.tsv", "other.tsv")]
        same, other = (draft.__enter__() for draft in drafts)
    cli("search", "straw", TEXT, "-o", "out.tsv")
    assert other.exists() and not same.exists()
