"""Rebuild the idiom ranker's weights, and print their cross-validated accuracy."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from plant_markers import Planted, planted_snippets
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from fastmeta.corpus.reader import Corpus
from fastmeta.idioms import ranker
from fastmeta.idioms.evidence import Answers, Questions
from fastmeta.idioms.language import Language, load_language
from fastmeta.idioms.lexicon import Lexicon
from fastmeta.idioms.snippet_files import read_gold
from fastmeta.idioms.snippets import SnippetCutter, Snippets, masks_of
from fastmeta.idioms.words import Words
from fastmeta.kernels import spans as kernels
from fastmeta.kernels import word_kinds
from fastmeta.kernels.chooser import Lesson, Network, new_choice, new_network, quantized
from fastmeta.kernels.jit import Array
from fastmeta.ngrams.index import NgramIndex
from fastmeta.ngrams.phrase_counts import IndexCounter
from fastmeta.ngrams.streaming import StreamCounter
from fastmeta.support.folders import new_folder
from fastmeta.support.statistics import f_interval, precision_recall_f
from fastmeta.support.threads import slices

FOLDS, FORM_ROWS, HIDDEN_UNITS, EPOCHS = 5, 1 << 14, 96, 3
GOLD_REPEATS, GOLD_WEIGHT, PENALTY = 10, 20, 1.0
# Weights must suit corpora of any size, so counts are also thinned to these shares.
CORPUS_SHARES = (1.0, 0.1, 0.0)
random = np.random.default_rng(0)


@dataclass
class Examples:
    name: str
    words: Words
    snippets: Snippets
    answers: Array
    corpus: Path
    lexicon: Lexicon | None
    style: int

    @classmethod
    def of(cls, name: str, language: Language, marked: list[Planted], corpus: Path, lexicon: Path | None) -> "Examples":
        words = Words(language)
        snippets, owners, ranges = SnippetCutter(words, tagged=True).cut_texts([text for text, _ in marked])
        chosen, kinds = np.zeros(snippets.ids.shape, bool), words.kinds.current()[snippets.ids]
        for row, owner in enumerate(owners):
            for start, end in marked[owner][1]:
                chosen[row] |= (ranges[row, :, 0] >= start) & (ranges[row, :, 1] <= end) & (kinds[row] > 0)
        chosen &= (kinds != word_kinds.QUOTE) & (kinds != word_kinds.FILLER)
        if not lexicon:
            solid = chosen & (kinds >= word_kinds.CONTENT) & (kinds != word_kinds.ARTICLE)
            chosen &= np.logical_or.accumulate(solid & (kinds != word_kinds.COPULA), 1)
            chosen &= np.logical_or.accumulate((solid & (kinds != word_kinds.PREPOSITION))[:, ::-1], 1)[:, ::-1]
        style = ranker.MARKED_STYLE if lexicon else ranker.PLANTED_STYLE
        return cls(name, words, snippets, masks_of(chosen), corpus, Lexicon(lexicon, words) if lexicon else None, style)

    def folds(self) -> Array:
        return np.arange(len(self.answers)) % FOLDS

    def evidence(self, spans: Array) -> Iterator[Array]:
        """Features for each share of the corpus."""
        questions, vocabulary = Questions(self.words, self.snippets, spans), self.words.vocabulary
        path = self.words.language.folder("background")
        whole = questions.answers(
            StreamCounter(Corpus(self.corpus), vocabulary, None, self.words).count(*questions.paths)
        )
        background = questions.from_background(IndexCounter(NgramIndex(path), vocabulary, None) if path else None)
        for share in CORPUS_SHARES:
            luck = random.random((len(spans), 1), np.float32)
            thinned = Answers(np.floor(whole.spans * share + luck), np.floor(whole.words * share), whole.tokens * share)
            yield questions.features(thinned.plus(background))


def train_form(sets: list[Examples], held_out: int) -> Network:
    network, squares = new_network(FORM_ROWS, 1, np.random.default_rng(0))
    choice, batches = new_choice(network, kernels.MOST_SPANS, kernels.FEATURES_EACH), []
    for each in sets:
        is_gold = each.style == ranker.MARKED_STYLE
        rows = np.flatnonzero((each.answers > 0) & ~(is_gold & (each.folds() == held_out)))
        rows = np.concatenate([random.permutation(rows) for _ in range(GOLD_REPEATS if is_gold else 2)])
        windows, markers = ranker.windows_of(each.words, each.snippets)
        batches += [
            (windows[rows[part]], markers[rows[part]], each.answers[rows[part]], each.style)
            for part in slices(len(rows), 8)
        ]
    unused = np.zeros((0, 0), np.int32), np.zeros(0, np.uint64)
    for done, at in enumerate(random.permutation(len(batches))):
        windows, markers, answers, style = batches[at]
        lesson = Lesson(answers, squares, 0.12 * (1 - done / len(batches)))
        kernels.shortlist(network, choice, windows, markers, *unused, style, unused[0], unused[0], lesson)
    return quantized(network)


def errors_of(scores: Array, spans: Array, answers: Array) -> tuple[float, Array]:
    """Cross-entropy and its gradient. An idiom that is not on the shortlist counts as none."""
    chances, right = ranker.probabilities(scores, spans), (spans == answers[:, None]) & (spans > 0)
    given = np.where(right.any(1), (chances * right).sum(1), 1 - chances.sum(1)).clip(0)
    return -np.log(given + 1e-9).sum(), chances - right


def train_scorer(inputs: Array, spans: Array, answers: Array, rows: Array) -> list[Array]:
    """One hidden layer, by Adam."""
    shapes = (inputs.shape[2], HIDDEN_UNITS), (HIDDEN_UNITS,)
    weights = [random.normal(0, 0.15, shape).astype(np.float32) for shape in shapes]
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    rows = np.concatenate([random.permutation(rows) for _ in range(EPOCHS)])
    for part in slices(len(rows), 128):
        batch = inputs[rows[part]].reshape(-1, inputs.shape[2])
        hidden = np.maximum(batch @ weights[0], 0)
        errors = errors_of((hidden @ weights[1]).reshape(-1, spans.shape[1]), spans[rows[part]], answers[rows[part]])[
            1
        ].ravel()
        gradients = batch.T @ (np.outer(errors, weights[1]) * (hidden > 0)), hidden.T @ errors
        for weight, mean, square, gradient in zip(weights, means, squares, gradients, strict=True):
            gradient += 0.02 * weight
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weight -= 0.01 * min(1 - part.start / len(rows), part.stop / 20_000) * mean / (np.sqrt(square) + 1e-3)
    return weights


def train_final(inputs: Array, spans: Array, answers: Array) -> Array:
    start = np.eye(inputs.shape[2])[0]

    def loss(weights: Array) -> tuple[float, Array]:
        value, errors = errors_of(inputs.astype(float) @ weights, spans, answers)
        return value + PENALTY * np.sum((weights - start) ** 2), np.einsum(
            "ij,ijk->k", errors, inputs
        ) + 2 * PENALTY * (weights - start)

    return minimize(loss, start, jac=True, method="L-BFGS-B").x


def out_of_fold(forms: list[Network], gold: Examples, lexicon: Lexicon | None) -> tuple[Array, Array]:
    spans, scores = map(
        np.array,
        zip(
            *(ranker.shortlist(form, gold.words, gold.snippets, lexicon, gold.style, None) for form in forms),
            strict=True,
        ),
    )
    rows = np.arange(len(gold.answers))
    return spans[gold.folds(), rows], scores[gold.folds(), rows]


def report(label: str, scores: Array, spans: Array, answers: Array) -> None:
    chances = ranker.probabilities(scores, spans)
    given = spans[np.arange(len(spans)), chances.argmax(1)] * (chances.max(1) >= ranker.LEAST_PROBABILITY)
    outcomes = np.array([(given == answers) & (answers > 0), given > 0, answers > 0])
    reachable = (spans == answers[:, None]).any(1)[answers > 0].mean()
    print(
        label,
        precision_recall_f(*outcomes.sum(1).tolist()),
        f_interval(*outcomes),
        f"shortlisted {reachable:.2f}",
        flush=True,
    )


def train(planted: Examples, golds: list[Examples]) -> dict[str, Array]:
    *forms, form = (train_form([planted, *golds], held_out) for held_out in range(FOLDS + 1))
    spans, form_scores = ranker.shortlist(form, planted.words, planted.snippets, None, planted.style, None)
    pool = [
        (ranker.scorer_inputs(evidence, form_scores), spans, planted.answers, planted.folds() * 0 - 1)
        for evidence in planted.evidence(spans)
    ]
    cases = []
    for gold in golds:
        for lexicon in (None, gold.lexicon):
            spans, form_scores = out_of_fold(forms, gold, lexicon)
            for share, evidence in zip(CORPUS_SHARES, gold.evidence(spans), strict=True):
                cases.append((gold, lexicon, share, spans, form_scores, ranker.scorer_inputs(evidence, form_scores)))
                pool += [] if lexicon else [(cases[-1][-1], spans, gold.answers, gold.folds())] * GOLD_WEIGHT
    inputs, spans, answers, folds = map(np.concatenate, zip(*pool, strict=True))
    *scorers, scorer = (
        train_scorer(inputs, spans, answers, np.flatnonzero(folds != held_out)) for held_out in range(FOLDS + 1)
    )
    finals = []
    for with_lexicon in (False, True):
        parts, labels = [], []
        for gold, lexicon, share, spans, form_scores, inputs in cases:
            if bool(lexicon) == with_lexicon:
                scores = np.array([np.maximum(inputs @ hidden, 0) @ output for hidden, output in scorers])[
                    gold.folds(), np.arange(len(spans))
                ]
                peers = ranker.peer_evidence(gold.words, gold.snippets, spans, scores)
                features = ranker.final_inputs(gold.words, gold.snippets, spans, scores, form_scores, peers, lexicon)
                parts.append((features, spans, gold.answers, gold.folds()))
                labels.append(f"{gold.name}, {'a' if lexicon else 'no'} lexicon, {share:.0%} of the corpus:")
        features, spans, answers, folds = map(np.concatenate, zip(*parts, strict=True))
        *tried, final = (
            train_final(features[folds != k], spans[folds != k], answers[folds != k]) for k in range(FOLDS + 1)
        )
        finals.append(final.astype(np.float32))
        for label, (features, spans, answers, folds) in zip(labels, parts, strict=True):
            report(label, np.einsum("ijk,ik->ij", features, np.array(tried)[folds]), spans, answers)
    return dict(zip(("table", "labels", *ranker.Weights._fields[1:]), (*form, *scorer, *finals), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with en/, pl/ and gold/")
    data = parser.parse_args().data

    def gold_set(name: str, code: str, language: Language) -> Examples:
        marked = list(zip(*read_gold(data / f"gold/idioms_{code}.jsonl"), strict=True))
        return Examples.of(name, language, marked, data / code, data / f"gold/lexicon_{code}.txt")

    english, marked = load_language("en"), planted_snippets(next(data.glob("gold/magpie.jsonl*")))
    # English without tags, articles or background counts stands in for any other language.
    bare = replace(
        english, extractor=None, background=None, words=english.words | {"article": "", "filler": "a an the"}
    )
    # The matrices are small, and BLAS threads that wait for a busy core make the training many times slower.
    with threadpool_limits(1), new_folder(ranker.WEIGHTS, ranker.KIND) as folder:
        tagged = train(Examples.of("", english, marked, data / "en", None), [gold_set("English", "en", english)])
        folder.write_compressed("tagged", **tagged)
        golds = [gold_set("English without tags", "en", bare), gold_set("Polish", "pl", load_language("pl"))]
        folder.write_compressed("untagged", **train(Examples.of("", bare, marked, data / "en", None), golds))
