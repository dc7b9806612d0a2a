"""Rebuild a language's background counts: a pruned index of skeleton n-grams."""

import argparse

import numpy as np

from fastmeta.corpus.blocks import Block
from fastmeta.corpus.reader import Corpus
from fastmeta.idioms.language import load_language
from fastmeta.idioms.words import Words
from fastmeta.kernels.jit import Array
from fastmeta.ngrams.counting import count_ngram_ids
from fastmeta.ngrams.streaming import apply_view

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("output")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--min-count", type=int, default=9, help="the least that keeps English under 10 MB")
    arguments = parser.parse_args()
    words = Words(load_language(arguments.lang))

    def skeleton(block: Block) -> Array:
        ids, first, last = apply_view(block, words.skeleton)
        return ids[first:last].copy()

    ids = np.concatenate(list(Corpus(arguments.corpus).map(skeleton, words.vocabulary, None, "Reading")))
    index = count_ngram_ids(ids, words.vocabulary.words(), arguments.output, order=4, min_count=arguments.min_count)
    print(f"{len(index):,} n-grams in {sum(path.stat().st_size for path in index.path.iterdir()):,} bytes")
