"""Corrected tables of findings."""

import csv
import gzip
import shutil
from pathlib import Path

import pandas as pd
import pytest

import fastmeta
from fastmeta import FastmetaError
from fastmeta.cli import run
from fastmeta.metaphors.edited import kept_findings

RELEASED = Path(__file__).parents[1] / "support" / "released"
ROW = {"source": "FIRE", "target": "ANGER"}


def total(*arguments):
    return sum(row["count"] for row in fastmeta.summarize_metaphors(*arguments))


@pytest.mark.parametrize(
    "mark", ["", "n", "No", "keep", "0", "0.0", "0,0", 0.0, False, "FAŁSZ", None, pd.NA, float("nan")]
)
def test_marks_that_keep(mark):
    assert total([ROW | {"reject": mark}]) == 1


@pytest.mark.parametrize("mark", ["x", " X ", "y", "yes", "1", "1.0", 1.0, True, "TRUE", "reject", "literal"])
def test_marks_that_reject(mark):
    assert total([ROW | {"reject": mark}, ROW]) == 1


@pytest.mark.parametrize("mark", ["maybe", "?", "-", "0.5", "2", "✓"])
def test_an_unclear_mark_is_refused_at_the_spreadsheet_s_row(mark, tmp_path):
    content = f'Title\n\nreject,source,target,sentence\n,A,B,"one\ntwo\r\nthree"\n,,,\n{mark},A,B,four\n'
    (path := tmp_path / "found.csv").write_bytes(content.encode())
    with pytest.raises(FastmetaError, match=r"found\.csv, row 6: reject is .* unclear"):
        total(path)


@pytest.mark.parametrize("form", ["csv", "excel", "parquet", "json"])
def test_pandas_may_save_it(form, tmp_path, capsys):
    table = pd.read_csv(RELEASED / "found.csv")
    table.loc[:2, "reject"] = [1, 0, 1]
    path = tmp_path / f"found.{form}".replace("excel", "xlsx")
    getattr(table, f"to_{form}")(path, **{"orient": "records"} if form == "json" else {})
    assert total(path, RELEASED / "speeches.txt") == len(table) - 2
    assert not run(["metaphors", "summarize", str(path)])
    assert f"Dropped 2 of {len(table)} rows" in capsys.readouterr().err


def test_excel_s_tsv_keeps_the_offsets(tmp_path):
    table = pd.read_csv(RELEASED / "found.csv")
    wrapped = table.assign(sentence=[f'"{text}"' if "," in text else text for text in table["sentence"]])
    wrapped.to_csv(path := tmp_path / "found.txt", sep="\t", quoting=csv.QUOTE_NONE, quotechar="\0", index=False)
    assert [row["sentence"] for _, row in kept_findings(path, None)] == table["sentence"].tolist()


@pytest.mark.parametrize("target", ["", "?", None])
def test_a_finding_may_have_no_target(target):
    ((_, row),) = kept_findings([{"source": "water", "target": target, "mapping": "? is WATER"}], None)
    assert (row["target"], row["mapping"]) == ("", "? is WATER")
    with pytest.raises(FastmetaError, match="the source is missing"):
        total([{"source": "", "target": "ANGER"}])


def test_another_corpus_is_refused(tmp_path):
    for name, cause in (("news.txt", "speeches.txt is not in the corpus"), ("speeches.txt", "its sentence is not in")):
        (tmp_path / name).write_text("Quite another text.")
        with pytest.raises(FastmetaError, match=f"row 2: {cause}"):
            total(RELEASED / "found.csv", tmp_path / name)
    with pytest.raises(FastmetaError, match="its sentence is not in the corpus"):
        total(RELEASED / "found.csv", ["Quite another text."])


def test_the_corpus_may_be_moved_compressed_or_hold_the_table(tmp_path):
    (tmp_path / "speeches.txt.gz").write_bytes(gzip.compress((RELEASED / "speeches.txt").read_bytes()))
    table = pd.read_csv(RELEASED / "found.csv")
    table.loc[0, "sentence"] = "Reworded."
    table[["source", "target", "sentence", "file"]].to_csv(tmp_path / "mine.csv")
    expected = fastmeta.summarize_metaphors(RELEASED / "found.csv", RELEASED / "speeches.txt")
    rows = fastmeta.summarize_metaphors(tmp_path / "mine.csv", tmp_path)
    assert [row["per_million"] for row in rows] == [row["per_million"] for row in expected]


def test_files_that_share_a_name_are_told_apart(tmp_path):
    for year in range(30):
        (tmp_path / str(year)).mkdir()
        shutil.copy(RELEASED / "speeches.txt", tmp_path / str(year))
    rows = [ROW | {"file": f"C:\\old\\{year}\\speeches.txt"} for year in range(30)]
    files = [row["file"] for _, row in kept_findings(rows, fastmeta.Corpus(tmp_path))]
    assert files == [str(tmp_path / str(year) / "speeches.txt") for year in range(30)]
    with pytest.raises(FastmetaError, match="may be"):
        total([ROW | {"file": "speeches.txt"}], tmp_path)
