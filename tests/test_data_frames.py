"""DataFrames go in where rows do, and results come out as one."""

import numpy as np
import pandas as pd
import pytest

import fastmeta
from fastmeta.demo import TEXT

TEXTS = pd.DataFrame({"text": ["The news has fuelled resentment.", "The proverbial last straw."], "year": [1990, 2000]})


def test_a_frame_is_read_by_its_rows():
    assert [(row["year"], row["count"]) for row in fastmeta.find_metaphors(TEXTS).summary("year")] == [("1990", 1)]
    assert [row["line"] for row in fastmeta.find_idioms(TEXTS, pd.DataFrame({"idiom": ["last straw"]}))] == [2]
    assert [(row["year"], row["idiom"]) for row in fastmeta.delimit_idioms(TEXTS)] == [(1990, ""), (2000, "last straw")]
    with pytest.raises(fastmeta.FastmetaError, match="idiom"):
        fastmeta.find_idioms(TEXTS, TEXTS)


def test_findings_can_be_corrected_in_pandas(cli):
    cli("metaphors", "find", TEXT, "-o", "found.csv")
    found = pd.read_csv("found.csv")
    assert found.shape == pd.DataFrame(fastmeta.find_metaphors(TEXT)).shape
    assert [row["score"] for row in fastmeta.score_pairs(found)] == [
        row["score"] for row in fastmeta.score_pairs("found.csv")
    ]
    found.loc[0, "reject"] = 1
    for rows in (found, found.to_dict("records")):
        assert sum(row["count"] for row in fastmeta.summarize_metaphors(rows)) == len(found) - 1


def test_nullable_integers_are_counts():
    counts = np.arange(12).reshape(3, 4)
    assert np.array_equal(fastmeta.jsd_matrix(pd.DataFrame(counts, dtype="Int64")), fastmeta.jsd_matrix(counts))


@pytest.mark.parametrize("dtype", ["int64", "Int64", "float64"])
def test_a_frame_is_metadata(dtype):
    table = pd.DataFrame({"File": [TEXT.name], "year": pd.array([1999], dtype=dtype)})
    for metadata in (table, table.set_index("File"), table.to_dict("records")):
        (row,) = fastmeta.count_idioms(fastmeta.Corpus(TEXT, metadata=metadata), ["last straw"], by="year")
        assert row["year"] == "1999"
    for metadata in (table[["year"]], ["a text"], 3):
        with pytest.raises(fastmeta.FastmetaError, match="needs a column named file"):
            fastmeta.Corpus(TEXT, metadata=metadata)


def test_a_gap_in_a_column_of_integer_years():
    texts = TEXTS.assign(year=pd.array([1990, None], dtype="Int64"))
    rows = [dict(row) for _, row in texts.iterrows()]
    assert [row["year"] for row in fastmeta.count_idioms(rows, ["last straw", "have fuelled"], by="year")] == [
        "1990",
        "",
    ]
    found = pd.DataFrame(fastmeta.find_metaphors(TEXT)).convert_dtypes()
    found["year"] = pd.array([None, *[1990] * (len(found) - 1)], dtype="Int64")
    summary = fastmeta.summarize_metaphors([dict(row) for _, row in found.iterrows()], by="year")
    assert {row["year"] for row in summary} == {"", "1990"}
