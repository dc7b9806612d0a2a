import numpy as np
import pytest
from oracles import judge_word

from fastmeta.kernels import dense, detector, tagger
from fastmeta.kernels.detector import KEY, OWN, PAIR, STATE, WINDOW

SOURCES = 7


@pytest.mark.parametrize("seed", range(8))
def test_a_layer_is_a_matrix_product(seed):
    random = np.random.default_rng(seed)
    rows, width, height = random.integers(1, 12), 2 * random.integers(1, 300), random.integers(1, 70)
    weights, biases = random.normal(size=(height, width)), random.normal(size=height)
    inputs = random.integers(-dense.LARGEST_INPUT, dense.LARGEST_INPUT, (rows + dense.TILE, width)).astype(np.int16)
    # The largest sum that there can be must not overflow.
    inputs[0] = np.sign(weights[0]) * dense.LARGEST_INPUT
    layer, floor = dense.new_layer(weights, biases), (dense.LINEAR, dense.RECTIFIED)[seed % 2]
    outputs = np.zeros((len(inputs), len(layer.scales)), np.float32)
    dense.apply_layer(layer, inputs.ravel(), rows, floor, outputs.ravel())
    expected = np.maximum(inputs[:rows] / dense.INPUT_SCALE @ weights.T + biases, floor)
    assert np.abs(outputs[:rows, :height] - expected).max() < 1e-3 * 64 * width**0.5 * 2


def random_network(random, context, heads, hidden):
    sizes = {f"convolution{at}": (context, 3 * context) for at in range(3)} | {
        "queries": (heads * (KEY + WINDOW), STATE),
        "mixing": (hidden, (1 + heads) * STATE),
        "features": (OWN, hidden),
        "verdicts": (2, 2 * OWN),
        "sources": (SOURCES, STATE + hidden),
        "asking": (PAIR, STATE + hidden),
        "offering": (PAIR, STATE + context),
        "pairing": (32, PAIR),
        "choosing": (1, 32),
    }
    plain = {
        name: (
            random.normal(0, (0.4 if name == "queries" else 1) / size[1] ** 0.5, size),
            random.normal(0, 0.1, size[0]),
        )
        for name, size in sizes.items()
    }
    layers = {name: dense.new_layer(*each) for name, each in plain.items()}
    network = detector.Network(
        random.integers(-127, 128, (50, STATE + OWN)).astype(np.int8),
        random.uniform(0.005, 0.015, 50).astype(np.float32),
        *(random.normal(0, 0.3, size).astype(np.float32) for size in ((32, STATE), (8, STATE), (WINDOW, PAIR))),
        tuple(layers.pop(f"convolution{at}") for at in range(3)),
        **layers,
    )
    return network, plain


def random_tokens(random):
    """With one sentence that is longer than the kernel's room."""
    lengths = random.permutation([1, 2, 700, *random.integers(1, 40, 12)])
    size = lengths.sum()
    tags, shapes = (random.integers(top, size=size).astype(np.uint8) for top in (tagger.PUNCT, 8))
    sentences = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
    return detector.Tokens(random.integers(50, size=size).astype(np.int32), tags, shapes, sentences)


def judged(network, tokens, asked, least=-np.inf):
    size = len(asked)
    floats = (np.zeros(shape, np.float32) for shape in ((size, 2), (size, SOURCES), size))
    verdicts = detector.Verdicts(next(floats), next(floats), np.full(size, -1), next(floats))
    least = np.full((size, 2), least, np.float32)
    detector.judge_words(network, tokens, asked, least, detector.new_scratch(network), verdicts)
    return verdicts


@pytest.mark.parametrize("shape", [(64, 3, 128), (48, 2, 96), (32, 1, 256)])
def test_the_network_agrees_with_its_plain_form(shape):
    random = np.random.default_rng(shape)
    (network, plain), tokens = random_network(random, *shape), random_tokens(random)
    verdicts = judged(network, tokens, np.arange(len(tokens.words)))
    for token in [0, len(tokens.words) - 1, *random.integers(len(tokens.words), size=40)]:
        logits, sources, chances = judge_word(network, plain, tokens, token)
        assert np.allclose(verdicts.logits[token], logits, atol=0.03)
        assert np.allclose(verdicts.sources[token], sources, atol=0.03)
        assert chances[verdicts.targets[token]] > 0.97 * max(chances.values())
        assert verdicts.certainties[token] == pytest.approx(max(chances.values()), rel=0.05)


@pytest.mark.parametrize("share", [0, 0.01, 0.15, 0.7])
def test_a_word_s_results_do_not_depend_on_what_else_is_asked(share):
    random = np.random.default_rng(1)
    network, tokens = random_network(random, 48, 2, 128)[0], random_tokens(random)
    asked = np.flatnonzero(random.random(len(tokens.words)) < share)
    for some, every in zip(
        judged(network, tokens, asked), judged(network, tokens, np.arange(len(tokens.words))), strict=True
    ):
        assert np.array_equal(some, every[asked])


def test_only_words_that_reach_a_logit_are_named():
    random = np.random.default_rng(2)
    network, tokens = random_network(random, 48, 2, 128)[0], random_tokens(random)
    asked = np.arange(200)
    least = np.median(judged(network, tokens, asked).logits.max(1))
    verdicts = judged(network, tokens, asked, least)
    assert np.array_equal(verdicts.targets >= 0, verdicts.logits.max(1) >= least)
