"""Saves the student as the folder that the product loads."""

from pathlib import Path

import numpy as np

from fastmeta.kernels.dense import INPUT_SCALE, LARGEST_INPUT
from fastmeta.kernels.detector import STATE
from fastmeta.kernels.tagger import TAGS
from fastmeta.metaphors.detection.network import KIND
from fastmeta.metaphors.model.vectors import as_bytes
from fastmeta.support.folders import new_folder, pack_words

from .materials import Materials
from .teacher import VECTOR_SIZES
from .text import Array, ranges

# What makes the values under each ReLU; and the layers that read them, each from which of its columns on.
_JUNCTIONS = (
    (("mixing",), {"features": 0, "sources": STATE, "asking": STATE}),
    (("features",), {"verdicts": 0}),
    (("asking", "offering", "places"), {"pairing": 0}),
    (("pairing",), {"choosing": 0}),
)
# A word starts as if it had been seen so often, and been vivid so often: a rare one gets the benefit of the doubt.
_PRIOR_USES, _PRIOR_VIVID_USES = 10, 0.4
# The first components of each part of a word's vector, which find a word's neighbours.
_LIKENESS_COLUMNS = ranges(np.cumsum([0, *VECTOR_SIZES[:-1]]), np.array([64, 16, 16]))


def vivid_words(materials: Materials, scores: Array) -> Array:
    """The share of each word's uses that the teacher found vivid."""
    words, size = materials.spellings.words[materials.text.tokens // TAGS], len(materials.words)
    vivid = np.bincount(words, scores[:, 1] > 127, size) + _PRIOR_VIVID_USES
    return (vivid / (np.bincount(words, minlength=size) + _PRIOR_USES)).astype(np.float16)


def fit_to_integers(weights: dict[str, Array], peaks: dict[str, float]) -> None:
    """Scale each ReLU's values into the range of the kernel's 16-bit inputs, and what reads them back again.

    relu(a x) = a relu(x), so no result changes. `peaks` has the largest input that each layer was seen to get.
    """
    for makers, readers in _JUNCTIONS:
        factor = LARGEST_INPUT / INPUT_SCALE / peaks[next(iter(readers))]
        for name in weights:
            if name.partition(".")[0] in makers:
                weights[name] = weights[name] * factor
        for name, first_column in readers.items():
            weights[f"{name}.weight"][:, first_column:] /= factor


def save_detector(
    weights: dict[str, Array], vectors: Array, vividness: Array, materials: Materials, output: Path
) -> None:
    table = weights.pop("table")
    with new_folder(output, KIND) as folder:
        folder.write_array("table", as_bytes(table))
        folder.write_array("likeness", as_bytes(vectors[:, _LIKENESS_COLUMNS]))
        scales = (np.abs(table).max(1) / 127).astype(np.float32)
        folder.write_compressed("words", words=pack_words(materials.words), scales=scales, vividness=vividness)
        folder.write_compressed("layers", **{name: each.astype(np.float16) for name, each in weights.items()})
        folder.facts |= {"sources": materials.sources, "tokens": len(materials.text.tokens)}
