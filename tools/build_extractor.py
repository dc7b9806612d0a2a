"""Rebuild the English extractor, from a treebank and spaCy's parses of samples of the open text."""

import argparse
import random
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import spacy

from fastmeta import train_extractor
from fastmeta.relations.extractor import ENGLISH

TOKENS = {"wikipedia": 9_000_000, "un_debates": 5_000_000, "congress": 3_000_000}


def parse_sample(text: Path, tokens: int, output: Path) -> None:
    """Write CoNLL-U with spaCy's own labels."""
    paragraphs = text.read_text("utf-8").splitlines()
    random.Random(0).shuffle(paragraphs)
    parser = spacy.load("en_core_web_sm", exclude=["ner"])
    with output.open("w", encoding="utf-8") as file:
        for paragraph in parser.pipe((line for line in paragraphs if len(line) < 5000), batch_size=32):
            rows = ["# newpar\n"]
            for sentence in paragraph.sents:
                for word in sentence:
                    head = 0 if word.head == word else word.head.i - sentence.start + 1
                    fields = [word.i - sentence.start + 1, word.text, word.lemma_, word.pos_, word.tag_]
                    fields += [str(word.morph) or "_", head, word.dep_, "_"]
                    rows.append("\t".join(map(str, [*fields, "_" if word.whitespace_ else "SpaceAfter=No"])) + "\n")
                rows.append("\n")
            file.write("".join(rows))
            tokens -= len(paragraph)
            if tokens <= 0:
                break


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("open_text", type=Path)
    arguments.add_argument("treebank", type=Path)
    given = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        texts = [given.open_text / f"{name}.txt" for name in TOKENS]
        list(pool.map(parse_sample, texts, TOKENS.values(), [Path(folder) / f"{name}.conllu" for name in TOKENS]))
        shutil.copy(given.treebank, folder)
        train_extractor(folder, ENGLISH)
