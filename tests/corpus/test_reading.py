import bz2
import csv
import gzip
import io
import json
import lzma
import random
import sys

import docx
import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from xopen import xopen

from fastmeta import Corpus, FastmetaError, search
from fastmeta.corpus.vocabulary import Vocabulary

LINES = ["Żółw pulled my leg, didn't he?", 'The "second" line; it ends here.']
TEXT = "\n".join(LINES) + "\n"
RECORDS = [
    {"id": f"r{n}", "url": f"https://example.org/{n}", "date": f"202{n}-01-01", "text": line}
    for n, line in enumerate(LINES)
]


def paragraphs(source, **options):
    vocabulary = Vocabulary()
    ids = np.concatenate(list(Corpus(source, **options).map(lambda block: block.own_ids.copy(), vocabulary, 2, "")))
    return [
        part.strip() for part in " ".join(word or "\n" for word in vocabulary.words(ids)).split("\n") if part.strip()
    ]


def table(delimiter, columns):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [columns, *([record[name.lower()] for name in columns] for record in RECORDS)]
    )
    return text.getvalue().encode()


def wet():
    head = (
        "WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: {url}\r\nWARC-Date: {date}\r\nWARC-Record-ID: {id}\r\n"
    )
    return "".join(
        (head + "Content-Length: {size}\r\n\r\n{text}\r\n\r\n").format(**r, size=len(r["text"].encode()))
        for r in RECORDS
    ).encode()


def parquet():
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), file := io.BytesIO())
    return file.getvalue()


def word_document():
    document = docx.Document()
    for line in LINES:
        document.add_paragraph(line)
    document.save(file := io.BytesIO())
    return file.getvalue()


def conllu():
    rows = (
        "".join(f"{n}\t{word}\t_\tX\t_\t_\t0\troot\t_\t_\n" for n, word in enumerate(line.split(), 1)) for line in LINES
    )
    return "\n".join(rows).encode()


def vertical():
    body = ("".join(f"{word}\tX\n" for word in record["text"].split()) for record in RECORDS)
    return "".join(
        '<doc id="{id}" url="{url}" date="{date}">\n<p>\n<s>\n{0}</s>\n</p>\n</doc>\n'.format(b, **r)
        for b, r in zip(body, RECORDS, strict=True)
    ).encode()


JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS).encode()
WITH_METADATA = {
    "a.jsonl": JSONL,
    "a.JSONL.GZ": gzip.compress(JSONL),
    "unnamed": JSONL,
    "mac.jsonl": JSONL.replace(b"\n", b"\r"),
    "nested.vrt": vertical().replace(b"<p>", b"<text genre='news'>\n<p>"),
    "oscar.jsonl": JSONL.replace(b'"text"', b'"content"'),
    "a.csv": table(",", ["id", "url", "date", "text"]),
    "excel.csv": b"\xef\xbb\xbf" + table(";", ["Text", "DATE", "ID", "URL"]),
    "a.warc.wet.gz": gzip.compress(wet()),
    "a.parquet": parquet(),
    "a.vert": vertical(),
}
FILES = WITH_METADATA | {
    "a.txt": TEXT.encode(),
    "windows.TXT": b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n\r\n").encode(),
    "mac.txt": TEXT.replace("\n", "\r").encode(),
    "wrapped.txt": TEXT.replace(" my", "\nmy").encode(),
    "a.txt.bz2": bz2.compress(TEXT.encode()),
    "a.xz": lzma.compress(TEXT.encode()),
    "a.docx": word_document(),
    "excel.tsv": table("\t", ["id", "text"]),
    "a.conllu": conllu(),
    "a.tsv": ("text\n" + TEXT).encode(),
    "mac.conllu": conllu().replace(b"\n", b"\r"),
    "windows-conllu": b"\xef\xbb\xbf" + conllu().replace(b"\n", b"\r\n"),
    "cwb": b'<?xml version="1.0"?>\n' + vertical(),
    "unnamed-parquet": parquet(),
    "eng-sentences.txt": f"1\t{LINES[0]}\n2\t{LINES[1]}\n".encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_tokens(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    assert (
        paragraphs(tmp_path)
        == paragraphs(LINES)
        == ["żółw pulled my leg , did n't he ?", 'the " second " line ; it ends here .']
    )
    if name in WITH_METADATA and "." in name:
        (row,) = search("second", tmp_path)
        assert (row["record"], row["url"], row["date"]) == ("r1", "https://example.org/1", "2021-01-01")


@pytest.mark.parametrize("name", FILES)
def test_damaged_files_are_read_or_refused_in_one_line(name, tmp_path):
    chance, whole = random.Random(0), FILES[name]
    for _ in range(25):
        at = chance.randrange(len(whole))
        (tmp_path / name).write_bytes(
            whole[:at] + chance.choice([b"", chance.randbytes(1) + whole[at + 1 :], whole[at + 3 :]])
        )
        try:
            assert paragraphs(tmp_path)
        except FastmetaError as error:
            assert name in str(error)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"fine\ncaf\xe9\n", "line 2: not valid utf-8"),
        ("a.txt", "text".encode("utf-16"), "is UTF-16"),
        ("a.pdf", b"%PDF-1.7", "not text"),
        ("a.txt", b"", "holds no text"),
        ("a.gz", gzip.compress(TEXT.encode() * 99)[:-20], "truncated"),
        ("a.jsonl", JSONL + b"{oops\n", "line 3: not valid JSON"),
        ("a.jsonl", JSONL + b'{"text": "caf\xe9"}', "line 3: not valid utf-8.*--encoding"),
        ("a.wet", wet()[: wet().rindex(b"Length: ") + 8], "record 2: truncated"),
        ("a.csv", b'id,text\n1,"one\n2,two\n', "lines 2 to 3: a quotation mark"),
        ("a.jsonl", b'{"title": "x"}\n', "--text-field"),
        ("a.csv", b"id,text\n1,one,two\n", "line 2: has 3 fields"),
        ("a.conllu", conllu().replace(b"\t0\t", b"\t99\t"), "not CoNLL-U"),
    ],
    ids=range(12),
)
def test_bad_input_names_its_cause(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FastmetaError, match=cause):
        paragraphs(tmp_path)


def test_a_truncated_zstd_file_is_refused(tmp_path):
    with xopen(path := tmp_path / "a.zst", "wt") as file:
        file.write(TEXT * 999)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(FastmetaError, match="truncated"):
        paragraphs(path)


def test_skip_bad_goes_on_and_reports(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"caf\xe9\n" + TEXT.encode())
    (tmp_path / "b.pdf").write_bytes(b"%PDF-")
    corpus = Corpus(tmp_path, skip_bad=True)
    assert [row["line"] for row in search("second", corpus)] == [3]
    assert corpus.skipped_count == 2 and "line 1" in corpus.skipped[0]


def test_skip_bad_keeps_most_of_a_corpus_on_one_line(tmp_path, monkeypatch, small_chunks):
    monkeypatch.setattr("fastmeta.support.line_blocks._LONG_LINE_BYTES", 700)
    (tmp_path / "a.txt").write_bytes(b"word " * 1000 + b"caf\xe9 " + b"word " * 1000)
    assert 1700 < len(paragraphs(tmp_path, skip_bad=True)[0].split()) < 2000


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.vert", "a.conllu", "eng-sentences.txt"])
def test_other_encodings(name, encoding, tmp_path):
    (tmp_path / name).write_bytes(FILES[name].decode().encode(encoding))
    assert paragraphs(tmp_path, encoding=encoding) == paragraphs(LINES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("a\n\ud800b".encode("utf-16", "surrogatepass"), "line 2: not valid utf-16"), (b"%PDF-1.7", "binary")],
    ids=range(2),
)
def test_faults_in_utf16_name_their_cause(content, cause, tmp_path):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(FastmetaError, match=cause):
        paragraphs(tmp_path, encoding="utf-16")


def test_a_parquet_date_out_of_range_is_left_out(tmp_path):
    dates = pyarrow.array([2**30, 0, 0], pyarrow.date32())
    pyarrow.parquet.write_table(pyarrow.table({"text": ["leg", None, "leg"], "date": dates}), tmp_path / "a.parquet")
    assert [(row["line"], row["date"]) for row in search("leg", tmp_path)] == [(1, ""), (3, "1970-01-01")]


def test_a_vertical_file_without_documents_streams(tmp_path, monkeypatch):
    monkeypatch.setattr("fastmeta.corpus.vertical.RECORD_LINES", 4)
    (tmp_path / "a.vert").write_text("<s>\na\nb\nc\nd\n</s>\n" * 2 + "e\n" * 12)
    assert paragraphs(tmp_path) == ["a b c d", "a b c d", "e e e e e e e e", "e e e e"]


def test_a_word_document_is_read_as_it_is_shown(tmp_path):
    def run(text):
        return f"<w:r><w:t xml:space='preserve'>{text}</w:t></w:r>"

    box = f"<w:txbxContent><w:p>{run('box')}</w:p></w:txbxContent>"
    paragraph = (
        f"<w:p {docx.oxml.ns.nsdecls('w')} xmlns:mc='mc'>{run('kept ')}<w:ins>{run('inserted')}</w:ins>"
        f"<w:moveFrom>{run('moved')}</w:moveFrom><w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        f"<w:tab/></w:r>{run('last')}</w:p>"
    )
    document = docx.Document()
    document.element.body.insert(0, docx.oxml.parse_xml(paragraph))
    document.save(tmp_path / "a.docx")
    assert paragraphs(tmp_path) == ["kept inserted last", "box"]


def test_paragraph_rules():
    text = ["One line\nand more\nThird\n\nlast"]
    assert [len(paragraphs(text, paragraphs=rule)) for rule in ("line", "auto", "blank-line")] == [4, 3, 2]


@pytest.mark.parametrize("separator", [" ", "\r\n"])
def test_chunks_lose_nothing_and_know_their_places(separator, tmp_path, small_chunks):
    text = separator.join(f"Żółw {n} pulled my leg." for n in range(400))
    (tmp_path / "a.txt").write_bytes(text.encode())
    for source, lines in ((tmp_path, text.splitlines()), ([text], [text])):
        assert " ".join(paragraphs(source)) == " ".join(f"żółw {n} pulled my leg ." for n in range(400))
        rows = list(search("pull my leg", source))
        assert len({(row["line"], row["offset"]) for row in rows}) == len(rows) == 400
        assert all(lines[row["line"] - 1].startswith("pulled", row["offset"]) for row in rows)


def test_text_without_spaces_is_refused_past_the_limit(tmp_path, monkeypatch, small_chunks):
    monkeypatch.setattr("fastmeta.corpus.chunks.MAX_UNBROKEN_BYTES", 5000)
    (tmp_path / "a.txt").write_text("x" * 20_000)
    with pytest.raises(FastmetaError, match="almost no spaces"):
        paragraphs(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", "{" + " " * 9000), ("a.csv", 'text\n"' + "a\n" * 9000), ("a.conllu", "# a\n" * 9000)],
    ids=range(3),
)
def test_a_record_is_refused_past_the_limit(name, content, tmp_path, monkeypatch, small_chunks):
    for module in ("support.line_blocks", "support.cells", "corpus.treebanks"):
        monkeypatch.setattr(f"fastmeta.{module}.MAX_RECORD_BYTES", 5000)
    (tmp_path / name).write_text(content)
    with pytest.raises(FastmetaError, match=r"line [12]: a record is longer"):
        paragraphs(tmp_path)


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(gzip.compress(JSONL)))))
    with Corpus("-").rereadable() as corpus:
        assert [len(list(search("leg", corpus))) for _ in range(2)] == [1, 1]
