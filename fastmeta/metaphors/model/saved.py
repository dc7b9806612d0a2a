"""A learned model, as it is saved and loaded. docs/formats.md describes the files."""

from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...data import FOLDER
from ...graph.matrices import share_of_rows, sigmoid, unit_rows
from ...kernels.relation_codes import AMOD, COP, IOBJ, NMOD, OBJ, RELATIONS, SUBJ
from ...support.errors import FastmetaError
from ...support.folders import FolderWriter, SavedFolder, pack_words, unpack_words
from ...support.outputs import StrPath

Array = NDArray[Any]
KIND, READY_MODEL = "metaphor model", FOLDER / "models" / "en"
SIMILARITY_STEP = 1 / 16


@dataclass
class Model:
    """Nouns go by falling frequency, and the first `graph_size` are in the graph.

    A feature is a relation and a predicate.
    The entries of `counts`, a features×nouns matrix, also have `topic_fit` (the cosine of the noun's and the
    predicate's topics) and `literal_fit` (of the noun and the feature's concrete nouns), in SIMILARITY_STEPs.
    """

    nouns: list[str]
    predicates: list[str]
    relations: Array
    counts: Any
    noun_totals: Array
    feature_totals: Array
    grammar: Array
    topics: Array
    topic_rows: Array
    concreteness: Array
    agency: Array
    personhood: Array
    classes: Array
    nearest_in_graph: Array
    owners: Array
    links: list[Any]
    language: str | None
    # Learning derives these from the rest.
    topic_fit: Array = field(default_factory=lambda: np.zeros(0))
    literal_fit: Array = field(default_factory=lambda: np.zeros(0))
    vividness: Array = field(default_factory=lambda: np.zeros(0))

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what it has cached, which depends on its use so far."""
        return Model, tuple(getattr(self, each.name) for each in fields(self))

    def save(self, folder: FolderWriter) -> None:
        arrays = {
            each.name: value for each in fields(self) if isinstance(value := getattr(self, each.name), np.ndarray)
        }
        for name in ("grammar", "topics"):
            folder.write_array(name, arrays.pop(name))
        folder.write_compressed("words", nouns=pack_words(self.nouns), predicates=pack_words(self.predicates), **arrays)
        folder.write_compressed("counts", **_packed(self.counts, np.int64))
        folder.write_compressed("links", **_packed(sparse.block_diag(self.links, "csr"), np.float16))
        folder.facts |= {"levels": [links.shape[1] for links in self.links], "language": self.language}

    @classmethod
    def load(cls, path: StrPath) -> "Model":
        folder = SavedFolder(path, KIND)
        saved: dict[str, Any] = folder.read_compressed("words")
        saved.pop("stand_ins", None)  # Version 0.1.0 saved these, but they held opposites.
        saved |= {name: unpack_words(saved[name]) for name in ("nouns", "predicates")}
        saved |= {name: folder.read_array(name) for name in ("grammar", "topics")}
        sizes = [saved["owners"].shape[1], *folder.facts["levels"]]
        joined = _unpacked(folder.read_compressed("links"), sum(sizes[1:]))
        rows, columns = np.cumsum([0, *sizes]), np.cumsum([0, *sizes[1:]])
        links = [joined[rows[at] : rows[at + 1], columns[at] : columns[at + 1]] for at in range(len(sizes) - 1)]
        counts = _unpacked(folder.read_compressed("counts"), len(saved["nouns"]))
        return cls(**saved, counts=counts, links=links, language=folder.facts["language"])

    @property
    def graph_size(self) -> int:
        return self.owners.shape[1]

    @property
    def has_topics(self) -> bool:
        return self.topics.shape[1] > 0

    @cached_property
    def noun_index(self) -> dict[str, int]:
        return {noun: at for at, noun in enumerate(self.nouns)}

    @cached_property
    def feature_index(self) -> dict[tuple[int, str], int]:
        return {key: at for at, key in enumerate(zip(self.relations.tolist(), self.predicates, strict=True))}

    def feature_name(self, feature: int) -> str:
        return f"{self.predicates[feature]} ({RELATIONS[self.relations[feature]]})"

    def base_forms(self, word: str) -> list[str]:
        """The word folded, and then its dictionary lemma."""
        from ...corpus.folding import fold_word
        from ...corpus.lemmas import lemmatize

        folded = " ".join(fold_word(word).split())
        return [folded, *(lemmatize([folded], self.language) if self.language else [])]

    def find_noun(self, word: str) -> int:
        """The noun's index, or -1."""
        if word in self.noun_index:
            return self.noun_index[word]
        return next((self.noun_index[form] for form in self.base_forms(word) if form in self.noun_index), -1)

    def find_feature(self, relation: int, predicate: str) -> int:
        """The feature, else the same word in its nearest relation (a participle as its verb), else -1."""
        if (relation, predicate) in self.feature_index:
            return self.feature_index[relation, predicate]
        forms = self.base_forms(predicate)
        keys = [(relation, form) for form in forms]
        if relation in (NMOD, COP):
            heads = self.base_forms(forms[0].partition(" ")[0])
            keys += [key for head in heads for key in ((COP, head), (NMOD, f"{head} of"))]
        else:
            verbs = (SUBJ, OBJ) if relation == AMOD and predicate.endswith("ing") else (OBJ, SUBJ, IOBJ)
            keys += [(each, form) for form in forms for each in verbs]
        return next((self.feature_index[key] for key in keys if key in self.feature_index), -1)

    def misspelled(self, word: str, likeness: float = 0.9) -> str | None:
        """The noun that an unknown word is much like, if any is."""
        return (
            None
            if self.find_noun(word) >= 0
            else next(iter(get_close_matches(word.lower(), self.nouns, 1, likeness)), None)
        )

    def require_noun(self, word: str) -> int:
        if (noun := self.find_noun(word)) < 0:
            hint = f"; did you mean {close!r}?" if (close := self.misspelled(word, 0.8)) else ""
            raise FastmetaError(f"the model does not know the noun {word!r}{hint}")
        return noun

    def clusters(self, level: int) -> Array:
        """Each noun's cluster at a level, counted from 1. A noun outside the graph takes its nearest neighbour's."""
        return self.owners[min(level, len(self.owners)) - 1][self.nearest_in_graph]

    def level_with(self, nouns_a_cluster: float) -> int:
        """The level whose clusters are nearest to this size. A larger graph takes more levels to get there."""
        sizes = np.array([self.graph_size / len(np.unique(owners)) for owners in self.owners])
        return 1 + int(np.abs(np.log(sizes / nouns_a_cluster)).argmin())

    @cached_property
    def grammar_vectors(self) -> Array:
        return unit_rows(self.grammar.astype(np.float32))

    @cached_property
    def topic_vectors(self) -> Array:
        """The nouns' come first, and the last row is zero."""
        return unit_rows(self.topics.astype(np.float32))

    @cached_property
    def vectors(self) -> Array:
        return unit_rows(np.hstack([self.grammar_vectors, self.topic_vectors[: len(self.nouns)]]))

    @cached_property
    def entry_features(self) -> Array:
        return np.repeat(np.arange(len(self.predicates), dtype=np.int32), np.diff(self.counts.indptr))

    def with_values(self, values: Array) -> Any:
        """A matrix with the entries of `counts`."""
        return sparse.csr_array(
            (values.astype(np.float32, copy=False), self.counts.indices, self.counts.indptr), self.counts.shape
        )

    @cached_property
    def pmi(self) -> Array:
        return positive_pmi(self.counts, self.feature_totals, self.noun_totals)

    @cached_property
    def association(self) -> Array:
        return self.pmi * np.log1p(self.counts.data)

    @cached_property
    def typical_nouns(self) -> Any:
        return self.with_values(self.pmi * np.sqrt(self.counts.data) + 1e-6)

    @cached_property
    def physicality(self) -> Array:
        return sigmoid(3 * self.concreteness)

    @cached_property
    def words(self) -> Array:
        """For each feature, a number that the relations of one verb share."""
        kinds = np.maximum(self.relations, IOBJ).tolist()
        numbers: dict[tuple[str, int], int] = {}
        return np.array([numbers.setdefault(key, len(numbers)) for key in zip(self.predicates, kinds, strict=True)])

    def mean_of_typical_nouns(self, values: Array) -> Array:
        """For each feature, over all the relations of its word."""
        totals, weights = (
            np.bincount(self.words, self.typical_nouns @ each) for each in (values, np.ones_like(values))
        )
        return (totals / (weights + 1e-9))[self.words].astype(np.float32)

    @cached_property
    def physical_share(self) -> Array:
        return self.mean_of_typical_nouns(self.physicality)

    @cached_property
    def literal_nouns(self) -> Any:
        """Each feature's typical nouns, in its most concrete use."""
        return self.with_values(self.typical_nouns.data * (self.physicality**2)[self.counts.indices])

    @cached_property
    def source_shares(self) -> Any:
        """How far each noun stands for a feature's literal use: typical of it, concrete, and of its topic."""
        fits = sigmoid((self.topic_fit * np.float32(SIMILARITY_STEP) - 0.2) * 10)
        return share_of_rows(
            self.with_values(self.association * fits * sigmoid(1.5 * self.concreteness)[self.counts.indices])
        )


def positive_pmi(counts: Any, feature_totals: Array, noun_totals: Array) -> Array:
    """For each entry of a features×nouns matrix. The power damps PMI's liking for rare features."""
    rates = (feature_totals**0.75 / np.sum(feature_totals**0.75)).astype(np.float32)
    expected = np.repeat(rates, np.diff(counts.indptr)) * noun_totals.astype(np.float32)[counts.indices]
    return np.log(np.maximum(counts.data / expected, 1))


def _packed(matrix: Any, dtype: Any) -> dict[str, Array]:
    """Small gaps and byte planes compress far better than whole numbers."""
    matrix.sort_indices()
    gaps = np.diff(matrix.indices, prepend=0)
    firsts = matrix.indptr[:-1][np.diff(matrix.indptr) > 0]
    gaps[firsts] = matrix.indices[firsts]
    values = matrix.data.astype(dtype)
    values = values.astype(np.min_scalar_type(values.max())) if values.dtype.kind == "i" else values
    planes = gaps.astype("<u4").view(np.uint8).reshape(-1, 4).T.copy()
    return {"sizes": np.diff(matrix.indptr).astype(np.int32), "gaps": planes, "values": values}


def _unpacked(saved: dict[str, Array], width: int) -> Any:
    indptr = np.append(0, saved["sizes"].cumsum()).astype(np.int32)
    running = np.append(np.uint32(0), saved["gaps"].T.copy().view("<u4").ravel()).cumsum(dtype=np.uint32)
    indices = (running[1:] - np.repeat(running[indptr[:-1]], saved["sizes"])).view(np.int32)
    return sparse.csr_array((saved["values"].astype(np.float32), indices, indptr), (len(saved["sizes"]), width))


@cache
def _ready_model() -> Model:
    return Model.load(READY_MODEL)


def load_model(model: Model | StrPath | None = None) -> Model:
    """A saved model; by default the ready English one. Functions take the result in place of a path."""
    return _ready_model() if model is None else model if isinstance(model, Model) else Model.load(model)
