"""Scores a parser against a treebank, from the treebank's raw text."""

from collections import Counter

from ..corpus.blocks import Block
from ..corpus.reader import CorpusLike, as_corpus
from ..kernels.relation_codes import RELATIONS
from ..support.outputs import StrPath
from ..support.results import Row
from ..support.statistics import precision_recall_f
from .examples import treebank_chunk
from .instances import Instances
from .parsers import Parser


def _triples(block: Block, found: Instances) -> Counter[tuple[int, ...]]:
    found = found.where(~found.is_name)
    columns = found.relations, block.chunk.record_of(found.noun_spans[:, 0]), found.nouns, found.predicates
    return Counter(zip(*(column.tolist() for column in columns), strict=True))


def evaluate_extractor(treebank: CorpusLike, *, parser: StrPath = "fast", threads: int | None = None) -> list[Row]:
    """Precision, recall and F1 over each sentence's (noun lemma, relation, predicate lemma)."""
    parse = Parser(parser)

    def compare(block: Block) -> list[Counter[int]]:
        treebank_chunk(block)
        gold, found = _triples(block, parse(block)), _triples(block, parse.parse_text(block))
        return [Counter(triple[0] for triple in triples.elements()) for triples in (gold & found, found, gold)]

    totals = [Counter[int]() for _ in range(3)]
    for counts in as_corpus(treebank).map(compare, parse.vocabulary, threads, "Parsing"):
        totals = [total + count for total, count in zip(totals, counts, strict=True)]
    rows = []
    for name, codes in {"subj+obj+iobj": (0, 1, 2), **{name: (code,) for code, name in enumerate(RELATIONS)}}.items():
        hits, found, gold = (sum(total[code] for code in codes) for total in totals)
        rows.append({"relation": name, "gold": gold, "found": found, **precision_recall_f(hits, found, gold)})
    return rows
