"""Lists and tables as people keep them."""

import json
import warnings
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import fastmeta
from fastmeta import FastmetaError
from fastmeta.support.lists import read_list_rows
from fastmeta.support.tables import read_list, read_table

HERE = Path(__file__).parent
TEXT = ["It was the last straw. That casts doubt on it. Easy come, easy go."]
ENTRIES = ["last straw", "cast doubt", "easy come, easy go"]


def found(lexicon, texts=TEXT):
    return [row["idiom"] for row in fastmeta.find_idioms(texts, lexicon)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.fixture(autouse=True)
def no_other_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        yield


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lists/lex_two_columns.csv", ["last straw", "cast doubt"]),
        ("lists/lex_numbered.txt", ["last straw", "cast doubt"]),
        ("lists/lex_to.txt", ["to cast doubt"]),
        ("lists/excel_lexicon.tsv", ["last straw", "easy come, easy go"]),
        ("released/idioms.csv", ["last straw"]),
    ],
)
def test_saved_lexicons_match(name, expected):
    assert found(HERE / name) == expected


@pytest.mark.parametrize(
    "line",
    [
        *("{n}. {e}", "{n}) {e}", "({n}) {e}", "[{n}] {e}", "{n}.{e}", "{n} {e}", "{n} - {e}", "1.{n} {e}"),
        *("{n}.\t{e}", "{n}\t{e}", "{n};{e}", "{a}) {e}", "({a}) {e}", "{a}. {e}", "{A}. {e}", "#{n} {e}"),
        *("- {e}", "-{e}", "* {e}", "• {e}", "•\t{e}", "\uf0b7\t{e}", "o\t{e}", "  – {e}", "- [x] {e}"),
        *('"{e}"', "“{e}”", "'{e}',", "{n}. „{e}”", "{e};", "**{e}**"),
        *(
            "{e} - {m}",
            "{e} – {m}",
            "{e}—{m}",
            "{e}: {m}",
            "{e} = {m}",
            "{e}={m}",
            '- "{e}": {m}',
            "{n}. **{e}** - {m}",
        ),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n\r\n"])
def test_the_layout_is_no_part_of_an_entry(line, end, tmp_path):
    lines = [
        line.format(n=at + 1, a="abc"[at], A="ABC"[at], e=entry, m="a sense, or two")
        for at, entry in enumerate(ENTRIES)
    ]
    (path := tmp_path / "list.txt").write_bytes(end.join(["# Mine", "Common ones:", *lines]).encode("utf-8-sig"))
    assert read_list(path, "idiom") == ENTRIES


@pytest.mark.parametrize(
    "entries",
    [
        ["10 Downing Street", "11 Downing Street", "15 minutes of fame", "last straw", "cast doubt", "red tape"],
        ["15 minutes of fame"],
        ["(a) bit much", "'tis the season", "rock 'n' roll", "1,000 words"],
        ["głód - najlepszy kucharz", "biały kruk"],
        ["easy come, easy go", "no pain, no gain", "finders, keepers; losers, weepers"],
        ["term", "office", "war"],
    ],
)
def test_what_only_looks_like_layout_stays(entries, tmp_path):
    (path := tmp_path / "list.txt").write_text("\n".join(entries), "utf-8")
    assert read_list(path, "idiom") == entries


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'Meaning;No.;Expression\nend;1;last straw\n"a; b";2;cast doubt\n;3;easy come, easy go\n'),
        ("a.csv", 'sep=,\nMy list,\n,\nIdioms,Notes\nlast straw,\ncast doubt,"a\nb"\n"easy come, easy go",x\n'),
        ("a.csv", 'Wendung,Bedeutung\nlast straw,x y\ncast doubt,y z\n"easy come, easy go",z x\n'),
        ("a.csv", 'idiom, meaning\nlast straw, x y\ncast doubt, y z\n"easy come, easy go", z x\n'),
        ("a.csv", "last straw\ncast doubt\neasy come, easy go\n"),
        ("a.csv", 'Phrases\nlast straw,\ncast doubt,\n"easy come, easy go",\n'),
        ("a.csv", 'My list\n\nidiom\nlast straw\ncast doubt\n"easy come, easy go"\n'),
        ("a.csv", ',idiom\n0,last straw\n1,cast doubt\n2,"easy come, easy go"\n'),
        ("a.tsv", 'idiom\tnote\nlast straw\t"an odd mark\ncast doubt\t\neasy come, easy go\t"so" they say\n'),
        ("a.md", "| Idiom | Sense |\n|---|---|\n| last straw | x |\n| cast doubt | y |\n| easy come, easy go | z |\n"),
        ("a.csv", 'idiom,count\nlast\tstraw,1\ncast doubt,2\n"easy come, easy go",3\nTotal,6\n'),
        ("a.json", json.dumps(ENTRIES, indent=2)),
        ("a.jsonl", "\n".join(json.dumps({"Phrase": entry}) for entry in ENTRIES)),
    ],
)
def test_a_table_s_entries_are_found(name, content, tmp_path):
    (tmp_path / name).write_text(content)
    assert read_list(tmp_path / name, "idiom") == ENTRIES


@pytest.mark.parametrize("row", ['"{}",a sense', "{};a sense", "{}\ta sense", "7\tidiom\t{}\ta sense", "{} | a sense"])
def test_the_column_that_is_taken_without_a_header_is_named(row, tmp_path):
    (path := tmp_path / "a.csv").write_text("\n".join(map(row.format, ENTRIES)))
    with pytest.warns(UserWarning, match="the column with 'last straw'"):
        assert read_list(path, "idiom") == ENTRIES


def test_commas_that_may_be_either_are_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("last straw, the end\ncast doubt, question\n")
    with pytest.raises(FastmetaError, match="add a header"):
        read_list(path, "idiom")


def test_workbooks_are_lists(tmp_path):
    rows = [[], [None, "No.", "Idiom", "Meaning"], *([None, at, entry, "x"] for at, entry in enumerate(ENTRIES))]
    assert found(workbook(tmp_path / "a.xlsx", About=[["By me"]], One=rows[:3], Two=rows[:2] + rows[3:])) == ENTRIES
    assert found(workbook(tmp_path / "b.XLSX", Empty=[], List=[[entry] for entry in ENTRIES])) == ENTRIES
    with pytest.raises(FastmetaError, match="several sheets"):
        found(workbook(tmp_path / "c.xlsx", About=[["By me"]], List=[ENTRIES[:1]]))
    (tmp_path / "d.xlsx").write_bytes((tmp_path / "a.xlsx").read_bytes()[:900])
    with pytest.raises(FastmetaError, match=r"d\.xlsx: not a whole workbook"):
        found(tmp_path / "d.xlsx")


def test_workbooks_are_tables(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT[0])
    path = workbook(tmp_path / "a.xlsx", About=[["By me"]], Files=[[], ["File", "Year"], ["a", 1990.0]])
    assert list(read_table(path, ["file"])) == [(f"{path}, row 3", {"file": "a", "year": "1990"})]
    (row,) = fastmeta.count_idioms(fastmeta.Corpus(tmp_path, metadata=path), ["last straw"], by="year")
    assert row["year"] == "1990"


def test_excel_s_quotation_marks_in_tsv_are_not_text(tmp_path):
    (path := tmp_path / "a.tsv").write_text('file\tspeaker\ttext\na\t"Smith, J."\t"Yes, sir."\n')
    assert [row for _, row in read_table(path, ["file"])] == [
        {"file": "a", "speaker": "Smith, J.", "text": '"Yes, sir."'}
    ]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet"])
def test_a_mined_table_is_a_lexicon(suffix, cli):
    cli("idioms", "mine", HERE / "released/speeches.txt", "-o", f"mined.{suffix}")
    assert found(f"mined.{suffix}") == ["last straw"]


def test_lists_in_python():
    assert found(["1. last straw", "2. cast doubt"]) == found(pd.DataFrame({"Phrase": [*ENTRIES[:2], None]}))
    assert [row["match"] for row in fastmeta.search("1. last", ["See 1. last, not last."])] == ["1. last"]


def test_rows_for_other_readers(tmp_path):
    (path := tmp_path / "a.txt").write_text('# Mine\n1. WAR: battle, "attack"\n\n2.\t“FIRE”\tflame\n')
    assert read_list_rows(path) == [
        (f"{path}, line 2", ['WAR: battle, "attack"']),
        (f"{path}, line 4", ["FIRE", "flame"]),
    ]
    path = workbook(tmp_path / "a.xlsx", Words=[[], ["WAR", None, "battle"]])
    assert read_list_rows(path) == [(f"{path}, Words, row 2", ["WAR", "battle"])]


@pytest.mark.parametrize(
    ("entry", "text", "matches"),
    [
        ("To spill the beans", "She spilled the beans.", True),
        ("to be on cloud nine", "She was on cloud nine.", True),
        ("to give up", "She gave up.", True),
        ("to lie low", "She lies low.", True),
        ("(to) cast doubt", "It casts doubt.", True),
        ("cast doubt, to", "It casts doubt.", True),
        ("last straw, the", "It was the last straw.", True),
        ("take ... for granted", "He took her for granted.", True),
        ("to the bone", "The bone broke.", False),
        ("to no avail", "It had no avail.", False),
        ("to date", "They date.", False),
        ("to die for", "He died for them.", False),
        ("to be honest", "She is honest.", False),
        ("to say the least", "It is odd, to say the least.", True),
    ],
)
def test_the_habits_of_dictionaries(entry, text, matches):
    assert found([entry], [text]) == [entry] * matches


def test_entries_that_can_match_nothing_are_reported():
    odd = ["someone", "?!", "red ~ tape", "pull oneâ€™s leg", "red herring: a false clue"]
    with pytest.warns(UserWarning, match="5 of 12 entries can match nothing") as caught:
        assert found([*ENTRIES, "a b", "b c", "c d", "d e", *odd]) == ENTRIES
    assert all(repr(entry) in str(caught[0].message) for entry in odd)
    with pytest.raises(FastmetaError, match="no entries that can match"):
        found(["someone"])
