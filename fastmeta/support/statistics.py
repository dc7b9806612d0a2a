"""The statistics that several features report."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def log_likelihood(hits: Any, size: Any, other_hits: Any, other_size: Any) -> NDArray[Any]:
    """Dunning's G² for two rates, negative where the first is the lower."""
    observed = np.array(np.broadcast_arrays(hits, size - hits, other_hits, other_size - other_hits), float).clip(0)
    total = np.maximum(observed.sum(0), 1)
    rate, size, other_size = (observed[0] + observed[2]) / total, observed[:2].sum(0), observed[2:].sum(0)
    expected = np.array([size * rate, size * (1 - rate), other_size * rate, other_size * (1 - rate)])
    terms = observed * np.log(np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0))
    return 2 * terms.sum(0) * np.sign(observed[0] - expected[0])


def precision_recall_f(hits: float, given: float, wanted: float) -> dict[str, float]:
    return {
        "precision": round(hits / max(given, 1), 3),
        "recall": round(hits / max(wanted, 1), 3),
        "f": round(2 * hits / max(given + wanted, 1), 3),
    }


def f_interval(hits: NDArray[Any], given: NDArray[Any], wanted: NDArray[Any]) -> dict[str, float]:
    """A 95% bootstrap interval for F, from each case's outcome."""
    outcomes, counts = np.unique(np.stack([hits, np.add(given, wanted, dtype=int)]), axis=1, return_counts=True)
    totals = outcomes @ np.random.default_rng(0).multinomial(len(hits), counts / len(hits), 2000).T
    low, high = np.quantile(2 * totals[0] / np.maximum(totals[1], 1), [0.025, 0.975]).round(3).tolist()
    return {"f_low": low, "f_high": high}
