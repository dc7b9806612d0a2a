"""How concrete each noun is and how vivid each predicate, learned from a few seed words."""

import tomllib
from dataclasses import dataclass

import numpy as np

from ...corpus.folding import fold_word
from ...graph.matrices import members_of, share_of_rows, unit_rows
from ...kernels.jit import Array
from ...kernels.relation_codes import AMOD, IOBJ, NMOD
from ...support.errors import FastmetaError
from ...support.outputs import StrPath
from ...support.text_files import language_file, read_lines
from .saved import Model

_LEAST_SEEDS = 3
_RELIABLE_NOUNS = 8000


@dataclass
class Seeds:
    concrete: str
    abstract: str
    actors: str
    people: str
    vivid: dict[str, str]
    plain: dict[str, str]
    lemmas: str | None = None

    @classmethod
    def load(cls, lang: StrPath) -> "Seeds":
        path = language_file(lang, "seeds")
        try:
            return cls(**tomllib.loads("".join(read_lines(path))))
        except (tomllib.TOMLDecodeError, TypeError) as error:
            raise FastmetaError(f"{path}: not a valid seed file: {error}") from None

    def among(self, nouns: list[str]) -> list[list[int]]:
        """The indices of the concrete, abstract, actor and people seeds."""
        index = {noun: at for at, noun in enumerate(nouns)}
        groups = (fold_word(str(words)).split() for words in (self.concrete, self.abstract, self.actors, self.people))
        return [[index[word] for word in words if word in index] for words in groups]


def ridge(inputs: Array, targets: Array, penalty: float) -> Array:
    return np.linalg.solve(inputs.T @ inputs + penalty * np.eye(inputs.shape[1]), inputs.T @ targets).astype(np.float32)


def _standard(values: Array) -> Array:
    return (values - np.median(values[: _RELIABLE_NOUNS * 3 // 4])) / (values.std() + 1e-9)


def learn_axes(grammar: Array, topics: Array, seeds: list[list[int]]) -> tuple[Array, Array, Array] | None:
    """Concreteness in standard deviations; agency and personhood from about −1 to 1. None if too few seeds occur."""
    concrete, abstract, actors, people = seeds
    if min(len(concrete), len(abstract)) < _LEAST_SEEDS:
        return None
    first = np.sum(
        [
            weight * _standard(v @ (v[concrete].mean(0) - v[abstract].mean(0)))
            for v, weight in ((grammar, 1), (topics, 0.5))
        ],
        0,
    )
    # The seeds' verdict on the frequent nouns then teaches a better boundary.
    both = np.hstack([grammar, topics, np.ones((len(grammar), 1), np.float32)])
    concreteness = _standard(both @ ridge(both[:_RELIABLE_NOUNS], np.tanh(2 * _standard(first))[:_RELIABLE_NOUNS], 3))

    def contrast(these: list[int], those: list[int]) -> Array:
        return grammar @ ridge(grammar[these + those], np.repeat([1.0, -1.0], [len(these), len(those)]), 0.5)

    things = [noun for noun in concrete + abstract if noun not in people]
    return concreteness.astype(np.float32), contrast(actors, abstract), contrast(people, things)


def learn_vividness(model: Model, seeds: Seeds) -> Array:
    """For each feature, from about −1 to 1, how far its word is like the vivid seeds rather than the plain ones."""
    members, firsts = members_of(model.words), np.unique(model.words, return_index=True)[1]
    heads = np.array([model.predicates[first].partition(" ")[0] for first in firsts])
    relations = model.relations[firsts]
    typical, literal = (share_of_rows(members @ weights) for weights in (model.typical_nouns, model.literal_nouns))
    counts, rates = model.counts, model.noun_totals / model.noun_totals.sum()
    surprise = model.with_values(
        counts.data * np.log(counts.data / model.feature_totals[model.entry_features] / rates[counts.indices])
    )
    choosiness = np.minimum(members @ surprise.sum(1) / (members @ counts.sum(1) + 1e-9), 3)
    by_use = np.column_stack(
        [
            model.topic_vectors[model.topic_rows[firsts]],
            *(unit_rows(weights @ model.grammar_vectors) for weights in (typical, literal)),
            literal @ model.concreteness,
            choosiness / 2,
        ]
    ).astype(np.float32)
    nouns = np.array([model.noun_index.get(head, -1) for head in heads.tolist()])
    as_noun = np.column_stack([model.vectors[nouns], model.concreteness[nouns] / 3])
    vividness = np.full(len(firsts), -1, np.float32)
    kinds = (
        ("verbs", relations <= IOBJ, by_use),
        ("adjectives", relations == AMOD, by_use),
        ("nouns", (relations >= NMOD) & (nouns >= 0), as_noun),
    )
    for kind, rows, inputs in kinds:
        vivid, plain = (
            np.isin(heads, fold_word(str(lists.get(kind, ""))).split()) & rows for lists in (seeds.vivid, seeds.plain)
        )
        taught = np.flatnonzero(vivid | plain)
        taught = taught[np.unique(heads[taught], return_index=True)[1]]
        if vivid.any() and plain.any():
            centred = np.pad(inputs - inputs[taught].mean(0), ((0, 0), (0, 1)), constant_values=1)
            vividness[rows] = centred[rows] @ ridge(centred[taught], np.where(vivid[taught], 1.0, -1.0), 0.4)
    return vividness[model.words].round(2)
