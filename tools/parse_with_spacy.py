"""Write spaCy's parses of a sample of a text file as CoNLL-U, with spaCy's own labels, to train the extractor on."""

import argparse
import random
from pathlib import Path

import spacy


def parse_sample(text: Path, tokens: int, output: Path) -> None:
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
            file.flush()
            tokens -= len(paragraph)
            if tokens <= 0:
                break


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("text", type=Path)
    arguments.add_argument("tokens", type=int)
    arguments.add_argument("output", type=Path)
    parse_sample(**vars(arguments.parse_args()))
