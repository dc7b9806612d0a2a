import numpy as np
import oracles
import pytest
from numba import njit

from fastmeta.kernels import chooser


@njit
def decide(network, choice, lesson, candidates, answer, label):
    best = chooser.choose_best(network, choice, candidates)
    if answer >= 0:
        chooser.learn(network, choice, lesson, candidates, answer, label)
    return best


def random_case(seed):
    random = np.random.default_rng(seed)
    network, squares = chooser.new_network(50, 20, random)
    network.table[:] *= 20
    choice, rows = chooser.new_choice(network), random.integers(50, size=(5, 4))
    choice.features[:20], choice.edges[:5] = rows.ravel() * chooser.HIDDEN, range(4, 24, 4)
    return network, choice, chooser.Lesson(np.zeros(0), squares, 0.2), rows


@pytest.mark.parametrize("seed", range(5))
def test_scores_match_the_oracle_before_and_after_quantising(seed):
    network, choice, lesson, rows = random_case(seed)
    expected = np.array([oracles.label_scores(*network, rows[0], own) for own in rows[1:]])
    assert decide(network, choice, lesson, 4, -1, 0) == divmod(expected.argmax(), expected.shape[1])
    np.testing.assert_allclose(choice.scores[:4], expected, atol=1e-3)
    decide(chooser.quantized(network), choice, lesson, 4, -1, 0)
    np.testing.assert_allclose(choice.scores[:4], expected, atol=0.1)


def test_learning_makes_the_answer_win():
    network, choice, lesson, _ = random_case(0)
    choices = [decide(network, choice, lesson, 4, 2, 7) for _ in range(100)]
    assert choices[0] != (2, 7) == choices[-1]
