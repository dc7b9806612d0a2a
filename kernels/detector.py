"""The network that judges words in their sentences: whether each is metaphorical, its source, and its target.

For every token near a word that is asked about,

    state = word's row + tag's row + shape's row
    context += relu(convolution(context d tokens before, here, d tokens after))          for d = 1, 2, 4...

where the context is the first part of the state. Then, only for the word itself,

    seen = for each head, Σ softmax(query · key + bias by place) state                   over its WINDOW
    hidden = relu(mixing(state, seen));  features = relu(features(hidden))
    metaphorical, vivid = verdicts(features, features × the word's own weights)

A key is the first part of a state, and queries and biases come from the word's. Last, only for a vivid word,

    source logits = sources(state, hidden)
    pair = relu(asking(state, hidden) + offering(the other's state, Σ context between them) + its place's row)
    target = argmax choosing(relu(pairing(pair)))

over the tokens of the window that can be targets, and the word itself, which stands for none.
Nothing outside the word's sentence counts, so its results do not depend on what else is judged.
"""

from typing import NamedTuple

import numpy as np

from .dense import LINEAR, RECTIFIED, TILE, Layer, apply_layer, store_input
from .intrinsics import prefetch
from .jit import Array, kernel, step
from .lanes import LANES, Lanes, largest, load, maximum, minimum, splat, store, total
from .tagger import NOUN, NUM

STATE, KEY, OWN, PAIR = 128, 32, 64, 128
# A word sees this many tokens, and stands in the middle of them.
WINDOW, MIDDLE = 2 * LANES, LANES
BETWEEN_SCALE = 0.25
# Verbs and adjectives are among these, as the tagger takes some nouns for them, and "economic" can name a target.
FIRST_TARGET_TAG, LAST_TARGET_TAG = NOUN, NUM
# Tokens are read in stretches of about this many, whose states stay in the processor's cache.
_STRETCH = 128
_ROOM = 2 * _STRETCH
_OFFSETS = np.arange(-MIDDLE, WINDOW - MIDDLE).astype(np.float32)
_FAR_BELOW = 1e4


class Network(NamedTuple):
    """words: int8 (words, STATE + OWN), each row in units of its `scales`. The other tables are float32:
    tags and shapes (each value, STATE), and places (WINDOW, PAIR).
    """

    words: Array
    scales: Array
    tags: Array
    shapes: Array
    places: Array
    convolutions: tuple[Layer, ...]
    queries: Layer
    mixing: Layer
    features: Layer
    verdicts: Layer
    sources: Layer
    asking: Layer
    offering: Layer
    pairing: Layer
    choosing: Layer


class Tokens(NamedTuple):
    """For each token: its row in each of the network's tables, and a number that only its sentence has."""

    words: Array
    tags: Array
    shapes: Array
    sentences: Array


class Verdicts(NamedTuple):
    """For each word asked about. logits: float32 (words, 2), of metaphorical and of vivid.

    Only for vivid words: `sources`, float32 logits (words, sources); and, unless those are empty, `targets`, which are
    tokens, with the chance of each in `certainties`.
    """

    logits: Array
    sources: Array
    targets: Array
    certainties: Array


class Scratch(NamedTuple):
    """For one stretch, which has a row for each token that `tokens` lists.

    windows: (words, 3), each word's own row, and the first row and the end of its window. The rest is flat: states
    (rows, STATE); keys (KEY, rows + WINDOW); hidden (words, its size); asks (words, PAIR); a layer's inputs and
    outputs; and a few values.
    """

    tokens: Array
    windows: Array
    states: Array
    keys: Array
    hidden: Array
    asks: Array
    inputs: Array
    outputs: Array
    small: Array


def new_scratch(network: Network) -> Scratch:
    rows, hidden = _ROOM + TILE, len(network.mixing.scales)
    widest = max(2 * network.mixing.weights.shape[1], len(network.queries.scales), STATE + hidden)
    return Scratch(
        tokens=np.zeros(rows, np.int64),
        windows=np.zeros((rows, 3), np.int64),
        states=np.zeros(rows * STATE, np.float32),
        keys=np.zeros(KEY * (rows + WINDOW), np.float32),
        hidden=np.zeros(rows * hidden, np.float32),
        asks=np.zeros(rows * PAIR, np.float32),
        inputs=np.zeros(rows * widest, np.int16),
        outputs=np.zeros(rows * widest, np.float32),
        small=np.zeros(STATE, np.float32),
    )


@step
def _copy_inputs(values: Array, start: int, size: int, inputs: Array, at: int) -> None:
    for k in range(0, size, LANES):
        store_input(inputs, at + k, load(values, start + k))


@step
def _next_stretch(sentences: Array, asked: Array, first: int, reach: int, scratch: Scratch) -> tuple[int, int]:
    """List the tokens that bear on the words from `asked[first]` on. Returns the numbers of words and of tokens."""
    words = rows = done = 0
    while first + words < len(asked):
        low = high = token = asked[first + words]
        while low > max(token - reach, 0) and sentences[low - 1] == sentences[token]:
            low -= 1
        while high < min(token + reach + 1, len(sentences)) and sentences[high] == sentences[token]:
            high += 1
        if rows + high - max(low, done) > _ROOM or words == _ROOM or (rows >= _STRETCH and low >= done):
            break
        for other in range(max(low, done), high):
            scratch.tokens[rows] = other
            rows += 1
        row, done = rows - (high - token), high
        scratch.windows[words, 0] = row
        scratch.windows[words, 1] = row - min(token - low, MIDDLE)
        scratch.windows[words, 2] = row + min(high - token, WINDOW - MIDDLE)
        words += 1
    return words, rows


@step
def _look_up(network: Network, tokens: Tokens, rows: int, scratch: Scratch) -> None:
    for row in range(rows):
        for k in range(0, STATE, 64):
            prefetch(network.words, tokens.words[scratch.tokens[row]] * (STATE + OWN) + k)
    for row in range(rows):
        token = scratch.tokens[row]
        word, tag, shape = np.int64(tokens.words[token]), np.int64(tokens.tags[token]), np.int64(tokens.shapes[token])
        for k in range(0, STATE, LANES):
            marks = load(network.tags, tag * STATE + k) + load(network.shapes, shape * STATE + k)
            own = load(network.words, word * (STATE + OWN) + k) * network.scales[word]
            store(scratch.states, row * STATE + k, own + marks)


@step
def _convolve(layer: Layer, distance: int, sentences: Array, rows: int, scratch: Scratch) -> None:
    size = len(layer.scales)
    for row in range(rows):
        for side in range(3):
            other = row + (side - 1) * distance
            at = (3 * row + side) * size
            if 0 <= other < rows and sentences[scratch.tokens[other]] == sentences[scratch.tokens[row]]:
                _copy_inputs(scratch.states, other * STATE, size, scratch.inputs, at)
            else:
                for k in range(0, size, LANES):
                    store_input(scratch.inputs, at + k, splat(0))
    apply_layer(layer, scratch.inputs, rows, RECTIFIED, scratch.outputs)
    for row in range(rows):
        for k in range(0, size, LANES):
            at = row * STATE + k
            store(scratch.states, at, load(scratch.states, at) + load(scratch.outputs, row * size + k))


@step
def _exp(values: Lanes) -> Lanes:
    """e**x for x up to 0, as (e**(x / 64))**64, by four terms of the series. Below -20 it hardly matters."""
    small = maximum(values, -20) * (1 / 64)
    power = 1 + small * (1 + small * (1 / 2 + small * (1 / 6)))
    for _ in range(6):
        power = power * power
    return power


@step
def _outside(offsets: Lanes, first: int, last: int) -> Lanes:
    """0 for offsets from `first` to `last`, and far below any logit for the others."""
    return minimum(minimum(offsets - first, last - offsets), 0) * _FAR_BELOW


@step
def _attend(word: int, query: int, scratch: Scratch, at: int) -> None:
    """One head, whose query and biases start at `query` in the outputs. What it sees goes to `at` in the inputs."""
    row, low, high = scratch.windows[word, 0], scratch.windows[word, 1], scratch.windows[word, 2]
    stride, weights = len(scratch.keys) // KEY, scratch.small
    left, right = load(scratch.outputs, query + KEY), load(scratch.outputs, query + KEY + LANES)
    for k in range(KEY):
        left = left + load(scratch.keys, k * stride + row) * scratch.outputs[query + k]
        right = right + load(scratch.keys, k * stride + row + LANES) * scratch.outputs[query + k]
    left = left + _outside(load(_OFFSETS, 0), low - row, high - 1 - row)
    right = right + _outside(load(_OFFSETS, LANES), low - row, high - 1 - row)
    most = largest(maximum(left, right))
    left, right = _exp(left - most), _exp(right - most)
    share = 1 / total(left + right)
    store(weights, 0, left * share)
    store(weights, LANES, right * share)
    for k in range(0, STATE, 4 * LANES):
        first = second = third = fourth = splat(0)
        for other in range(low, high):
            weight, state = weights[np.uint64(other - row + MIDDLE)], other * STATE + k
            first = first + load(scratch.states, state) * weight
            second = second + load(scratch.states, state + LANES) * weight
            third = third + load(scratch.states, state + 2 * LANES) * weight
            fourth = fourth + load(scratch.states, state + 3 * LANES) * weight
        store_input(scratch.inputs, at + k, first)
        store_input(scratch.inputs, at + k + LANES, second)
        store_input(scratch.inputs, at + k + 2 * LANES, third)
        store_input(scratch.inputs, at + k + 3 * LANES, fourth)


@step
def _mix(network: Network, words: int, rows: int, scratch: Scratch) -> None:
    """Fill `scratch.hidden`."""
    # Keys lie on their side, after MIDDLE spare places, so that one load takes a number from each of sixteen tokens.
    stride, heads = len(scratch.keys) // KEY, len(network.queries.scales) // (KEY + WINDOW)
    for row in range(rows):
        for k in range(KEY):
            scratch.keys[np.uint64(k * stride + MIDDLE + row)] = scratch.states[np.uint64(row * STATE + k)]
    for word in range(words):
        _copy_inputs(scratch.states, scratch.windows[word, 0] * STATE, STATE, scratch.inputs, word * STATE)
    apply_layer(network.queries, scratch.inputs, words, LINEAR, scratch.outputs)
    for word in range(words):
        at = word * (1 + heads) * STATE
        _copy_inputs(scratch.states, scratch.windows[word, 0] * STATE, STATE, scratch.inputs, at)
        for head in range(heads):
            _attend(word, (word * heads + head) * (KEY + WINDOW), scratch, at + (1 + head) * STATE)
    apply_layer(network.mixing, scratch.inputs, words, RECTIFIED, scratch.hidden)


@step
def _decide(network: Network, tokens: Tokens, words: int, scratch: Scratch, logits: Array) -> None:
    _copy_inputs(scratch.hidden, 0, words * len(network.mixing.scales), scratch.inputs, 0)
    apply_layer(network.features, scratch.inputs, words, RECTIFIED, scratch.outputs)
    for word in range(words):
        row = np.int64(tokens.words[scratch.tokens[scratch.windows[word, 0]]])
        for k in range(0, OWN, LANES):
            features = load(scratch.outputs, word * OWN + k)
            own = load(network.words, row * (STATE + OWN) + STATE + k) * network.scales[row]
            store_input(scratch.inputs, 2 * word * OWN + k, features)
            store_input(scratch.inputs, (2 * word + 1) * OWN + k, features * own)
    apply_layer(network.verdicts, scratch.inputs, words, LINEAR, scratch.outputs)
    for word in range(words):
        logits[word, 0], logits[word, 1] = scratch.outputs[word * LANES], scratch.outputs[word * LANES + 1]


@step
def _offer(tags: Array, word: int, context: int, scratch: Scratch, offered: Array) -> int:
    """Write inputs for each token that may be the word's target, and its row to `offered`. Returns how many."""
    row, between, count = scratch.windows[word, 0], scratch.small, 0
    for direction in (-1, 1):
        for k in range(0, context, LANES):
            store(between, k, splat(0))
        other = row + min(direction, 0)
        while scratch.windows[word, 1] <= other < scratch.windows[word, 2]:
            if other == row or FIRST_TARGET_TAG <= tags[scratch.tokens[other]] <= LAST_TARGET_TAG:
                _copy_inputs(scratch.states, other * STATE, STATE, scratch.inputs, count * (STATE + context))
                _copy_inputs(between, 0, context, scratch.inputs, count * (STATE + context) + STATE)
                offered[count] = other
                count += 1
            for k in range(0, context if other != row else 0, LANES):
                store(between, k, load(between, k) + load(scratch.states, other * STATE + k) * BETWEEN_SCALE)
            other += direction
    return count


@step
def _ask(network: Network, named: Array, scratch: Scratch, sources: Array) -> None:
    """For the stretch's words that are `named`, fill their rows of `sources`, and a row each of `scratch.asks`."""
    hidden, height = len(network.mixing.scales), len(network.sources.scales)
    for at, word in enumerate(named):
        start = at * (STATE + hidden)
        _copy_inputs(scratch.states, scratch.windows[word, 0] * STATE, STATE, scratch.inputs, start)
        _copy_inputs(scratch.hidden, word * hidden, hidden, scratch.inputs, start + STATE)
    apply_layer(network.sources, scratch.inputs, len(named), LINEAR, scratch.outputs)
    apply_layer(network.asking, scratch.inputs, len(named), LINEAR, scratch.asks)
    for at, word in enumerate(named):
        for source in range(sources.shape[1]):
            sources[word, source] = scratch.outputs[at * height + source]


@step
def _target(network: Network, tags: Array, word: int, ask: int, scratch: Scratch, offered: Array) -> tuple[int, float]:
    """The likeliest target's token, and its chance."""
    row, inputs, outputs = scratch.windows[word, 0], scratch.inputs, scratch.outputs
    count = _offer(tags, word, len(network.convolutions[0].scales), scratch, offered)
    apply_layer(network.offering, inputs, count, LINEAR, outputs)
    for pair in range(count):
        for k in range(0, PAIR, LANES):
            place = load(network.places, (offered[pair] - row + MIDDLE) * PAIR + k)
            summed = load(outputs, pair * PAIR + k) + load(scratch.asks, ask * PAIR + k) + place
            store_input(inputs, pair * PAIR + k, maximum(summed, 0))
    apply_layer(network.pairing, inputs, count, RECTIFIED, outputs)
    _copy_inputs(outputs, 0, count * len(network.pairing.scales), inputs, 0)
    apply_layer(network.choosing, inputs, count, LINEAR, outputs)
    best = 0
    for pair in range(count):
        if outputs[pair * LANES] > outputs[best * LANES]:
            best = pair
    odds = 0.0
    for pair in range(count):
        odds += np.exp(outputs[pair * LANES] - outputs[best * LANES])
    return scratch.tokens[offered[best]], 1 / odds


@kernel
def judge_words(
    network: Network, tokens: Tokens, asked: Array, least: Array, scratch: Scratch, verdicts: Verdicts
) -> None:
    """asked: the tokens to judge, rising. least: float32 (words, 2); a word is named if a logit reaches that."""
    reach, first = MIDDLE + (1 << len(network.convolutions)) - 1, 0
    named, offered = np.zeros(_ROOM, np.int64), np.zeros(WINDOW, np.int64)
    while first < len(asked):
        words, rows = _next_stretch(tokens.sentences, asked, first, reach, scratch)
        _look_up(network, tokens, rows, scratch)
        for depth in range(len(network.convolutions)):
            _convolve(network.convolutions[depth], 1 << depth, tokens.sentences, rows, scratch)
        _mix(network, words, rows, scratch)
        _decide(network, tokens, words, scratch, verdicts.logits[first:])
        count = 0
        for at in range(first, first + words):
            named[count] = at - first
            count += verdicts.logits[at, 0] >= least[at, 0] or verdicts.logits[at, 1] >= least[at, 1]
        _ask(network, named[:count], scratch, verdicts.sources[first:])
        for ask, word in enumerate(named[: count if len(verdicts.targets) else 0]):
            target, certainty = _target(network, tokens.tags, word, ask, scratch, offered)
            verdicts.targets[first + word], verdicts.certainties[first + word] = target, certainty
        first += words
