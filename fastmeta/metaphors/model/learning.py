"""From text, CoNLL-U or relation tables to a saved model."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ...corpus.blocks import Block
from ...corpus.reader import Corpus, CorpusLike, as_corpus
from ...corpus.running import resumable, run_job
from ...corpus.shards import Part
from ...corpus.vocabulary import Vocabulary
from ...graph.hierarchy import build_hierarchy, neighbor_graph
from ...graph.matrices import unit_rows
from ...kernels.cooccurrence import row_products
from ...kernels.jit import Array
from ...kernels.relation_codes import AMOD, IOBJ, NMOD
from ...relations.parsers import Parser
from ...relations.table import COLUMNS as TABLE_COLUMNS
from ...relations.table import RelationCounts, RelationTable
from ...support.errors import FastmetaError, require_at_least
from ...support.folders import new_folder
from ...support.outputs import StrPath, protect_inputs
from ...support.stages import stage
from ...support.tables import has_header
from ...support.threads import map_slices, single_threaded_blas
from .concreteness import Seeds, learn_axes, learn_vividness
from .saved import KIND, SIMILARITY_STEP, Model, positive_pmi
from .vectors import TopicSample, as_bytes, nearest_rows, reduce_rows, spectral_classes

_KNOWN_NOUNS = 16_000
_LEAST_NOUNS, _USEFUL_RELATIONS = 20, 300_000
# Above this many entries, those seen once are dropped.
_SMALL_TABLE = 700_000


class _CountsAndLemmas(RelationCounts):
    def __call__(self, block: Block) -> Part:
        found = self.parse(block)
        single = found.relations != NMOD
        places = np.concatenate([found.noun_spans[:, 0], found.predicate_spans[single, 0]])
        lemmas = np.concatenate([found.nouns, found.predicates[single]])
        return self.count(found) | {"lemmas": lemmas[np.unique(places, return_index=True)[1]]}


def _read(corpus: Corpus, parser: StrPath, threads: int | None) -> tuple[RelationTable, TopicSample]:
    job, sample, texts = _CountsAndLemmas(Parser(parser)), TopicSample(), []
    table = RelationTable(job.parse.lemmas)
    for file in corpus.inputs:
        if has_header(file.path, TABLE_COLUMNS):
            with stage("Reading relations"):
                table.add_file(file.path)
        else:
            texts.append(file)
    for part in run_job(job, corpus.replace(inputs=texts), threads) if texts or not corpus.inputs else ():
        if "lemmas" in part:
            sample.add(part["lemmas"])
        else:
            table.add(**part)
    return table, sample


def _select(table: RelationTable, wanted: int) -> tuple[list[str], list[str], Array, Any]:
    """The frequent nouns and features: their names, the features' relations, and the features×nouns counts."""
    words, nouns, relations, predicates, counts = table.alphabetical()
    is_word = np.array([len(word) > 1 and word.replace("-", "").replace(" ", "").isalpha() for word in words])
    counts = counts * (is_word[nouns] & is_word[predicates])
    least = int(np.clip(counts.sum() / 1e6, 2, 8))
    keys, features = np.unique(predicates * 8 + relations, return_inverse=True)
    common = (np.bincount(features, counts) >= least) & (np.bincount(features) >= max(2, least // 2))
    counts *= common[features]
    totals = np.bincount(nouns, counts, len(words))
    has_verbs = np.bincount(nouns, counts * (relations <= IOBJ), len(words)) > 0
    chosen = np.argsort(-totals * has_verbs, kind="stable")[: min(wanted, np.count_nonzero(totals * has_verbs >= 3))]
    matrix = sparse.csr_array((counts.astype(np.float32), (features, nouns)), (len(keys), len(words)))[:, chosen]
    matrix.eliminate_zeros()
    kept = np.flatnonzero(np.diff(matrix.indptr))
    return (
        [words[at] for at in chosen],
        [words[at] for at in keys[kept] // 8],
        (keys[kept] % 8).astype(np.uint8),
        matrix[kept].sorted_indices(),
    )


def _weighted(counts: Any, power: float) -> Any:
    """Nouns×features, weighed by PMI, which gives cleaner clusters than the counts do."""
    weighted = counts.copy()
    weighted.data = positive_pmi(counts, counts.sum(1), counts.sum(0)) * np.log1p(counts.data) ** power + np.float32(
        1e-6
    )
    return weighted.T.tocsr()


def _topics(
    sample: TopicSample,
    lemmas: Vocabulary,
    nouns: list[str],
    predicates: list[str],
    relations: Array,
    threads: int | None,
) -> tuple[Array, Array]:
    """Vectors for the nouns and then the verbs and adjectives, and each feature's row among them."""
    words = dict.fromkeys(
        nouns + [word for word, relation in zip(predicates, relations, strict=True) if relation <= AMOD]
    )
    rows = {word: at for at, word in enumerate(words)}
    vectors = sample.vectors(lemmas.ids(list(words)), threads)
    heads = [rows.get(predicate.partition(" ")[0], len(rows)) for predicate in predicates]
    return as_bytes(np.pad(vectors, ((0, 1), (0, 0)))), np.array(heads, np.int32)


def _fit_entries(model: Model, threads: int | None) -> None:
    vectors, topics, counts, literal = model.vectors, model.topic_vectors, model.counts, model.literal_nouns

    def fit(features: slice) -> Array:
        entries = slice(counts.indptr[features.start], counts.indptr[features.stop])
        rows, nouns = model.entry_features[entries], counts.indices[entries]
        centres = unit_rows(literal[features] @ vectors)
        pairs = (topics, model.topic_rows[rows], topics), (centres, rows - features.start, vectors)
        return np.stack([row_products(left, lefts, right, nouns) for left, lefts, right in pairs])

    fits = np.hstack(map_slices(fit, counts.shape[0], 2000, threads))
    if not model.has_topics:
        fits[0] = fits[1] / 2
    model.topic_fit, model.literal_fit = np.rint(fits.clip(0, 0.9) / SIMILARITY_STEP).astype(np.uint8)


def learn_metaphors(
    inputs: CorpusLike,
    output: StrPath,
    *,
    nouns: int = 2000,
    clusters: int = 800,
    parser: StrPath = "fast",
    lang: StrPath = "en",
    seed: int = 0,
    threads: int | None = None,
) -> Model:
    """Learn a model from text, CoNLL-U or relation tables, and save it in the folder `output`.

    nouns, clusters: the size of the graph's first two layers. lang: a code or a file, for the seed words.
    """
    corpus, seeds = as_corpus(inputs, lang if Path(lang).suffix else None), Seeds.load(lang)
    require_at_least("nouns", nouns, _LEAST_NOUNS)
    require_at_least("clusters", clusters, 2)
    protect_inputs(output, corpus.files)
    with resumable(corpus, "", output=output) as corpus, new_folder(output, KIND) as folder, single_threaded_blas():
        table, sample = _read(corpus, parser, threads)
        names, predicates, relations, counts = _select(table, max(nouns, _KNOWN_NOUNS))
        total, size = int(counts.sum(dtype=np.float64)), min(nouns, len(names))
        problem = f"{corpus.name}: too little text for a useful graph ({total:,} relations of {len(names):,} nouns, "
        problem += f"where about {_USEFUL_RELATIONS:,} are needed); the ready model needs no learning"
        if size < _LEAST_NOUNS:
            raise FastmetaError(problem)
        if total < _USEFUL_RELATIONS:
            warnings.warn(problem, stacklevel=2)
        with stage("Learning vectors"):
            weighted = _weighted(counts, 0.5)
            grammar = reduce_rows(sparse.diags_array(1 / np.sqrt((weighted * weighted).sum(1))) @ weighted, threads)
            topics, topic_rows = _topics(sample, table.lemmas, names, predicates, relations, threads)
            del weighted, table, sample
            axes = learn_axes(grammar, unit_rows(topics[: len(names)].astype(np.float32)), seeds.among(names))
        if axes is None:
            warnings.warn(
                f"{corpus.name}: too few seed words to learn concreteness, so only --method paper works; see --lang",
                stacklevel=2,
            )
        graph = neighbor_graph(_weighted(counts[relations <= IOBJ][:, :size], 1), threads=threads)
        levels = build_hierarchy(graph, clusters if clusters < size else size * 2 // 5, seed, threads)
        with stage("Describing predicates"):
            totals = counts.sum(0, np.float64), counts.sum(1, np.float64)
            if counts.nnz > _SMALL_TABLE:
                counts.data[counts.data < 2] = 0
                counts.eliminate_zeros()
            nearest = np.append(np.arange(size), nearest_rows(grammar, grammar[:size], threads)[size:]).astype(np.int32)
            concreteness, agency, personhood = axes or np.zeros((3, len(names)), np.float32)
            model = Model(
                nouns=names,
                predicates=predicates,
                relations=relations,
                counts=counts,
                noun_totals=totals[0],
                feature_totals=totals[1],
                grammar=as_bytes(grammar),
                topics=topics,
                topic_rows=topic_rows,
                concreteness=concreteness,
                agency=agency,
                personhood=personhood,
                classes=spectral_classes(graph, size // 10, seed, threads),
                nearest_in_graph=nearest,
                owners=np.array([level.owners for level in levels]),
                links=[level.links for level in levels],
                language=seeds.lemmas,
            )
            _fit_entries(model, threads)
            model.vividness = learn_vividness(model, seeds)
        model.save(folder)
        options = {"nouns": size, "clusters": levels[0].links.shape[1], "parser": Path(parser).name, "seed": seed}
        folder.facts |= {"options": options, "relations": total, **corpus.provenance()}
    return Model.load(output)
