"""The kernels behind the readers against their oracles, with blocks that end at random places."""

import io
import os
import random
import re

import oracles
import pytest

from fastmeta.corpus.formats import READERS, Source

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))


@pytest.fixture
def read(monkeypatch):
    """The records of a text as (line, text, fields), and the lines of its faults."""

    def records(form, text, size):
        monkeypatch.setattr("fastmeta.corpus.chunks.CHUNK_BYTES", size)
        stream, problems, found = io.BytesIO(text.encode()), [], {}
        for chunk in READERS[form](Source("a", stream, stream, "utf-8", None, True, problems.append)):
            own = bytes(chunk.text).rstrip(b"\0")[: chunk.own[1]]
            ends = [*(chunk.record_starts[1:] - 2), len(own)]
            for record, start, end in zip(chunk.records, chunk.record_starts, ends, strict=True):
                found.setdefault(record.line, ["", record.fields])[0] += own[max(start, chunk.own[0]) : end].decode()
        faults = [int(re.search(r"lines? (\d+)", problem)[1]) for problem in problems]
        return [(line, *record) for line, record in found.items()], faults

    return records


def cases(parts, ends=("",)):
    chance = random.Random(0)
    for _ in range(ROUNDS):
        body = "".join(part + chance.choice(ends) for part in chance.choices(parts, k=chance.randrange(40)))
        yield body[: len(body) - chance.randrange(2)], chance.choice([16, 23, 4096])


def apart(expected):
    expected = list(expected)
    return [row for row in expected if row[1] is not None], [line for line, value in expected if value is None]


@pytest.mark.parametrize("delimiter", [",", "; "])
def test_csv(delimiter, read):
    header, parts = f"id{delimiter}text\n", ["a", "żółw i zając", " ", "\t", '"', '""', '"a\nb"', "\n", "\r\n", "\r"]
    for body, size in cases(parts + [delimiter] * 3):
        dialect = {"delimiter": delimiter[0], "skipinitialspace": " " in delimiter}
        rows, faults = apart(oracles.csv_rows(header + body, 2, **dialect))
        assert read("table", header + body, size) == ([(at, b, {"id": a}) for at, (a, b) in rows[1:]], faults)


@pytest.mark.parametrize("size", [9, 4096])
def test_quotation_marks_in_tsv_are_text_unless_a_spreadsheet_added_them(size, read):
    cells = {'"Yes"': '"Yes"', '"So': '"So', 'it is"': 'it is"', '"a ""b"""': 'a "b"', '"a\nb\nc"': "a\nb\nc", '"': '"'}
    records, faults = read("table", "id\ttext\n" + "".join(f"1\t{cell}\n" for cell in cells), size)
    assert ([text for _, text, _ in records], faults) == (list(cells.values()), [])
    assert [text for _, text, _ in read("table", 'text\n"So\nit is"\n', size)[0]] == ['"So', 'it is"']


def test_leipzig(read):
    for text, size in cases(["12", "żółw i zając", " ", "\t", "\t", "\n", "\r\n", "\r"]):
        rows, faults = apart(oracles.numbered_sentences(text))
        assert read("leipzig", text, size) == ([(at, b, {"id": a}) for at, (a, b) in rows], faults)


def test_vertical(read):
    tags = ['<doc id="a">', "<text>", "<s>", "</s>", "</p>", "<g/>", "</span>", "<gap/>", "<document>", "<!-- a -->"]
    tags += ["</document>", "</text>"]
    words = ["żółw\tN", "incomprehensibly", "<\tX\t>", "<a\tX", "&amp;\tX", "", "\tX", "<3>"]
    for text, size in cases(tags + words, ["\n", "\r\n", "\r"]):
        records, faults = read("vertical", text + "\n", size)
        assert ([record[:2] for record in records if record[1]], faults) == (oracles.vertical_documents(text), [])


def test_conllu(read):
    def word(number, head, misc="_"):
        return f"{number}\tżółw{number}\t_\tX\t_\t_\t{head}\tdep\t_\t{misc}"

    parts = [word(1, 0), word(1, 2, "A=b|SpaceAfter=No") + "\n" + word(2, 0), word(1, 2), "1\ta", "# a", " "]
    for text, size in cases(parts, ["\n", "\n\n", "\r\n\r\n", "\r\r"]):
        records, faults = read("conllu", text, size)
        assert ([record[:2] for record in records], faults) == apart(oracles.conllu_sentences(text))
