"""Metaphorical expressions in a corpus, one by one or summed by mapping."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from hashlib import blake2b
from operator import add, methodcaller

from ..corpus.blocks import DOCUMENTS_A_FILE, Block
from ..corpus.groups import groups_at, require_field, words_by_group
from ..corpus.jobs import Job
from ..corpus.places import located, with_places
from ..corpus.reader import Corpus, CorpusLike, as_corpus
from ..corpus.running import run_job
from ..corpus.shards import Part
from ..relations.parsers import Parser
from ..support.outputs import StrPath
from ..support.rows import Columns, Row, RowStream
from .finder import RELATION_NAMES, Finder
from .model.saved import Model, load_model
from .naming.word_lists import Domains, read_domains
from .summary import Summary, pair_name

COLUMNS = (
    "id", "reject", "mapping", "source", "target", "expression", "score", "sentence", "frame", "topic", "listed",
    "noun", "relation", "predicate", "evidence", "literal", "noun_start", "noun_end", "predicate_start",
    "predicate_end", "document",
)  # fmt: skip
_pair_name = lru_cache(1 << 17)(pair_name)


@dataclass
class _FindingJob(Job):
    task = "Finding metaphors"
    finder: Finder

    def __post_init__(self) -> None:
        self.vocabulary = self.finder.vocabulary


@dataclass
class _Expressions(_FindingJob):
    """Ids leave out `root`, the folder that all files share, so that they survive a move."""

    fields: list[str]
    root: str

    def __call__(self, block: Block) -> Columns:
        found = self.finder.find(block)
        starts = found.sentence_spans[:, 0]
        rows = located(
            block,
            starts,
            self.fields,
            **dict.fromkeys(("id", "reject"), [""] * len(starts)),
            **self.finder.describe(found, block.chunk),
            document=block.documents(starts) % DOCUMENTS_A_FILE,
        )
        names = {file: file[len(self.root) :].lstrip(os.sep).replace(os.sep, "/") for file in set(rows["file"])}
        where = map(names.get, rows["file"]), rows["line"], map(add, rows["offset"], rows["noun_start"])
        # In context, one noun can have the same metaphor twice: "deep, deep trouble".
        pattern = "{} {} {} {} {} {}" + " {}" * (self.finder.method == "context")
        keys = map(pattern.format, *where, rows["noun"], rows["relation"], rows["predicate"], rows["predicate_start"])
        hashes = map(partial(blake2b, digest_size=7), map(str.encode, keys))
        return rows | {"id": list(map("m".__add__, map(methodcaller("hexdigest"), hashes)))}


@dataclass
class _Mappings(_FindingJob):
    by: str | None

    def __call__(self, block: Block) -> Part:
        found = self.finder.find(block)
        starts = found.sentence_spans[:, 0]
        pairs = list(map(_pair_name, found.nouns, RELATION_NAMES[found.relations], found.predicates))
        places = groups_at(block, starts, self.by), block.documents(starts).tolist()
        return {"findings": [found.sources, found.targets, *places, pairs], "words": words_by_group(block, self.by)}


@dataclass
class Findings:
    """Iterate for one row for each expression, or ask for a `summary`. Each reads the corpus."""

    corpus: Corpus
    finder: Finder
    threads: int | None

    @property
    def columns(self) -> list[str]:
        return with_places(COLUMNS, self.corpus.fields)

    @property
    def job(self) -> Job:
        folders = [os.path.join(os.path.dirname(file), "") for file in self.corpus.files]
        root = os.path.commonprefix(folders).rpartition(os.sep)[0]
        return _Expressions(self.finder, self.corpus.fields, root)

    def __iter__(self) -> Iterator[Row]:
        return RowStream(run_job(self.job, self.corpus, self.threads))

    def summary(self, by: str | None = None) -> list[Row]:
        """Mappings by frequency, split `by` "file" or a metadata field."""
        summary = Summary(by)
        for part in run_job(_Mappings(self.finder, by), self.corpus, self.threads):
            summary.add(list(zip(*part["findings"], strict=True)))
            summary.totals.words.update(part["words"])
        require_field(by, summary.totals.words)
        return summary.rows()


def find_metaphors(
    corpus: CorpusLike,
    *,
    model: Model | StrPath | None = None,
    source: str | Sequence[str] = (),
    target: str | Sequence[str] = (),
    topic: str | Sequence[str] = (),
    domains: Domains | None = None,
    min_score: float | None = None,
    method: str | None = None,
    parser: StrPath = "fast",
    threads: int | None = None,
) -> Findings:
    """Find metaphorical expressions, each with its mapping, score, sentence and place.

    source: domains, frames or words of them, to keep to. target: nouns or names. topic: groups of targets.
    domains: your own named word lists, as a file or a dict; `source` and `target` also take their names.
    min_score: from 0, for every candidate, to 1. method: "context" (the default in English), "transfer" (in other
    languages), "paper", "agg" or "wordnet". parser: for the methods other than "context".
    """
    corpus, lists = as_corpus(corpus, domains), read_domains(domains)
    finder = Finder(Parser(parser), load_model(model), source, target, topic, lists, min_score, method)
    return Findings(corpus, finder, threads)
