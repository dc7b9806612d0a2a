"""Refit data/scorer.json to the ready model and detector, and print its accuracy on predicates that were held out."""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from fastmeta.kernels.jit import Array
from fastmeta.metaphors.detection.network import MIN_SCORE
from fastmeta.metaphors.detection.pair_scores import WEIGHTS, PairScorer
from fastmeta.metaphors.detection.phrases import Phrases
from fastmeta.metaphors.model.saved import load_model
from fastmeta.metaphors.pairs import PAIR_COLUMNS, PairReader
from fastmeta.support.statistics import precision_recall_f
from fastmeta.support.tables import read_table

GOLD = {"verbs": "pairs_moh_x.tsv", "modifiers": "pairs_tsv_adjective.tsv"}
FOLDS, PENALTY = 10, 4.0
# F1 is best where the chance is half of F1 itself, about 0.4. This moves that point to a score of 0.5.
F1_SHIFT = 0.4


def fit(signals: dict[str, Array], labels: Array) -> dict:
    """A logistic regression on standardised signals, with its weights held towards 0."""
    values = np.stack(list(signals.values()), 1)
    means, scales = np.nanmean(values, 0), np.nanstd(values, 0)
    inputs = np.pad(np.nan_to_num((values - means) / scales), ((0, 0), (0, 1)), constant_values=1)

    def loss(weights: Array) -> tuple[float, Array]:
        logits, pull = inputs @ weights, np.append(weights[:-1], 0)
        value = np.sum(np.logaddexp(0, logits) - labels * logits) + PENALTY * pull @ pull
        return value, inputs.T @ (expit(logits) - labels) + 2 * PENALTY * pull

    *weights, bias = minimize(loss, np.zeros(inputs.shape[1]), jac=True).x
    parts = {"means": means, "weights": weights / scales}
    named = {part: dict(zip(signals, each.round(3).tolist(), strict=True)) for part, each in parts.items()}
    return named | {"bias": round(bias + F1_SHIFT, 3)}


def fit_and_check(scorer: PairScorer, path: Path) -> dict:
    rows = list(read_table(path, [*PAIR_COLUMNS, "label"]))
    pairs, labels = PairReader(load_model()).read_rows(rows), np.array([int(row["label"]) for _, row in rows])
    signals, given = scorer.signals(pairs)[0], np.zeros(len(rows), bool)
    folds = np.unique(pairs.predicate_words, return_inverse=True)[1] % FOLDS
    for fold in range(FOLDS):
        held = folds == fold
        scorer.weights = dict.fromkeys(GOLD, fit({name: each[~held] for name, each in signals.items()}, labels[~held]))
        given[held] = scorer.scores(pairs)[held] >= MIN_SCORE
    print(" ", path.name, precision_recall_f(int((given & (labels == 1)).sum()), int(given.sum()), int(labels.sum())))
    return fit(signals, labels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    gold, fitted = parser.parse_args().gold, {}
    for variant, phrases in (("model_alone", None), ("with_detector", Phrases())):
        print(variant)
        scorer = PairScorer(load_model(), phrases)
        fitted[variant] = {kind: fit_and_check(scorer, gold / name) for kind, name in GOLD.items()}
    WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n")
