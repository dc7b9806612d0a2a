"""A small network that chooses one candidate and one label for it. The tagger and the linker are each one of these.

Hashed features pick rows of a table, whose sum, through a ReLU and an output layer, scores a candidate's labels.
"""

from typing import NamedTuple

import numpy as np

from .intrinsics import prefetch, trailing_zeros
from .jit import Array, step
from .lanes import LANES, equal_mask, largest, load, maximum, splat, store, total, where_positive

HIDDEN = 2 * LANES


class Network(NamedTuple):
    """`table` is float32 in training and int8 afterwards. Its scale is in `output`, whose last row is a bias."""

    table: Array
    output: Array


class Choice(NamedTuple):
    """Scratch for one decision. Features up to `edges[0]` are shared; candidate c has those up to `edges[c + 1]`."""

    features: Array
    edges: Array
    hidden: Array
    scores: Array
    gradients: Array


class Lesson(NamedTuple):
    """What training adds: each token's answer, Adagrad's sums for the table, and the rate."""

    answers: Array
    squares: Array
    rate: float


def new_choice(network: Network, candidates: int = 12, features_each: int = 24) -> Choice:
    rows = [(candidates + 1, size) for size in (HIDDEN, network.output.shape[1], HIDDEN)]
    features, edges = np.zeros((candidates + 1) * features_each, np.int64), np.zeros(candidates + 1, np.int64)
    return Choice(features, edges, *(np.zeros(shape, np.float32) for shape in rows))


def new_network(rows: int, labels: int, random: np.random.Generator) -> tuple[Network, Array]:
    """A network to train, and the `squares` of its lessons. Labels that only fill the lanes never win."""
    table = random.normal(0, 0.02, (rows, HIDDEN)).astype(np.float32)
    output = np.zeros((HIDDEN + 1, -(-labels // LANES) * LANES), np.float32)
    output[:, :labels], output[HIDDEN, labels:] = random.normal(0, 0.25, (HIDDEN + 1, labels)), -1000
    return Network(table, output), np.ones(rows, np.float32)


def quantized(network: Network) -> Network:
    scale = np.abs(network.table).max() / 127
    output = network.output.copy()
    output[:HIDDEN] *= scale
    return Network(np.rint(network.table / scale).astype(np.int8), output)


@step
def add_feature(network: Network, choice: Choice, at: int, kind: int, a: int, b: int, c: int) -> int:
    """Write a feature of up to three values at `at`, and return the next place."""
    key = np.uint64(
        kind * 0x2545F4914F6CDD1D + a * 0x1B873593CC9E2D51 + b * 0x27D4EB2F165667C5 + c * 0x165667B19E3779F9
    )
    hashed = (key ^ key >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
    row = np.int64(hashed * np.uint64(len(network.table)) >> np.uint64(32)) * HIDDEN
    choice.features[np.uint64(at)] = row
    prefetch(network.table, row)
    return at + 1


@step
def choose_best(network: Network, choice: Choice, candidates: int) -> tuple[int, int]:
    """Score every candidate, and return the best one and its label."""
    table, output, labels = network.table, network.output, network.output.shape[1]
    shared_low = shared_high = splat(0.0)
    for at in range(np.uint64(choice.edges[0])):
        shared_low = shared_low + load(table, choice.features[at])
        shared_high = shared_high + load(table, choice.features[at] + LANES)
    for candidate in range(candidates):
        low, high = shared_low, shared_high
        for at in range(np.uint64(choice.edges[candidate]), np.uint64(choice.edges[candidate + 1])):
            low, high = low + load(table, choice.features[at]), high + load(table, choice.features[at] + LANES)
        store(choice.hidden, candidate * HIDDEN, maximum(low, 0.0))
        store(choice.hidden, candidate * HIDDEN + LANES, maximum(high, 0.0))
    best, best_score = 0, -np.inf
    for candidate in range(candidates):
        hidden = choice.hidden[candidate]
        for group in range(0, labels, LANES):
            a, b, c, d = load(output, HIDDEN * labels + group), splat(0.0), splat(0.0), splat(0.0)
            for unit in range(0, HIDDEN, 4):
                a = a + load(output, unit * labels + group) * hidden[unit]
                b = b + load(output, (unit + 1) * labels + group) * hidden[unit + 1]
                c = c + load(output, (unit + 2) * labels + group) * hidden[unit + 2]
                d = d + load(output, (unit + 3) * labels + group) * hidden[unit + 3]
            scores = (a + b) + (c + d)
            store(choice.scores, candidate * labels + group, scores)
            top = largest(scores)
            place = candidate * labels + group + trailing_zeros(equal_mask(scores, top))
            best, best_score = place if top > best_score else best, max(top, best_score)
    return np.uint32(best) // np.uint32(labels), np.uint32(best) % np.uint32(labels)


@step
def _descend(network: Network, choice: Choice, lesson: Lesson, first: int, last: int, row: int) -> None:
    low, high = load(choice.gradients, row * HIDDEN), load(choice.gradients, row * HIDDEN + LANES)
    square = total(low * low + high * high)
    for at in range(first, last if square > 1e-6 else first):
        place = choice.features[at]
        lesson.squares[place // HIDDEN] += square
        rate = lesson.rate / np.sqrt(lesson.squares[place // HIDDEN])
        store(network.table, place, load(network.table, place) - low * rate)
        store(network.table, place + LANES, load(network.table, place + LANES) - high * rate)


@step
def learn(network: Network, choice: Choice, lesson: Lesson, candidates: int, candidate: int, label: int) -> None:
    """After `choose_best`, one step down the cross-entropy of a softmax over all candidates and labels."""
    output, errors, labels = network.output, choice.scores, network.output.shape[1]
    top, mass = errors[candidate, label], 0.0
    for c in range(candidates):
        for k in range(labels):
            top = max(top, errors[c, k])
    for c in range(candidates):
        for k in range(labels):
            errors[c, k] = np.exp(errors[c, k] - top) if errors[c, k] > top - 10 else 0
            mass += errors[c, k]
    if errors[candidate, label] > 0.998 * mass:
        return
    errors[candidate, label] -= mass
    rate, shared = lesson.rate * 0.01, len(choice.gradients) - 1
    for unit in range(HIDDEN):
        choice.gradients[shared, unit] = 0
    for c in range(candidates):
        wrong = 0.0
        for k in range(labels):
            wrong += abs(errors[c, k])
        if wrong < 1e-3 * mass:
            continue
        for unit in range(HIDDEN + 1):
            activity, gradient = choice.hidden[c, unit] if unit < HIDDEN else np.float32(1), splat(0.0)
            for group in range(0, labels, LANES):
                error, weights = load(errors, c * labels + group) * (1 / mass), load(output, unit * labels + group)
                gradient = gradient + where_positive(splat(activity), weights * error)
                store(output, unit * labels + group, weights - error * (rate * activity))
            if unit < HIDDEN:
                choice.gradients[c, unit] = total(gradient)
                choice.gradients[shared, unit] += choice.gradients[c, unit]
        _descend(network, choice, lesson, choice.edges[c], choice.edges[c + 1], c)
    _descend(network, choice, lesson, 0, choice.edges[0], shared)
