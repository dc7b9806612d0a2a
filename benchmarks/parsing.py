"""Relations from raw text, beside spaCy on as many cores."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import spacy
from harness import Result, best_time, fastmeta_command, run_command

import fastmeta
from fastmeta.support.threads import thread_count

SAMPLED_LINES = 8000


def relations(data: Path, text: Path, work: Path) -> Iterator[Result]:
    """spaCy parses a sample, and its time is scaled by size."""
    ours = run_command(fastmeta_command("relations", "extract", text, "-o", work / "relations.tsv"), 2)[0]
    with text.open(encoding="utf-8") as file:
        lines = list(islice(file, SAMPLED_LINES))
    pipeline = spacy.load("en_core_web_sm", exclude=["ner"])
    sampled = best_time(lambda: sum(map(len, pipeline.pipe(lines, batch_size=128, n_process=thread_count(None)))), 1)
    treebank = next(data.glob("treebanks/en_ewt-ud-dev*"))
    scores = [fastmeta.evaluate_extractor(treebank, parser=parser)[0]["f"] for parser in ("fast", "spacy")]
    theirs = sampled * text.stat().st_size / len("".join(lines).encode())
    yield Result(
        "Extract relations, whole command", ours, "spaCy", theirs, "F1 {:.3f} against its {:.3f}".format(*scores)
    )
