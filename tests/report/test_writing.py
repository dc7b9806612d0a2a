import io
import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import fastmeta
from fastmeta.demo import REPORT, TEXT
from fastmeta.report.excerpts import FileNames, pieces
from fastmeta.report.groups import MOST_GROUPS
from fastmeta.report.sample import EvenSample

LINES = TEXT.read_text("utf-8").splitlines()


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(path).read_text("utf-8"))[1])


def counts_by_group(data, part, grouping=0):
    names = data["groupings"][grouping]["names"]
    return {names[group]: count for group, count in part["spreads"][grouping]}


def test_counts_are_those_of_the_other_commands(tmp_path):
    records = [
        {"text": line, "source": f"paper {at % 3}", "date": f"{1998 + at % 2}-05-01"} for at, line in enumerate(LINES)
    ]
    records.append({"text": "Nothing happened.", "source": "paper 10"})
    data = data_of(fastmeta.write_report(iter(records), tmp_path / "r.html", by=["source", "year"]))
    assert [each["names"] for each in data["groupings"]] == [
        ["paper 0", "paper 1", "paper 2", "paper 10"],
        ["(none)", "1998", "1999"],
    ]
    assert data["groupings"][1]["words"][0] == 2 and sum(data["groupings"][0]["words"]) == data["words"]
    expected = Counter((row["mapping"], records[row["line"] - 1]["source"]) for row in fastmeta.find_metaphors(records))
    assert len(expected) > 8 and expected == {
        (f"{each['target']} is {each['source']}", group): count
        for each in data["mappings"]
        for group, count in counts_by_group(data, each).items()
    }
    mined = {row["idiom"]: row["total"] for row in fastmeta.mine_idioms(records)}
    assert {each["idiom"]: each["count"] for each in data["idioms"]} == mined
    straw = next(each for each in data["idioms"] if each["idiom"] == "last straw")
    assert counts_by_group(data, straw, 1) == {"1998": 1, "1999": 1}


def test_a_lexicon_adds_its_idioms_and_mined_ones_match_any_article(tmp_path):
    texts = [*LINES, "It is a tip of an iceberg.", "They spilled the beans."]
    lexicon = ["the last straw", "spill the beans", "red herring"]
    idioms = data_of(fastmeta.write_report(texts, tmp_path / "r.html", lexicon=lexicon))["idioms"]
    by_word = {each["idiom"].split()[-1]: each for each in idioms}
    assert len(by_word) == len(idioms) and "herring" not in by_word
    assert [(by_word[word]["status"], by_word[word]["count"]) for word in ("straw", "beans", "iceberg")] == [
        ("known", 2),
        ("listed", 1),
        ("new", 2),
    ]
    assert by_word["beans"]["plainLines"] == [[0, len(texts), ["They ", "spilled the beans", "."]]]


def test_the_page_does_not_depend_on_folders_or_threads(cli, tmp_path):
    for folder, threads in (("private", 1), ("elsewhere", 3)):
        for year in ("2001", "2002"):
            (tmp_path / folder / year).mkdir(parents=True)
            shutil.copy(TEXT, tmp_path / folder / year)
        cli("report", tmp_path / folder, "-o", f"{folder}.html", "--threads", threads)
    assert Path("private.html").read_bytes() == Path("elsewhere.html").read_bytes()
    assert data_of("private.html")["files"] == ["2001/speeches.txt", "2002/speeches.txt"]


def test_files_in_unrelated_folders_keep_their_folders_private():
    assert FileNames([Path("/home/ada/a.txt"), Path("/data/b.txt"), Path("-")]).names == [
        "a.txt",
        "b.txt",
        "standard input",
    ]


def test_small_groups_are_merged_without_losing_counts(tmp_path):
    records = [{"text": "The news has fuelled resentment.", "n": at} for at in range(MOST_GROUPS + 30)]
    data = data_of(fastmeta.write_report(records, tmp_path / "r.html", by="n"))
    counts = counts_by_group(data, data["mappings"][0])
    assert len(counts) == MOST_GROUPS + 1 and counts["(30 smaller ones)"] == 30
    assert sum(data["groupings"][0]["words"]) == 5 * len(records)


def test_a_focus_is_applied_and_stated(cli):
    cli("report", TEXT, "--target", "resentment", "-o", "r.html")
    assert {each["target"] for each in data_of("r.html")["mappings"]} == {"RESENTMENT"}
    assert "kept to the target resentment" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "a.txt"], "overwrite the input"),
        (["-o", "list.csv", "--lexicon", "list.csv"], "overwrite the input"),
        (["-o", "list.csv", "--metadata", "list.csv"], "overwrite the input"),
        (["-o", "missing/r.html"], "no such folder"),
        (["-o", "-"], "needs a file"),
        (["-o", "r.html", "--by", "party"], "no text has the field"),
        (["-o", "r.html", "--lang", "pl", "--target", "gniew"], "model is English"),
    ],
)
def test_a_refused_run_changes_no_file(cli, tmp_path, options, cause):
    files = {"a.txt": LINES[0], "list.csv": "file,idiom\na,last straw\n", "r.html": "earlier"}
    for name, text in files.items():
        Path(name).write_text(text)
    assert cause in cli("report", "a.txt", *options, "--force", fails=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_standard_input_is_read_once_and_skips_are_stated(cli, monkeypatch):
    records = json.dumps({"text": " ".join(LINES)}) + "\n{bad\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(records.encode()))))
    cli("report", "-", "--input-format", "jsonl", "--skip-bad", "-o", "r.html")
    data = data_of("r.html")
    assert data["files"] == ["standard input"] and data["mappings"] and data["idioms"]
    assert "Bad lines, records or files skipped: 1." in Path("r.html").read_text("utf-8")


def test_the_demo_writes_a_report(cli, monkeypatch):
    monkeypatch.setattr("fastmeta.demo._steps", lambda threads: [])  # Those are slow, and tested with the commands.
    cli("demo", "-o", "results")
    data = data_of(Path("results") / REPORT)
    assert len(data["mappings"]) > 8 and data["idioms"][0]["idiom"] == "last straw"


def test_long_sentences_are_cut_around_their_highlights():
    sentence = "word " * 500 + "fuel" + " word" * 500 + " anger" + "!" * 500
    cut = pieces(sentence, (5005, 5010), (2500, 2504))
    assert cut[1::2] == ["fuel", "anger"] and max(map(len, cut)) < 170
    assert cut[0].startswith("… word") and cut[4].endswith("…")


def test_samples_keep_to_the_budget_and_cover_the_whole_stream():
    sample, length = EvenSample(each=20, budget=3000), 60_000
    for at in range(length):
        sample.add(("rare", at) if at % 60 == 0 else ("common", at % 500), at)
    rare, common = ([sample.of((kind, key)) for key in range(length)] for kind in ("rare", "common"))
    assert sum(map(len, rare + common)) <= 3000 and all(0 < len(kept) <= 20 for kept in common[1:10])
    assert sum(map(len, rare)) > 700
    for kind in (rare, common):
        quarters = Counter(4 * at // length for kept in kind for at in kept)
        assert len(quarters) == 4 and max(quarters.values()) < 1.3 * min(quarters.values())


def test_corrections_reach_the_page_from_another_folder(cli, tmp_path):
    Path("a.txt").write_text("The news has fuelled resentment.\nThat fuelled anger.\n")
    Path("parties.csv").write_text("file,party\na,Green\n")
    rows = list(fastmeta.find_metaphors(tmp_path / "a.txt"))
    pd.DataFrame([rows[0] | {"source": "HEAT", "mapping": ""}, rows[1] | {"reject": "x"}]).to_csv("found.csv")
    by_party = "--metadata", "parties.csv", "--by", "party"
    cli("report", "a.txt", "--findings", "found.csv", "-o", "r.html", *by_party)
    (mapping,) = data_of("r.html")["mappings"]
    assert (mapping["source"], mapping["count"], mapping["spreads"]) == ("HEAT", 1, [[[0, 1]]])
    assert "HEAT\tRESENTMENT\tGreen\t1\t125000" in cli("metaphors", "summarize", "found.csv", "a.txt", *by_party)
    assert "give it as --findings" in cli("report", "found.csv", "-o", "r.html", fails=True)
    assert "not in the corpus" in cli("report", TEXT, "--findings", "found.csv", "-o", "r.html", fails=True)
