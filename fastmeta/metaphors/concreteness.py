"""How concrete each noun is, and how much an actor, learned from a few seed words."""

import tomllib
from dataclasses import dataclass

import numpy as np

from ..corpus.folding import fold_word
from ..kernels.jit import Array
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.text_files import language_file, read_lines

_LEAST_SEEDS = 3
_RELIABLE_NOUNS = 8000


@dataclass
class Seeds:
    concrete: str
    abstract: str
    actors: str
    lemmas: str | None = None

    @classmethod
    def load(cls, lang: StrPath) -> "Seeds":
        path = language_file(lang, "seeds")
        try:
            return cls(**tomllib.loads("".join(read_lines(path))))
        except (tomllib.TOMLDecodeError, TypeError) as error:
            raise FastmetaError(f"{path}: not a valid seed file: {error}") from None

    def among(self, nouns: list[str]) -> list[list[int]]:
        """The indices of the concrete, abstract and actor seeds."""
        index = {noun: at for at, noun in enumerate(nouns)}
        groups = (fold_word(str(words)).split() for words in (self.concrete, self.abstract, self.actors))
        return [[index[word] for word in words if word in index] for words in groups]


def ridge(inputs: Array, targets: Array, penalty: float) -> Array:
    return np.linalg.solve(inputs.T @ inputs + penalty * np.eye(inputs.shape[1]), inputs.T @ targets).astype(np.float32)


def _standard(values: Array) -> Array:
    return (values - np.median(values[: _RELIABLE_NOUNS * 3 // 4])) / (values.std() + 1e-9)


def learn_axes(grammar: Array, topics: Array, seeds: list[list[int]]) -> tuple[Array, Array] | None:
    """Concreteness in standard deviations, and agency from about −1 to 1. None if too few seeds occur."""
    concrete, abstract, actors = seeds
    if min(len(concrete), len(abstract)) < _LEAST_SEEDS:
        return None
    first = sum(weight * _standard(v @ (v[concrete].mean(0) - v[abstract].mean(0))) for v, weight in ((grammar, 1), (topics, 0.5)))
    # The seeds' verdict on the frequent nouns then teaches a better boundary.
    both = np.hstack([grammar, topics, np.ones((len(grammar), 1), np.float32)])
    concreteness = _standard(both @ ridge(both[:_RELIABLE_NOUNS], np.tanh(2 * _standard(first))[:_RELIABLE_NOUNS], 3))
    agency = grammar @ ridge(grammar[actors + abstract], np.repeat([1.0, -1.0], [len(actors), len(abstract)]), 0.5)
    return concreteness.astype(np.float32), agency
