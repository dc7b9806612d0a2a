"""Formats as their specifications and their biggest users have them."""

import json
import shutil
from pathlib import Path

import docx
import pandas
import pyarrow
import pyarrow.parquet
import pytest

import fastmeta
from fastmeta import Corpus, FastmetaError
from fastmeta.corpus.dates import year_of
from fastmeta.corpus.vocabulary import Vocabulary

CASES = Path(__file__).parent / "cases"
LEXICON = ["last straw", "cast doubt"]
STRAW = "That was the last straw."


def hits(source, *columns, **options):
    rows = fastmeta.find_idioms(Corpus(source, **options), LEXICON)
    return [tuple(row[column] for column in columns) if columns else row["idiom"] for row in rows]


def counts(source, by=None):
    rows = fastmeta.count_idioms(source, LEXICON[:1], by=by)
    return [(row.get(by), row["count"], row["documents"]) for row in rows]


def paragraphs(source, **options):
    chunks = Corpus(source, **options).map(lambda block: block.chunk.text.tobytes(), Vocabulary(), 1, "")
    return [part for text in chunks for part in text.rstrip(b"\0").decode().split("\n\n") if part]


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "straws", "doubts"),
    [
        *[(name, 1, 1) for name in ("page.html", "film.srt", "transcript.txt")],
        *[(name, 0, 0) for name in ("lower.txt", "korp.vrt")],
        *[(name, 1, 0) for name in ("entities.jsonl", "emphasis.txt", "bnc.xml", "auto.vtt", "korp_ref_first.vrt")],
        *[(name, 1, 0) for name in ("plus.conllup", "correct_space.conllu", "hidden.docx", "header_break.csv")],
        *[(name, 1, 0) for name in ("nan.jsonl", "surrogate.jsonl")],
        ("page_break.docx", 2, 0),
    ],
)
def test_idioms_are_found_once(name, straws, doubts):
    assert hits(CASES / name) == LEXICON[:1] * straws + LEXICON[1:] * doubts


@pytest.mark.parametrize("name", ["page.html", "film.srt", "auto.vtt", "plus.conllup", "speeches.vert", "korp.vrt"])
def test_a_format_is_known_without_its_suffix(name, tmp_path):
    assert paragraphs(shutil.copy(CASES / name, tmp_path / "a.txt")) == paragraphs(CASES / name)


def test_wrapped_and_hyphenated_text():
    assert len(list(fastmeta.search("Lady Marlow", CASES / "wrapped.txt"))) == 1
    for name in ("hyphen.txt", "soft_hyphen.txt"):
        assert len(list(fastmeta.search("resentment", CASES / name))) == 1
    assert "government" in {row["noun"] for row in fastmeta.extract_relations(CASES / "hyphen.txt")}


def test_a_script_without_spaces_is_named():
    with pytest.warns(UserWarning, match="scripts.txt .* segment it"):
        list(fastmeta.search("语料库", CASES / "scripts.txt"))


@pytest.mark.filterwarnings("error")
def test_segmented_text_is_searched_without_a_warning():
    assert len(list(fastmeta.search("语料库", ["我 喜欢 语料库 语言学 。"]))) == 1


def test_html_is_read_as_a_browser_shows_it(saved):
    page = """<title>T</title><nav>Home</nav><h1>The last</h1>straw<div>They
    <b>ca</b>st<!-- c -->  doubt<br>on<p hidden>a<p style="display: none">b</div><ul><li>one<li>gov-
    ernment</ul>
    <pre>x\n\ny</pre></body></html><p>After"""
    wanted = ["The last", "straw", "They cast doubt\non", "one", "gov-\nernment", "x", "y", "After"]
    assert paragraphs(saved("a.html", page)) == wanted
    assert hits(CASES / "page.html", "line", "sentence")[0] == (2, "It was the last straw.")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1250"])
def test_a_page_may_declare_its_encoding(encoding, saved):
    assert paragraphs(saved("a.html", '<meta charset="windows-1250"><p>Żółw', encoding)) == ["Żółw"]


def test_empty_files_in_a_folder_are_no_fault(saved, tmp_path):
    for suffix in ("html", "xml", "srt"):
        saved(f"a.{suffix}", "\n")
    saved("b.txt", STRAW)
    assert hits(tmp_path) == ["last straw"]


def test_html_that_is_nested_too_deeply_is_not_cut_short(saved):
    assert hits(saved("a.html", "<font>" * 500 + STRAW)) == ["last straw"]
    with pytest.raises(FastmetaError, match=r"a\.html"):
        hits(saved("a.html", "Text" + "<font>" * 5000 + STRAW))


def test_tei(saved):
    text = """<?xml version="1.0" encoding="ISO-8859-1"?>
    <TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>Header</title></teiHeader><text><body><head>Café</head>
    <p>The <choice><sic>lats</sic><corr>last</corr></choice><note>A note</note> <persName>str
       <lb break="no"/>aw</persName></p>
    <u><seg><s>
      <w>We</w><w>cast</w>
      <w join="right">doubt</w>
      <pc>.</pc>
    </s></seg></u></body></text></TEI>"""
    assert paragraphs(saved("a.xml", text, "latin-1")) == ["Café", "The last straw", "We cast doubt."]
    assert paragraphs(CASES / "bnc.xml") == ["It was the last straw."]


def test_xml_of_any_vocabulary_streams(saved, small_chunks):
    item = "<item><title>The last</title><note>Straw <x>is <y>c</y>ast</x> doubt.</note></item>\n"
    path = saved("a.xml", "<feed><items>\n" + item.replace("item>", "entry>") * 300 + "</items></feed>")
    assert hits(path, "idiom", "line") == [("cast doubt", line) for line in range(2, 302)]
    assert counts(saved("b.xml", f"<a>\n<b>{STRAW}</b>\n<b>{STRAW}</b></a>")) == [(None, 2, 1)]


def test_faulty_xml_is_refused_by_line(saved):
    with pytest.raises(FastmetaError, match=r"a\.xml: not well-formed.*line 3.*--input-format html"):
        hits(saved("a.xml", "\n<a>\n<b>Q&A</b></a>"))


def test_subtitles(saved):
    text = (
        "WEBVTT\n\nNOTE a note\n\nintro\n00:01.000 --> 00:02.000\n<v Ann>No.\n\nNOTE another\n\n"
        "second\n00:02.000 --> 00:03.000\nNo.\n\n00:03.000 --> 00:04.000\n- The last\n- Straw and\n\n"
        "00:04.000 --> 00:05.000\nmore\n\n01:00.000 --> 01:01.000\nthe<01:00.100> last<01:00.200> straw\n"
    )
    path = saved("a.vtt", text.replace("\n", "\r\n"))
    assert paragraphs(path) == ["No.", "No.", "- The last", "- Straw and more", "the last straw"]
    assert hits(path, "line", "meta_start", fields="start") == [(5, "60.0")]
    assert paragraphs(CASES / "auto.vtt") == ["that was the last straw for us"]


def test_vertical_records_have_any_names(saved):
    wanted = [("u1", "2021-03-01", "Red"), ("u2", "2022-04-01", "Blue")]
    assert hits(CASES / "speeches.vert", "record", "date", "speaker_party", fields="speaker_party") == wanted
    sentence = "<satz>\nthe\n<x>\nlast\n</x>\nstraw\nwas\nlast\n</satz>\n<satz>\nstraw\n</satz>\n"
    books = "".join(f'<buch id="{n}">\n<teil id="t">\n{sentence * 2}</teil>\n</buch>\n' for n in "ab")
    path = saved("a.vrt", f'<corpus id="c">\n{books}</corpus>\n')
    assert counts(path, "record") == [("a", 2, 1), ("b", 2, 1)] and counts(path, "teil_id") == [("t", 4, 2)]


def test_an_unsure_guess_at_a_vertical_file_stops(saved):
    with pytest.raises(FastmetaError, match="--input-format"):
        hits(saved("a.txt", f"<doc>\nA:\tYes\nB:\tNo\nA:\t{STRAW}\n</doc>\n"))


def test_conllu_documents_hold_across_chunks(saved, small_chunks):
    assert counts(CASES / "newdoc.conllu") == [(None, 3, 3)]
    sentence = "1\tlast\t_\tX\t_\t_\t0\troot\t_\t_\n2\tstraw\t_\tX\t_\t_\t1\tdep\t_\t_\n\n"
    path = saved("a.conllu", "".join(f"# newdoc id = {name}\n" + sentence * 250 for name in "ab"))
    assert counts(path, "record") == [("a", 250, 1), ("b", 250, 1)]


@pytest.mark.parametrize("columns", ["ID FORM UPOS HEAD DEPREL X:Y", "FORM X:Y DEPREL HEAD UPOS"])
def test_conllu_plus_is_read_by_its_columns(columns, saved, small_chunks):
    words = [(n, "red", "ADJ", 12, "amod", "*") for n in range(1, 12)] + [(12, "straw", "NOUN", 0, "root", "*")]
    rows = [dict(zip(["ID", "FORM", "UPOS", "HEAD", "DEPREL", "X:Y"], word, strict=True)) for word in words]
    sentence = "# a\n" + "".join("\t".join(str(row[name]) for name in columns.split()) + "\r\n" for row in rows) + "\n"
    found = fastmeta.extract_relations(saved("a.cupt", f"# global.columns = {columns}\n" + sentence * 30))
    assert [tuple(row.values()) for row in found] == [("straw", "amod", "red", 330)]


def test_ud_subtypes_count_as_their_types():
    found = {tuple(row.values())[:3] for row in fastmeta.extract_relations(CASES / "subtypes.conllu")}
    assert found == {("journey", "amod", "long"), ("life", "cop", "journey")}


def test_word_hides_text_by_style_too(tmp_path):
    document = docx.Document()
    document.styles.add_style("Secret", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.hidden = True
    paragraph = document.add_paragraph("The ")
    paragraph.add_run("last ", "Secret").font.hidden = False
    paragraph.add_run("hidden ", "Secret")
    paragraph.add_run("straw")
    document.save(tmp_path / "a.docx")
    assert paragraphs(tmp_path) == ["The last straw"]


def test_of_a_leipzig_folder_only_the_sentences_are_read(saved, tmp_path):
    assert hits(CASES / "leipzig", "sentence", "record") == [(STRAW, "1")]
    saved("my-sentences.txt", STRAW), saved("my-words.txt", STRAW)
    assert len(hits(tmp_path)) == 2


def test_a_row_is_never_taken_for_the_header(saved):
    with pytest.raises(FastmetaError, match=r"no text column.*id, speech, type"):
        hits(CASES / "cell_text.csv")
    with pytest.raises(FastmetaError, match="no text column"):
        hits(saved("a.csv", f"speech\n{STRAW}\ntext\n{STRAW}\n"))
    assert hits(saved("a.csv", f"Speeches, 2021\nid,text\n1,{STRAW}\n")) == ["last straw"]


def test_excels_unicode_text_is_a_table(saved):
    path = saved("a.txt", f"id\tText\tnote\r\n7\t{STRAW}\tcast doubt\r\n", "utf-16")
    assert hits(path, "idiom", "record", encoding="utf-16") == [("last straw", "7")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_one_file_in_another_encoding_does_not_garble_the_rest(encoding, saved, tmp_path):
    saved("a.txt", "Café, the last straw.\n"), saved("b.txt", "Café, the last straw.\n", encoding)
    with pytest.raises(FastmetaError, match=r"b\.txt.*convert this one") as error:
        hits(tmp_path)
    assert "--encoding" not in str(error.value)
    with pytest.raises(FastmetaError, match=r"a\.txt: is UTF-8"):
        hits(tmp_path, encoding=encoding)


def test_json_lines(saved):
    assert paragraphs(CASES / "two_fields.jsonl") == ["alpha", "beta"]
    assert hits(CASES / "bigint.jsonl", "record") == [("18446744073709551617",), ("18446744073709551618",)]
    path = saved("a.jsonl", json.dumps({"text": STRAW, "id": "\ud83d", "date": float("nan")}))
    assert hits(path, "record", "date") == [("\ufffd", "")]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("reddit.jsonl", [("2015", "/r/x/1")]),
        ("redpajama.jsonl", [("2019", "http://example.org/")] * 2),
        ("dolma.jsonl", [("2018", "http://example.org/")]),
        ("map.parquet", [("", "http://example.org/")]),
    ],
)
def test_the_dates_and_urls_of_web_corpora(name, wanted):
    assert hits(CASES / name, "year", "url", fields="year") == wanted


def test_text_inside_a_parquet_column(tmp_path):
    assert hits(CASES / "nested_text.parquet", text_field="translation.en") == ["last straw"]
    texts = pyarrow.array([None, [("en", STRAW)]], pyarrow.map_(pyarrow.string(), pyarrow.string()))
    pyarrow.parquet.write_table(pyarrow.table({"translation": texts}), tmp_path / "a.parquet")
    assert hits(tmp_path, "line", text_field="translation.en") == [(2,)]


def test_years_fall_into_one_group():
    assert counts(CASES / "dates.csv", "year") == [("2021", 7, 7)]
    assert counts(CASES / "years.csv", "year") == [("2021", 3, 3)]
    frame = pandas.DataFrame({"text": [STRAW] * 3, "year": [2021, None, 2021], 0: [1, 2, 3]})
    assert sorted(counts(frame, "year")) == [("", 1, 1), ("2021", 2, 2)]


@pytest.mark.parametrize(
    "written",
    [
        "2021", "2021.0", "202103", "20210000", "20210304 1200", "20210304T1000", "1614816000000", "1614816000.5",
        "44259", "3.2021", "4 marca 2021", "2021/3/4", "04.03.21", "03-25-21", "March 4, 21", "Spring 2021",
        "2021-03-04T10:00:00.1234-1000",
    ],
)  # fmt: skip
def test_dates_give_their_year(written):
    assert year_of(written) == "2021"


def test_a_date_is_not_guessed():
    assert [year_of(written) for written in ("unknown", "March 4", "10:30", "0", "9" * 30)] == [""] * 5
    for written in ("21-03-04", "210304"):
        with pytest.raises(FastmetaError, match=written):
            year_of(written)
