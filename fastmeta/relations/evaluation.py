"""Scores a parser against a treebank, from the treebank's raw text."""

from collections import Counter

import numpy as np

from ..corpus.blocks import Block
from ..corpus.reader import CorpusLike, as_corpus
from ..corpus.running import run_job
from ..corpus.shards import Part
from ..kernels.relation_codes import RELATIONS
from ..support.outputs import StrPath
from ..support.rows import Row
from ..support.statistics import precision_recall_f
from .examples import treebank_chunk
from .instances import Instances
from .parsers import Parser, ParsingJob


def _triples(block: Block, found: Instances) -> Counter[tuple[int, ...]]:
    found = found.where(~found.is_name)
    columns = found.relations, block.chunk.record_of(found.noun_spans[:, 0]), found.nouns, found.predicates
    return Counter(zip(*(column.tolist() for column in columns), strict=True))


class _Comparison(ParsingJob):
    def __call__(self, block: Block) -> Part:
        """For each relation: the triples that are right, found, and gold."""
        treebank_chunk(block)
        gold, found = _triples(block, self.parse(block)), _triples(block, self.parse.parse_text(block))
        relations = ([triple[0] for triple in triples.elements()] for triples in (gold & found, found, gold))
        return {"counts": [np.bincount(np.array(each, int), minlength=len(RELATIONS)).tolist() for each in relations]}


def evaluate_extractor(treebank: CorpusLike, *, parser: StrPath = "fast", threads: int | None = None) -> list[Row]:
    """Precision, recall and F1 over each sentence's (noun lemma, relation, predicate lemma)."""
    parts = run_job(_Comparison(Parser(parser)), as_corpus(treebank), threads)
    totals = np.sum([part["counts"] for part in parts], 0)
    rows = []
    for name, codes in {"subj+obj+iobj": (0, 1, 2), **{name: (code,) for code, name in enumerate(RELATIONS)}}.items():
        hits, found, gold = totals[:, codes].sum(1).tolist()
        rows.append({"relation": name, "gold": gold, "found": found, **precision_recall_f(hits, found, gold)})
    return rows
