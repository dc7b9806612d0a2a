"""Measures a model against gold lists and judges' sheets. docs/accuracy.md explains each measure."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from ..corpus.blocks import Block
from ..corpus.reader import Corpus
from ..kernels.jit import Array
from ..kernels.relation_codes import IOBJ, RELATIONS
from ..relations.parsers import Parser
from ..support.choices import METAPHOR_METHODS
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import Row
from ..support.sampling import sample_in_order
from ..support.statistics import precision_recall_f
from ..support.tables import parse_number, read_table
from .associations import TOP, Associator, make_associator
from .judging import PaperJudge
from .model import Model, load_model
from .paper import load_wordnet
from .scoring import PAIR_COLUMNS, THRESHOLD, Scorer

COLUMNS = ("data", "method", "measure", "value", "cases")
_VERDICTS = {
    **dict.fromkeys(["1", "1.0", "y", "yes", "true"], True),
    **dict.fromkeys(["0", "0.0", "n", "no", "false"], False),
}
Measure = tuple[str, float, int]


def _verdict(cell: str, place: str) -> bool:
    if cell.lower() not in _VERDICTS:
        raise FastmetaError(f"{place}: {cell!r} is not a label; write 1 or 0")
    return _VERDICTS[cell.lower()]


def _classification(given: Array, labels: Array) -> Iterator[Measure]:
    for name, value in precision_recall_f(int((given & labels).sum()), int(given.sum()), int(labels.sum())).items():
        yield name, value, len(labels)


def _mapping_measures(associator: Associator, path: StrPath, frames: StrPath | None) -> Iterator[Measure]:
    model = associator.model
    units = (
        {
            row["frame"].lower(): row["lexical_units"].split("|")
            for _, row in read_table(frames, ["frame", "lexical_units"])
        }
        if frames
        else {}
    )

    def nouns_of(name: str, limit: int) -> tuple[int, ...]:
        words = [unit.removesuffix(".n") for unit in units.get(name.lower(), [])] + name.split(",")
        return tuple(
            sorted({noun for word in words if "." not in word and 0 <= (noun := model.find_noun(word.strip())) < limit})
        )

    rows = read_table(path, ["source", "target"])
    named = {(nouns_of(row["source"], len(model.nouns)), nouns_of(row["target"], model.graph_size)) for _, row in rows}
    if not (mappings := sorted(pair for pair in named if all(pair))):
        raise FastmetaError(f"{path}: the model knows no source together with its target")
    sources = sorted({source for source, _ in mappings})
    scores, found = {}, {}
    for noun in {noun for source in sources for noun in source}:
        own = associator.noun_scores(noun)
        scores[noun] = own / (own.sum() + 1e-30)
        found[noun] = {n for target in associator.targets(noun, TOP) for n in target.nouns.tolist()}
    ranks = rankdata([np.sum([scores[noun] for noun in source], 0) for source in sources], axis=1)
    shares = []
    for source, target in mappings:
        theirs = ranks[:, target].mean(1)
        own_rank = theirs[sources.index(source)]
        shares.append(((theirs < own_rank).sum() + ((theirs == own_rank).sum() - 1) / 2) / max(len(sources) - 1, 1))
    if len(sources) > 1:
        yield "specificity", float(np.mean(shares)), len(mappings)
    yield (
        "mapping recall",
        float(np.mean([any(found[noun].intersection(target) for noun in source) for source, target in mappings])),
        len(mappings),
    )


def _feature_recall(associator: Associator, path: StrPath) -> Iterator[Measure]:
    model, wanted = associator.model, defaultdict(set)
    for _, row in read_table(path, ["source", "predicate"]):
        wanted[model.require_noun(row["source"])].add(row["predicate"].lower())
    hits = 0
    for source, predicates in wanted.items():
        features = (associator.features(source, target).tolist() for target in associator.targets(source, TOP))
        hits += len(predicates & {model.predicates[feature] for each in features for feature in each})
    size = sum(map(len, wanted.values()))
    yield "feature recall", hits / max(size, 1), size


class _PairLabeller:
    def __init__(self, model: Model, method: str) -> None:
        self.scorer = Scorer(model)
        self._paper = None if method == "transfer" else PaperJudge(model, method, [], 0)

    def __call__(self, pairs: Sequence[tuple[str, dict[str, str]]]) -> Array:
        if not pairs:
            return np.zeros(0, bool)
        encoded = self.scorer.encode_rows(pairs)
        if self._paper:
            return np.isin(np.arange(len(pairs)), self._paper.judge(*encoded).rows)
        return self.scorer.scores(*encoded) >= THRESHOLD


def _pair_measures(label: _PairLabeller, path: StrPath) -> Iterator[Measure]:
    rows = list(read_table(path, [*PAIR_COLUMNS, "label"]))
    return _classification(label(rows), np.array([_verdict(row["label"], place) for place, row in rows], bool))


def _verb_measures(label: _PairLabeller, path: StrPath, parser: StrPath, threads: int | None) -> Iterator[Measure]:
    """A verb is metaphorical if any of its pairs is, and literal if it has no noun."""
    rows, parse, offsets = list(read_table(path, ["sentence", "position", "label"])), Parser(parser), []
    for place, row in rows:
        words = list(re.finditer(r"\S+", row["sentence"]))
        position = int(parse_number(row["position"], place, "position", True))
        if position >= len(words):
            raise FastmetaError(f"{place}: the position is beyond the sentence")
        offsets.append(words[position].start())

    def pairs_of(block: Block) -> list[tuple[int, dict[str, str]]]:
        found = parse(block)
        found = found.where((found.relations <= IOBJ) & ~found.is_name)
        lines, starts = block.chunk.places(found.predicate_spans[:, 0])
        words = (
            parse.lemmas.words(found.nouns),
            [RELATIONS[code] for code in found.relations],
            parse.lemmas.words(found.predicates),
        )
        return [
            (line - 1, dict(zip(PAIR_COLUMNS, pair, strict=True)))
            for line, start, *pair in zip(lines, starts, *words, strict=True)
            if offsets[line - 1] == start
        ]

    sentences = Corpus({"text": row["sentence"]} for _, row in rows)
    pairs = [pair for part in sentences.map(pairs_of, parse.vocabulary, threads, "Parsing") for pair in part]
    given = np.zeros(len(rows), bool)
    given[np.array([row for row, _ in pairs], int)[label([("", pair) for _, pair in pairs])]] = True
    return _classification(given, np.array([_verdict(row["label"], place) for place, row in rows], bool))


def _judgement_measures(path: StrPath) -> Iterator[Measure]:
    """Precision averaged over the judges, and Siegel & Castellan's kappa. Unfilled rows and columns are left out."""
    rows = list(read_table(path, ["judge_1"]))
    judges = sorted({column for _, row in rows for column, cell in row.items() if column.startswith("judge_") and cell})
    votes = np.array(
        [[_verdict(row[judge], place) for judge in judges] for place, row in rows if all(map(row.get, judges))]
    )
    if not votes.size:
        raise FastmetaError(f"{path}: no row has been judged; write 1 or 0 under each judge")
    yield "precision", votes.mean(), len(votes)
    yes, size, chance = votes.sum(1), len(judges), votes.mean() ** 2 + (1 - votes.mean()) ** 2
    if size > 1 and chance < 1:
        agreement = np.mean((yes * (yes - 1) + (size - yes) * (size - yes - 1)) / (size * (size - 1)))
        yield "kappa", (agreement - chance) / (1 - chance), len(votes)


def judging_sheet(table: StrPath, size: int, *, judges: int = 2, seed: int = 0) -> list[Row]:
    """A random sample of findings or associations, without their scores, with an empty column for each judge."""
    shown = ("id", "mapping", "targets", "expression", "sentence")
    rows = [
        {column: row[column] for column in shown if column in row}
        for _, row in sample_in_order(read_table(table, ["mapping"]), size, seed)
    ]
    if not rows:
        raise FastmetaError(f"{table}: the table has no rows")
    blanks = {f"judge_{number + 1}": "" for number in range(judges)}
    return [blanks | rows[at] for at in np.random.default_rng(seed).permutation(len(rows))]


def _installed_methods() -> list[str]:
    try:
        load_wordnet()
    except FastmetaError:
        return [method for method in METAPHOR_METHODS if method != "wordnet"]
    return list(METAPHOR_METHODS)


def evaluate_metaphors(
    *,
    model: Model | StrPath | None = None,
    methods: Sequence[str] = (),
    mappings: StrPath | None = None,
    frames: StrPath | None = None,
    features: StrPath | None = None,
    pairs: Sequence[StrPath] = (),
    verbs: StrPath | None = None,
    judgements: StrPath | None = None,
    parser: StrPath = "fast",
    threads: int | None = None,
) -> list[Row]:
    """Measure each of the methods (by default, all that are installed) on each of the files given."""
    if not (mappings or features or pairs or verbs or judgements):
        raise FastmetaError("give at least one of --mappings, --features, --pairs, --verbs and --judgements")
    results: list[tuple[StrPath, str, Iterator[Measure]]] = (
        [(judgements, "", _judgement_measures(judgements))] if judgements else []
    )
    for method in (methods or _installed_methods()) if mappings or features or pairs or verbs else ():
        if mappings or features:
            associator = make_associator(load_model(model), method)
            results += [(mappings, method, _mapping_measures(associator, mappings, frames))] if mappings else []
            results += [(features, method, _feature_recall(associator, features))] if features else []
        if pairs or verbs:
            label = _PairLabeller(load_model(model), method)
            results += [(path, method, _pair_measures(label, path)) for path in pairs]
            results += [(verbs, method, _verb_measures(label, verbs, parser, threads))] if verbs else []
    return [
        dict(zip(COLUMNS, (Path(path).name, method, measure, round(float(value), 3), cases), strict=True))
        for path, method, measures in results
        for measure, value, cases in measures
    ]
