"""Turn checkouts of the three open corpora into plain text, a paragraph a line. data/README.md names them."""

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
    sources = (wikipedia, un_debates, congress)
    for name in (*(source.__name__ for source in sources), "output"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    arguments.output.mkdir(exist_ok=True)
    for source in sources:
        write_prose(source(getattr(arguments, source.__name__)), arguments.output / f"{source.__name__}.txt")
