"""Turn checkouts of the open corpora into plain text, a paragraph a line. data/README.md names them."""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path


def wikipedia(checkout: Path) -> Iterator[str]:
    for path in sorted(checkout.glob("text/*/wiki_*")):
        yield re.sub(r"</?doc\b.*>", "", path.read_text("utf-8"))


def un_debates(checkout: Path) -> Iterator[str]:
    for path in sorted(checkout.glob("data/data_original/TXT/*/[A-Z]*.txt")):
        speech = re.sub(r"(?m)^\s*\d+\.\s+", "\n", path.read_text("utf-8-sig"))
        yield re.sub(r"(?<![.!?:”\"\s])[ \t]*\n(?=\S)", " ", speech)


def congress(checkout: Path) -> Iterator[str]:
    for path in sorted(checkout.glob("data/*/*.jsonl")):
        with path.open(encoding="utf-8") as records:
            yield from (json.loads(record).get("text") or "" for record in records)


def court(checkout: Path) -> Iterator[str]:
    """Arguments since 2000, whose speech is nearest to today's."""
    for path in sorted(checkout.glob("oyez/cases/20*-t0?.json")):
        transcript = json.loads(path.read_bytes()).get("transcript") or {"sections": []}
        for turn in (turn for section in transcript["sections"] for turn in section["turns"]):
            yield " ".join(block["text"] for block in turn["text_blocks"])


def books(checkouts: Path) -> Iterator[str]:
    """A folder of GITenberg's checkouts, each named TITLE_NUMBER. Project Gutenberg's own matter is left out."""
    for checkout in sorted(checkouts.iterdir()):
        number = checkout.name.rpartition("_")[2]
        text = max(checkout.glob(f"{number}*.txt")).read_text("utf-8", "ignore")
        text = re.split(r"\*\*\* ?END OF|End of (?:the )?Project", re.split(r"\*\*\* ?START OF.*", text)[-1])[0]
        yield re.sub(r"(?<=\S)\n(?=\S)", " ", text.replace("_", ""))


def write_prose(texts: Iterator[str], output: Path) -> None:
    """Headings and repeated paragraphs would only skew the statistics."""
    seen = set()
    with output.open("w", encoding="utf-8", errors="ignore") as file:
        for text in texts:
            for line in text.splitlines():
                words = line.split()
                paragraph = " ".join(words)
                if len(words) >= 6 and paragraph not in seen:
                    seen.add(paragraph)
                    file.write(paragraph + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    sources = (wikipedia, un_debates, congress, court, books)
    for source in sources:
        parser.add_argument(f"--{source.__name__.replace('_', '-')}", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    arguments.output.mkdir(exist_ok=True)
    for source in sources:
        if checkout := getattr(arguments, source.__name__):
            write_prose(source(checkout), arguments.output / f"{source.__name__}.txt")
