"""Every command and public function on 10 kB, 10 MB and all of the English text, cold and warm. Takes an hour."""

import argparse
import os
import tempfile
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from harness import best_time, fastmeta_command, run_command
from scipy import sparse
from xopen import xopen

import fastmeta as fm
from fastmeta.corpus.vocabulary import Vocabulary

SIZES = {"10 kB": 10_000, "10 MB": 10_000_000, "all": None}


def head(source: Path, size: int | None, target: Path, end: bytes) -> Path:
    with xopen(source, "rb") as file:
        target.write_bytes(file.read(size or -1).rpartition(end)[0] + end)
    return target


class Sample:
    """A corpus, and the other inputs that are made from it."""

    def __init__(self, data: Path, size: int | None, work: Path) -> None:
        self.size = size
        self.work, self.file, self.folder = work, work / "out.tsv", work / "out"
        self.text = head(data / "en/news.txt.zst", size, work / "news.txt", b"\n") if size else data / "en"
        self.treebank = head(data / "treebanks/en_ewt-ud-train.conllu.zst", size, work / "ewt.conllu", b"\n\n")
        self.lexicon, self.snippets = data / "gold/lexicon_en.txt", data / "gold/idioms_en.jsonl"
        self.pairs = data / "gold/pairs_moh_x.tsv"

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def _made(self, name: str, *command: Any) -> Path:
        run_command(fastmeta_command(*command, self.text, "-o", self.work / name))
        return self.work / name

    @cached_property
    def index(self) -> Path:
        return self._made("index", "ngrams", "count")

    @cached_property
    def found(self) -> Path:
        return self._made("found.tsv", "metaphors", "find")

    @cached_property
    def relations(self) -> Path:
        return self._made("relations.tsv", "relations", "extract")

    @cached_property
    def ids(self) -> tuple[np.ndarray, list[str]]:
        vocabulary = Vocabulary()
        parts = list(fm.Corpus(self.text).map(lambda block: block.own_ids.copy(), vocabulary, None, ""))
        return np.concatenate(parts), vocabulary.words()

    @cached_property
    def counts(self) -> Any:
        """Of the 2,000 most frequent nouns."""
        words, nouns, relations, predicates, counts = fm.extract_relations(self.text).alphabetical()
        matrix = sparse.csr_array((counts, (nouns, predicates * 8 + relations)), (len(words), 8 * len(words)))
        return matrix[np.argsort(-matrix.sum(1))[: min(2000, len(np.unique(nouns)))]]

    @cached_property
    def graph(self) -> Any:
        others, divergences = fm.jsd_neighbors(self.counts, 40)
        links = sparse.csr_array(
            (1.01 - divergences.ravel(), others.ravel(), np.arange(0, others.size + 1, 40)), (len(others),) * 2
        )
        return links + links.T


# A label; a command, in which {names} are a sample's inputs; and the same as a function of the sample.
Case = tuple[str, str, Callable[[Sample], Any] | None]
BY_SIZE: list[Case] = [
    ("", "search pull {text} -o {file}", lambda s: fm.search("pull", s.text)),
    ("", "idioms mine {text} -o {file}", lambda s: fm.mine_idioms(s.text)),
    ("", "idioms delimit {snippets} --corpus {text}", lambda s: fm.delimit_idioms(s.snippets, corpus=s.text)),
    (
        "",
        "idioms evaluate {snippets} --corpus {text} -o {file}",
        lambda s: fm.evaluate_idioms(s.snippets, corpus=s.text),
    ),
    ("", "idioms find {text} --lexicon {lexicon} -o {file}", lambda s: fm.find_idioms(s.text, s.lexicon)),
    ("", "idioms find --summary {text} --lexicon {lexicon} -o {file}", lambda s: fm.count_idioms(s.text, s.lexicon)),
    ("", "idioms coverage {text} --lexicon {lexicon} -o {file}", lambda s: fm.idiom_coverage(s.text, s.lexicon)),
    ("", "metaphors find {text} -o {file}", lambda s: iter(fm.find_metaphors(s.text))),
    ("", "metaphors find --summary {text} -o {file}", lambda s: fm.find_metaphors(s.text).summary()),
    ("", "metaphors tag {text} -o {file}", lambda s: iter(fm.tag_metaphors(s.text))),
    ("", "metaphors summarize {found} {text} -o {file}", lambda s: fm.summarize_metaphors(s.found, s.text)),
    ("", "metaphors score {relations} -o {file}", lambda s: fm.score_pairs(s.relations)),
    ("", "metaphors learn {text} -o {folder}", lambda s: fm.learn_metaphors(s.text, s.folder)),
    ("", "metaphors evaluate --sample-from {found} -o {file}", lambda s: fm.judging_sheet(s.found, 200)),
    ("", "report {text} -o {file}.html", lambda s: fm.write_report(s.text, f"{s.file}.html")),
    ("", "relations extract {text} -o {file}", lambda s: iter(fm.extract_relations(s.text))),
    ("", "relations train {treebank} -o {folder}", lambda s: fm.train_extractor(s.treebank, s.folder)),
    ("", "relations evaluate {treebank}", lambda s: fm.evaluate_extractor(s.treebank)),
    ("", "ngrams count {text} -o {folder}", lambda s: fm.count_ngrams(s.text, s.folder)),
    ("", "ngrams merge {index} {index} -o {folder}", lambda s: fm.merge_indexes([s.index] * 2, s.folder)),
    ("", "ngrams lookup {index} straw", lambda s: fm.NgramIndex(s.index)["straw"]),
    ("", "ngrams top {index}", lambda s: fm.top_ngrams(s.index)),
    ("", "ngrams top --by log-likelihood {index}", lambda s: fm.top_ngrams(s.index, by="log-likelihood")),
    ("", "ngrams export {index} -o {file}", lambda s: fm.export_ngrams(s.index, s.file)),
    ("count_ngram_ids", "", lambda s: fm.count_ngram_ids(*s.ids, s.folder)),
    ("jsd_matrix", "", lambda s: fm.jsd_matrix(s.counts)),
    ("jsd_neighbors", "", lambda s: fm.jsd_neighbors(s.counts, 40)),
    ("factorize", "", lambda s: fm.factorize(s.graph, s.graph.shape[0] * 2 // 5)),
]
WITHOUT_A_CORPUS: list[Case] = [
    ("", "metaphors associations fire", lambda s: fm.find_associations("fire")),
    (
        "",
        "metaphors evaluate --pairs {pairs} --method transfer",
        lambda s: fm.evaluate_metaphors(pairs=[s.pairs], methods=["transfer"]),
    ),
    ("", "profile", lambda s: fm.profile_kernels(())),
    ("", "demo", None),
]


def time_command(command: str, sample: Sample, cold: bool) -> float:
    arguments = fastmeta_command(*(word.format_map(sample) for word in command.split()))
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, {"NUMBA_CACHE_DIR": cache} if cold else {}),
    ):
        seconds = run_command(arguments)[0]
    return seconds if cold or seconds > 5 else min(seconds, run_command(arguments)[0])


def time_function(function: Callable[[Sample], Any], sample: Sample, is_primed: bool) -> float:
    def call() -> None:
        if isinstance(result := function(sample), Iterator):
            deque(result, 0)

    return best_time(call, 1 if is_primed else 2)


def row(case: Case, samples: list[Sample], columns: list[str]) -> str:
    (label, command, function), cells = case, []
    for column in columns:
        for sample in samples:
            if "learn" in command and sample.size == SIZES["10 kB"]:
                cells.append(None)  # It is refused as too little.
            elif column == "python":
                cells.append(function and time_function(function, sample, bool(command) and sample is not samples[0]))
            else:
                cells.append(command and time_command(command, sample, column == "cold"))
    name = label or command.partition(" {")[0]
    return f"| `{name}` | " + " | ".join(f"{cell:.{2 if cell < 1 else 1}f}" if cell else "" for cell in cells) + " |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with en/, gold/ and treebanks/")
    parser.add_argument("--only", nargs="+", default=[""], help="the rows that hold one of these words")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--columns", nargs="+", choices=(every := ["warm", "cold", "python"]), default=every)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        made = [Sample(options.data, SIZES[size], Path(tempfile.mkdtemp(dir=folder))) for size in options.sizes]
        for cases, used in ((BY_SIZE, made), (WITHOUT_A_CORPUS, made[:1])):
            for each in cases:
                if any(word in each[0] + each[1] for word in options.only):
                    print(row(each, used, options.columns), flush=True)
