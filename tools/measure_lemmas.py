"""Print the share of a treebank's inflected nouns and verbs that get their lemma, and how well it is split."""

import argparse
from collections import Counter

import numpy as np
import simplemma
from xopen import xopen

from fastmeta.corpus.blocks import tokenize_texts
from fastmeta.corpus.folding import fold_word
from fastmeta.corpus.grammar import grammar_of
from fastmeta.corpus.lemmas import AS_NOUN, lemmatize
from fastmeta.idioms.keys import Keys
from fastmeta.idioms.language import Language
from fastmeta.idioms.words import Words


def report_lemmas(lines: list[str], words: Words, code: str) -> None:
    rows = (line.split("\t") for line in lines if line.partition("\t")[0].isdigit())
    inflected = Counter(
        (form, fold_word(form), fold_word(lemma), "Typo=Yes" in features or "Abbr=Yes" in features)
        for _, form, lemma, word_class, _, features, *_ in rows
        if word_class in ("NOUN", "VERB") and (form + lemma).isalpha() and fold_word(form) != fold_word(lemma)
    )
    written, forms, lemmas, is_misspelt = zip(*inflected, strict=True)
    if grammar_of(code).capitalises_nouns:
        forms = tuple(form + AS_NOUN * each.istitle() for form, each in zip(forms, written, strict=True))
    keys, ids = Keys(words, lemmas, "lemmas"), words.vocabulary.ids(forms)
    set_of, sets = keys.current()
    outcomes = {
        "found by a search for the lemma": ([keys.of_word[lemma] for lemma in lemmas] == sets[set_of[ids]].T).any(0),
        "the likeliest lemma is right": np.equal(lemmatize(forms, code), lemmas),
        "simplemma is right": np.equal([fold_word(simplemma.lemmatize(form, code)) for form in written], lemmas),
    }
    counts = np.array(list(inflected.values()))
    well_spelt = counts * ~np.array(is_misspelt)
    print(f"{counts.sum():,} inflected nouns and verbs ({well_spelt.sum():,} not marked as misspelt or abbreviated)")
    for name, is_right in outcomes.items():
        print(f"{name}: {np.average(is_right, weights=counts):.2%} ({np.average(is_right, weights=well_spelt):.2%})")


def report_sentences(lines: list[str], words: Words) -> None:
    """The sentences that end with a stop are joined into one paragraph."""
    texts = [line.removeprefix("# text = ").strip() for line in lines if line.startswith("# text = ")]
    texts = [text for text in texts if text.rstrip("\"”')").endswith((".", "!", "?"))]
    block = tokenize_texts([" ".join(texts)], words.vocabulary)[0]
    found = set(block.ends[:-1][np.diff(words.sentences(block)) > 0].tolist()) - {0}
    gold = set((np.cumsum([len(text.encode()) + 1 for text in texts]) - 1).tolist())
    right = len(found & gold)
    print(f"{len(gold):,} sentence ends: precision {right / len(found):.2%}, recall {right / len(gold):.2%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank")
    parser.add_argument("--lang", default="en", help="simplemma's code")
    arguments = parser.parse_args()
    with xopen(arguments.treebank, encoding="utf-8") as file:
        treebank = list(file)
    seen_as = Words(Language([], lemmas=arguments.lang))
    report_lemmas(treebank, seen_as, arguments.lang)
    report_sentences(treebank, seen_as)
