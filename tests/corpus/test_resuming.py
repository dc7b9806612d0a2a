import gzip
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import pytest

import fastmeta
from fastmeta.cli import run
from fastmeta.corpus import passes, running, shard_chain
from fastmeta.ngrams.sorting import Sorter


def unfinished(pattern="*"):
    return sorted(Path().glob(f".fastmeta-unfinished-*/{pattern}"))


class Reads:
    """Counts the blocks that are tokenised, and acts as Ctrl-C at the one numbered `stop`."""

    def __init__(self):
        self.count, self.stop, self._tokenize = 0, None, passes.tokenize_chunk

    def __call__(self, *arguments):
        self.count += 1
        if self.count == self.stop:
            raise KeyboardInterrupt
        return self._tokenize(*arguments)

    def interrupt(self, stop, *arguments):
        self.count, self.stop = 0, stop
        assert run([*arguments, "-o", "out", "--threads", "1"]) == 130
        assert unfinished("*.finished") and not Path("out").exists()
        self.count, self.stop = 0, None


@pytest.fixture
def reads(monkeypatch, small_chunks):
    monkeypatch.setattr(passes, "tokenize_chunk", counter := Reads())
    monkeypatch.setattr(running, "SMALLEST_RESUMED_BYTES", 0)
    monkeypatch.setattr(shard_chain, "LONGEST_SHARD_SECONDS", 0)
    return counter


def test_a_stopped_command_goes_on_to_the_same_result(command, texts, reads, result, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(running, "SMALLEST_RESUMED_BYTES", 1e9)
        expected, blocks = result(*command, output="whole"), reads.count
    reads.interrupt(blocks - 3, *command)
    # The very first block is never saved.
    assert result(*command) == expected and reads.count == 1 + 4 and not unfinished()


@pytest.mark.parametrize("change", ["edit", "new file", "lost file", "option", "damage", "cut"])
def test_what_no_longer_holds_is_not_reused(change, texts, reads, result, capsys):
    command = ["relations", "extract", "texts"]
    reads.interrupt(20, *command)
    first, shard = texts / "0.txt", unfinished("*-0-1.finished")[0]
    if change == "edit":
        before = first.stat()
        first.write_bytes(first.read_bytes().replace(b"the", b"our"))
        os.utime(first, ns=(before.st_atime_ns, before.st_mtime_ns + 10**9))
    elif change == "new file":
        (texts / "0.a.txt").write_text("Dogs chase cats.")
    elif change == "lost file":
        first.unlink()
    elif change == "option":
        command += ["--paragraphs", "blank-line"]
    else:
        content = shard.read_bytes()
        shard.write_bytes(content[:-30] if change == "cut" else content[:400] + b"\xff" * 8 + content[408:])
    assert run([*command, "-o", "out"]) == 0
    assert ("has changed" in capsys.readouterr().err) == (change in ("edit", "new file", "lost file"))
    assert [Path("out").read_bytes()] == result(*command, output="whole")


@pytest.mark.parametrize("stop", [3, 9, 16])
def test_skipped_records_are_counted_once(stop, texts, reads, result):
    lines = (texts / "1.jsonl").read_bytes().splitlines(keepends=True)
    (texts / "0.a.jsonl.gz").write_bytes(gzip.compress(b"{broken\n".join(lines * 20))[:-40])
    command = "ngrams", "count", "texts", "--skip-bad"
    expected = result(*command, output="whole")
    reads.interrupt(stop, *command)
    assert result(*command) == expected and fastmeta.NgramIndex("out").facts["skipped"]["count"] > 100


def test_sorted_batches_are_kept_unless_damaged(texts, reads, result, monkeypatch):
    command = "ngrams", "count", "texts", "--memory", "10K"
    expected, sorts, sort = result(*command, output="whole"), [], Sorter.sort

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Sorter, "merge", stop)
        reads.interrupt(None, *command)
    runs = unfinished("sorted*[0-9]")
    assert len(runs) > 2
    runs[0].write_bytes(bytes(runs[0].stat().st_size))
    monkeypatch.setattr(Sorter, "sort", lambda *arguments: sorts.append(1) or sort(*arguments))
    assert result(*command) == expected and len(sorts) == 1 and reads.count == 1


def test_a_python_call_resumes_from_tmp(texts, reads):
    corpus = fastmeta.Corpus(texts, tmp=".")
    expected, blocks = list(fastmeta.search("the", corpus)), reads.count
    reads.count, reads.stop = 0, 10
    with pytest.raises(KeyboardInterrupt), pytest.warns(UserWarning, match="finished work is kept"):
        list(fastmeta.search("the", corpus, threads=1))
    assert list(fastmeta.search("the", corpus)) == expected and reads.count == blocks + 2 and not unfinished()


def test_two_runs_at_once_do_not_share_a_folder(texts, reads):
    corpus = fastmeta.Corpus(texts, tmp=".")
    first = fastmeta.search("the", corpus)
    rows = list(islice(first, 50))
    assert list(fastmeta.search("the", corpus)) == rows + list(first) and not list(Path().glob(".fastmeta*"))


def test_an_early_error_leaves_nothing(texts, reads, cli):
    (texts / "9.txt").write_bytes(b"\xe9t\xe9")
    assert "not valid" in cli("search", "the", "texts", "-o", "out", fails=True) and not list(Path().glob(".fastmeta*"))


def test_a_killed_process_is_resumed(texts, result, capsys):
    script = """
import time
from fastmeta.cli import main
from fastmeta.corpus import passes, running, shard_chain
running.SMALLEST_RESUMED_BYTES = shard_chain.LONGEST_SHARD_SECONDS = 0
tokenize = passes.tokenize_chunk
passes.tokenize_chunk = lambda chunk, *rest: time.sleep(99) if "3" in chunk.file else tokenize(chunk, *rest)
main()
"""
    command = "ngrams", "count", "texts"
    with subprocess.Popen([sys.executable, "-c", script, *command, "-o", "out"]) as process:
        while not unfinished("*-2-0.finished") and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert not Path("out").exists() and run([*command, "-o", "out"]) == 0 and "Resuming" in capsys.readouterr().err
    assert not list(Path().glob(".fastmeta*")) and result(*command) == result(*command, output="whole")
