"""How a network does on labelled sentences that were held out."""

import numpy as np

from fastmeta.kernels.detector import MIDDLE
from fastmeta.kernels.senses import CLASS_OF_TAG, NO_CLASS, VERB
from fastmeta.kernels.tagger import TAGS

from .teacher import Verdicts
from .text import UNLABELLED, Array, Lessons


def _best_f1(logits: Array, labels: Array) -> str:
    order = np.argsort(-logits)
    scores = 2 * labels[order].cumsum() / (np.arange(1, len(labels) + 1) + labels.sum())
    return f"F1 {scores.max():.3f} at {1 / (1 + np.exp(-logits[order][scores.argmax()])):.2f}"


def describe(verdicts: Verdicts, lessons: Lessons) -> str:
    metaphorical, vivid, sources, targets = (each.cpu().numpy() for each in verdicts)
    classes = CLASS_OF_TAG[lessons.tokens % TAGS]
    content, verbs = classes != NO_CLASS, classes == VERB
    figures = []
    for name, logits, labels, among in (
        ("content words", metaphorical, lessons.metaphorical, content),
        ("verbs", metaphorical, lessons.metaphorical, verbs),
        ("vivid", vivid, lessons.vivid, True),
    ):
        if set(labels[known := (labels != UNLABELLED) & among]) == {0, 1}:
            figures.append(f"{name} {_best_f1(logits[known], labels[known])}")
    for name, logits, labels, known in (
        ("sources", sources, lessons.sources, lessons.sources != UNLABELLED),
        ("targets", targets, lessons.targets, lessons.targets != UNLABELLED),
        ("named targets", targets, lessons.targets, ~np.isin(lessons.targets, (UNLABELLED, MIDDLE))),
    ):
        if known.any():
            figures.append(f"{name} {np.mean(logits[known].argmax(1) == labels[known]):.3f}")
    return "; ".join(figures)
