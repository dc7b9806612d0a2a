"""Measures a method's associations against lists of mappings and features."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata

from ...support.errors import FastmetaError
from ...support.outputs import StrPath
from ...support.tables import read_table
from ..associations.associator import TOP, Associator
from .labels import Measure


def mapping_measures(associator: Associator, path: StrPath, frames: StrPath | None) -> Iterator[Measure]:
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


def feature_recall(associator: Associator, path: StrPath) -> Iterator[Measure]:
    model, wanted = associator.model, defaultdict(set)
    for _, row in read_table(path, ["source", "predicate"]):
        wanted[model.require_noun(row["source"])].add(row["predicate"].lower())
    hits = 0
    for source, predicates in wanted.items():
        features = (associator.features(source, target) for target in associator.targets(source, TOP))
        hits += len(predicates & {feature.partition(" (")[0] for each in features for feature in each})
    size = sum(map(len, wanted.values()))
    yield "feature recall", hits / max(size, 1), size
