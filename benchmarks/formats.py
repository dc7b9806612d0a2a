"""Reading speed: one text in every format and compression, searched for a phrase."""

import argparse
import csv
import html
import json
import re
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import docx
import pyarrow
import pyarrow.parquet
from xopen import xopen

import fastmeta
from fastmeta.corpus.vocabulary import Vocabulary

DOCUMENT_CHARACTERS = 3000
Documents = list[dict[str, str]]
opened = partial(open, mode="w", encoding="utf-8", newline="")


def read_documents(path: Path, megabytes: int) -> Documents:
    with path.open(encoding="utf-8") as file:
        lines = ("".join(filter(str.isprintable, " ".join(line.split()))) for line in file.readlines(megabytes * 10**6))
        # Emphasis can span sentences, which some formats part, and a treebank's tokens are never taken for markup.
        paragraphs = [line.strip() for line in lines if line.strip() and not re.search(r"[_*<]|&#?\w{2}", line)]
    texts, size = [[]], 0
    for paragraph in paragraphs:
        if size > DOCUMENT_CHARACTERS:
            texts.append([])
            size = 0
        texts[-1].append(paragraph)
        size += len(paragraph)
    return [
        {"id": f"<urn:uuid:{n:032x}>", "url": f"https://example.org/{n}", "date": "2024-05-17T08:00:00Z", "text": text}
        for n, text in enumerate(map("\n\n".join, texts))
    ]


def sentences(text: str) -> list[str]:
    return [sentence for sentence in text.replace(". ", ".\n").split("\n") if sentence]


def plain(documents: Documents) -> Iterator[str]:
    return (document["text"] + "\n\n" for document in documents)


def jsonl(documents: Documents) -> Iterator[str]:
    return (json.dumps(document, ensure_ascii=False) + "\n" for document in documents)


def tsv(documents: Documents) -> Iterator[str]:
    yield "\t".join(documents[0]) + "\n"
    for document in documents:
        for paragraph in document["text"].split("\n\n"):
            yield "\t".join((document | {"text": paragraph}).values()) + "\n"


def wet(documents: Documents) -> Iterator[str]:
    template = (
        "WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: {url}\r\nWARC-Date: {date}\r\nWARC-Record-ID: {id}\r\n"
        "WARC-Identified-Content-Language: eng\r\nContent-Type: text/plain\r\nContent-Length: {0}\r\n\r\n{text}\r\n\r\n"
    )
    return (template.format(len(document["text"].encode()), **document) for document in documents)


def leipzig(documents: Documents) -> Iterator[str]:
    every = (sentence for document in documents for sentence in sentences(document["text"]))
    return (f"{number}\t{sentence}\n" for number, sentence in enumerate(every, 1))


def vertical(documents: Documents) -> Iterator[str]:
    for document in documents:
        yield '<doc id="{0}" url="{url}" date="{date}">\n'.format(html.escape(document["id"]), **document)
        for sentence in sentences(html.escape(document["text"], quote=False)):
            yield "<s>\n" + "".join(f"{word}\tNN\t{word.lower()}\n" for word in sentence.split()) + "</s>\n"
        yield "</doc>\n"


def conllu(documents: Documents) -> Iterator[str]:
    for document in documents:
        for sentence in sentences(document["text"]):
            words = enumerate(sentence.split(), 1)
            rows = (f"{n}\t{word}\t{word.lower()}\tNOUN\tNN\tNumber=Sing\t{n - 1}\tdep\t_\t_\n" for n, word in words)
            yield f"# text = {sentence}\n{''.join(rows)}\n"


def marked_up(documents: Documents, root: str) -> Iterator[str]:
    yield f"<{root}><body>\n"
    for document in documents:
        yield from (f"<p>{html.escape(text, quote=False)}</p>\n" for text in document["text"].split("\n\n"))
    yield f"</body></{root}>\n"


def write_files(documents: Documents, folder: Path) -> Iterator[tuple[str, Path, dict[str, Any]]]:
    """Each case's label, its file, and the options that read it."""
    for label, name, lines in (
        ("text", "a.txt", plain),
        ("JSONL", "a.jsonl", jsonl),
        ("TSV", "a.tsv", tsv),
        ("WET", "a.wet", wet),
        ("Leipzig", "a-sentences.txt", leipzig),
        ("vertical", "a.vert", vertical),
        ("CoNLL-U", "a.conllu", conllu),
        ("HTML", "a.html", partial(marked_up, root="html")),
        ("TEI", "a.xml", partial(marked_up, root="TEI")),
    ):
        with opened(folder / name) as file:
            file.writelines(lines(documents))
        yield label, folder / name, {}
    with opened(path := folder / "a.csv") as file:
        csv.writer(file).writerows([documents[0], *(document.values() for document in documents)])
    yield "CSV", path, {}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(documents), path := folder / "a.parquet", row_group_size=1000)
    yield "Parquet", path, {}
    word = docx.Document()
    last = word.add_paragraph()
    for document in documents:
        for paragraph in document["text"].split("\n\n"):
            last.insert_paragraph_before(paragraph)
    word.save(path := folder / "a.docx")
    yield "docx", path, {}
    yield "text, --skip-bad", folder / "a.txt", {"skip_bad": True}
    with opened(path := folder / "utf16.txt", encoding="utf-16") as file:
        file.writelines(plain(documents))
    yield "text, --encoding utf-16", path, {"encoding": "utf-16"}
    for suffix in ("gz", "zst", "xz", "bz2"):
        with (folder / "a.jsonl").open("rb") as source, xopen(path := folder / f"a.jsonl.{suffix}", "wb", 3) as target:
            shutil.copyfileobj(source, target)
        yield f"JSONL, {suffix}", path, {}


def time_search(phrase: str, corpus: fastmeta.Corpus, threads: int | None) -> tuple[float, float, list[str]]:
    """The least seconds of three runs, on the clock and of CPU; and the matches."""
    runs = []
    for _ in range(3):
        clock, cpu = time.perf_counter(), time.process_time()
        matches = [row["match"] for row in fastmeta.search(phrase, corpus, exact=True, threads=threads)]
        runs.append((time.perf_counter() - clock, time.process_time() - cpu))
    clocks, cpus = zip(*runs, strict=True)
    return min(clocks), min(cpus), matches


def fingerprint(corpus: fastmeta.Corpus) -> int:
    """A checksum of all the tokens, in order."""
    vocabulary, checksum = Vocabulary(), 0
    for ids in corpus.map(lambda block: block.own_ids[block.own_ids > 0], vocabulary, None, "Checking"):
        checksum = zlib.crc32(vocabulary.hashes(ids), checksum)
    return checksum


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="UTF-8, a paragraph a line")
    parser.add_argument("--megabytes", type=int, default=100, help="how much of it to use")
    parser.add_argument("--phrase", default="on the other hand")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    documents = read_documents(arguments.text, arguments.megabytes)
    words, expected = sum(len(document["text"].split()) for document in documents) / 1e6, None
    print("| format | file, MB | MB/s | M words/s | M words per CPU second |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for label, path, options in write_files(documents, Path(folder)):
            corpus, size = fastmeta.Corpus(path, **options), path.stat().st_size / 1e6
            tokens = fingerprint(corpus)
            clock, cpu, matches = time_search(arguments.phrase, corpus, arguments.threads)
            if (tokens, matches) != (expected := expected or (tokens, matches)):
                raise SystemExit(f"{label}: the tokens or the matches differ from those of plain text")
            print(
                f"| {label} | {size:.0f} | {size / clock:.0f} | {words / clock:.1f} | {words / cpu:.1f} |", flush=True
            )
