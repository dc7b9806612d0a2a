"""Metaphors from raw text, beside RoBERTa, on as many cores."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import torch
from harness import Result, best_time, fastmeta_command, run_command
from transformers import AutoModel, AutoTokenizer

from fastmeta.support.threads import thread_count

SAMPLED_LINES, SENTENCES_A_BATCH = 150, 16
PEERS = {
    "sentence-transformers/all-MiniLM-L12-v2": "MiniLM (the teacher), int8",
    "FacebookAI/roberta-base": "RoBERTa base, int8",
    "FacebookAI/roberta-large": "RoBERTa large, int8",
}


def _seconds(name: str, sentences: list[str]) -> float:
    """Fine-tuning changes no shape, so the published weights take as long. Sentences come sorted, to save padding."""
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, add_pooling_layer=False)
    model = torch.ao.quantization.quantize_dynamic(model.eval(), {torch.nn.Linear}, torch.qint8)

    def run() -> None:
        for start in range(0, len(sentences), SENTENCES_A_BATCH):
            model(**tokenizer(sentences[start : start + SENTENCES_A_BATCH], padding=True, return_tensors="pt"))

    with torch.inference_mode():
        return best_time(run, 2)


def metaphors(data: Path, text: Path, work: Path) -> Iterator[Result]:
    """RoBERTa reads a sample, and its time is scaled by size."""
    ours = run_command(fastmeta_command("metaphors", "find", text, "-o", work / "found.tsv"), 2)[0]
    with text.open(encoding="utf-8") as file:
        sample = "".join(islice(file, SAMPLED_LINES))
    sentences = sorted(filter(None, re.split(r"(?<=[a-z][.!?]) +|\n", sample)), key=len)
    torch.set_num_threads(thread_count(None))
    for name, peer in PEERS.items():
        theirs = _seconds(name, sentences) * text.stat().st_size / len(sample.encode())
        yield Result("Find metaphors, whole command", ours, peer, theirs, "time only; see [accuracy](accuracy.md)")
