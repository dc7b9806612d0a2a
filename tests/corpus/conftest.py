import json
import random
from pathlib import Path

import pytest

from fastmeta.demo import RELATIONS, TEXT

# Every command that reads a corpus in shards.
COMMANDS = [
    "search last texts --metadata parties.csv",
    "idioms mine texts",
    "idioms mine texts --method paper --quotes-ident",
    "idioms delimit snippets.txt --corpus texts",
    "idioms find texts --lexicon lexicon.txt",
    "idioms find texts --lexicon lexicon.txt --by year",
    "idioms coverage texts --lexicon lexicon.txt",
    "metaphors find texts",
    "metaphors find texts --method transfer",
    "metaphors tag texts",
    "metaphors tag texts --format conllu",
    "metaphors find texts --source fire --by file",
    "metaphors summarize found.csv texts",
    f"metaphors learn texts {RELATIONS.name} --nouns 50 --clusters 10",
    "report texts --by year",
    "relations extract texts",
    "ngrams count texts --memory 10K",
]


@pytest.fixture(params=COMMANDS)
def command(request):
    return request.param.split()


@pytest.fixture
def texts(cli):
    """A folder of text and records, with the other files that the commands name."""
    lines, chance = [line for line in TEXT.read_text("utf-8").splitlines() if line], random.Random(0)
    Path("texts").mkdir()
    for number in range(4):
        chosen = [f"{line} Word{chance.randrange(999)}." for line in chance.choices(lines, k=30)]
        records = [json.dumps({"text": line, "date": f"{2000 + at % 3}-01-01"}) for at, line in enumerate(chosen)]
        suffix, content = (".jsonl", records) if number % 2 else (".txt", chosen)
        Path(f"texts/{number}{suffix}").write_text("\n".join(content), "utf-8")
    Path("parties.csv").write_text("file,party\n0,a\n1,b\n2,a\n3,b\n")
    Path("lexicon.txt").write_text("the last straw\nkick the can down the road\n")
    Path("snippets.txt").write_text("It was the proverbial last straw for them.\n")
    Path("found.csv").write_text("source,target\nFIRE,ANGER\n")
    Path(RELATIONS.name).write_bytes(RELATIONS.read_bytes())
    return Path("texts")


@pytest.fixture
def result(cli):
    """Runs a command, and returns the bytes that it wrote."""

    def run(*arguments, output="out"):
        cli(*arguments, "-o", output)
        files = sorted(Path(output).iterdir()) if Path(output).is_dir() else [Path(output)]
        return [file.read_bytes() for file in files]

    return run
