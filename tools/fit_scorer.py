"""Refit data/scorer.json to the ready model, and print its accuracy on predicates that were held out."""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from fastmeta.graph.matrices import sigmoid
from fastmeta.kernels.jit import Array
from fastmeta.metaphors.model import load_model
from fastmeta.metaphors.scoring import PAIR_COLUMNS, SIGNALS, WEIGHTS, Scorer
from fastmeta.support.statistics import precision_recall_f
from fastmeta.support.tables import read_table

FOLDS, PENALTY = 10, 6.0
# F1 is best a little below even odds.
F1_SHIFTS = {"modifiers": 0.5, "verbs": 0.35}


def logistic(inputs: Array, labels: Array, start: Array) -> Array:
    """Weights, with a bias last."""
    inputs = np.pad(inputs, ((0, 0), (0, 1)), constant_values=1)

    def loss(weights: Array) -> tuple[float, Array]:
        logits, pull = inputs @ weights, np.append(weights[:-1] - start, 0)
        value = np.sum(np.logaddexp(0, logits) - labels * logits) + PENALTY * pull @ pull
        return value, inputs.T @ (sigmoid(logits) - labels) + 2 * PENALTY * pull

    return minimize(loss, np.zeros(inputs.shape[1]), jac=True).x


def fit(signals: Array, labels: Array, shift: float) -> dict:
    whole = ~np.isnan(signals).any(1)
    means, scales = signals[whole].mean(0), signals[whole].std(0)
    *weights, bias = logistic(((signals - means) / scales)[whole], labels[whole], np.zeros(len(SIGNALS)))
    logits = np.nan_to_num(signals - means) @ (weights / scales) + bias + shift
    partial = logistic(logits[~whole, None], labels[~whole], np.ones(1)) + np.array([0, shift])
    named = {
        part: dict(zip(SIGNALS, values.round(3).tolist(), strict=True))
        for part, values in (("means", means), ("weights", weights / scales))
    }
    return named | {"bias": round(bias + shift, 3), "partial": partial.round(3).tolist()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    gold, scorer, fitted = parser.parse_args().gold, Scorer(load_model()), {}
    for kind, name in (("modifiers", "pairs_tsv_adjective.tsv"), ("verbs", "pairs_moh_x.tsv")):
        rows = list(read_table(gold / name, [*PAIR_COLUMNS, "label"]))
        (nouns, relations, features) = scorer.encode_rows(rows)
        labels = np.array([int(row["label"]) for _, row in rows])
        signals, given = scorer.signals(nouns, features), np.zeros(len(rows), bool)
        folds = np.unique([row["predicate"] for _, row in rows], return_inverse=True)[1] % FOLDS
        for fold in range(FOLDS):
            held = folds == fold
            scorer.weights = dict.fromkeys(("verbs", "modifiers"), fit(signals[~held], labels[~held], F1_SHIFTS[kind]))
            given[held] = scorer.scores(nouns[held], relations[held], features[held]) >= 0.5
        print(name, precision_recall_f(int((given & (labels == 1)).sum()), int(given.sum()), int(labels.sum())))
        fitted[kind] = fit(signals, labels, F1_SHIFTS[kind])
    WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n")
