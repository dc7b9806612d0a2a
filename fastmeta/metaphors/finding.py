"""Metaphorical expressions in a corpus, one by one or summed by mapping."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..corpus.blocks import Block
from ..corpus.folding import fold_word
from ..corpus.groups import words_by_group
from ..corpus.places import located_rows, with_places
from ..corpus.reader import Corpus, CorpusLike, as_corpus
from ..kernels.jit import Array
from ..kernels.relation_codes import RELATIONS
from ..kernels.text_places import character_counts
from ..relations.instances import Instances
from ..relations.parsers import Parser
from ..support.errors import FastmetaError, require_choice
from ..support.outputs import StrPath
from ..support.results import Row
from .associations import METHODS, mapping_name
from .domains import Domain, Domains, chosen_domains, read_domains
from .judging import Judge, PaperJudge
from .model import Model, load_model
from .scoring import NAMED_TARGET
from .summary import Summary

COLUMNS = (
    "id",
    "reject",
    "mapping",
    "source",
    "target",
    "expression",
    "score",
    "sentence",
    "noun",
    "relation",
    "predicate",
    "evidence",
    "literal",
    "noun_start",
    "noun_end",
    "predicate_start",
    "predicate_end",
    "document",
)
MIN_SCORE = 0.8
# Where the user has named a source or a target, fewer pairs are literal to begin with.
FOCUSED_MIN_SCORE = 0.6
_SAME_DOMAIN = 0.65


class _Found(NamedTuple):
    instances: Instances
    nouns: Array
    features: Array
    scores: Array
    sources: list[str]
    targets: list[str]


def _target_names(model: Model) -> list[str]:
    """Each noun's domain is named by the most frequent noun of its cluster, if the two are much alike."""
    clusters = model.clusters(2)
    leaders = np.zeros(clusters.max() + 1, np.int64)
    leaders[clusters[::-1]] = np.arange(len(clusters))[::-1]
    alike = np.einsum("ij,ij->i", model.vectors, model.vectors[leaders[clusters]]) > _SAME_DOMAIN
    return [model.nouns[noun].upper() for noun in np.where(alike, leaders[clusters], np.arange(len(clusters))).tolist()]


class _Lemmas:
    """What the model and the user's targets make of each of the parser's lemmas."""

    def __init__(self, parse: Parser, model: Model, targets: list[Domain]) -> None:
        self.phrases = {
            form: domain.name
            for domain in reversed(targets)
            for word in domain.words
            for form in (word, *model.base_forms(word))
        }
        heads = {phrase.replace("-", " ").rpartition(" ")[2] for phrase in self.phrases} | set(self.phrases)
        nouns, predicates, wanted = (
            parse.lemmas.ids(words) for words in (model.nouns, model.predicates, sorted(heads))
        )
        table = np.full((len(parse.lemmas) + 1, len(RELATIONS) + 2), -1, np.int32)
        table[predicates, model.relations] = np.arange(len(predicates))
        table[nouns, -2], table[wanted, -1] = np.arange(len(nouns)), 1
        self._table = table

    def look_up(self, found: Instances) -> tuple[Array, Array, Array]:
        """Each instance's noun and feature, or -1, and whether the noun may be one of the targets."""
        last = len(self._table) - 1
        nouns, is_wanted = self._table[np.minimum(found.nouns, last), -2:].T
        nouns = np.where(found.is_name, -1, nouns)
        nouns[(nouns < 0) & (is_wanted > 0)] = NAMED_TARGET
        return nouns, self._table[np.minimum(found.predicates, last), found.relations], is_wanted > 0

    def target_of(self, lemma: str, before: str) -> str | None:
        """The target that a noun names, alone or with the words before it."""
        text = " ".join(f" {fold_word(before[-80:])}{lemma}".split())
        return self.phrases.get(lemma) or next(
            (name for phrase, name in self.phrases.items() if f" {text}".endswith(f" {phrase}")), None
        )


@dataclass
class Findings:
    """Iterate for one row for each expression, or ask for a `summary`. Each reads the corpus."""

    corpus: Corpus
    model: Model
    judge: Judge | PaperJudge
    parse: Parser
    targets: list[Domain]
    domains: list[Domain]
    needs_a_domain: bool
    threads: int | None

    def __post_init__(self) -> None:
        self._lemmas = _Lemmas(self.parse, self.model, self.targets or self.domains)
        self._target_names = np.array([*_target_names(self.model), "", ""], object)
        self._evidence: dict[int, list[str]] = {}

    @property
    def columns(self) -> list[str]:
        return with_places(COLUMNS, self.corpus.fields)

    @cached_property
    def _root_length(self) -> int:
        """Ids leave out the folder that all files share, so that they survive a move."""
        return len(
            os.path.commonprefix([os.path.join(os.path.dirname(file), "") for file in self.corpus.files]).rpartition(
                os.sep
            )[0]
        )

    def _find(self, block: Block) -> _Found:
        instances = self.parse(block)
        nouns, features, is_wanted = self._lemmas.look_up(instances)
        known = np.flatnonzero((nouns != -1) & (features >= 0) & (is_wanted if self.targets else True))
        verdicts = self.judge.judge(nouns[known], instances.relations[known], features[known])
        rows = known[verdicts.rows]
        targets, sources = self._target_names[nouns[rows]], self.judge.names[verdicts.sources]
        wanted, is_named = np.flatnonzero(is_wanted[rows]), np.zeros(len(rows), bool)
        befores = block.chunk.texts(instances.sentence_spans[rows[wanted], 0], instances.noun_spans[rows[wanted], 0])
        for at, lemma, before in zip(
            wanted, self.parse.lemmas.words(instances.nouns[rows[wanted]]), befores, strict=True
        ):
            if name := self._lemmas.target_of(lemma, before):
                targets[at], is_named[at] = name, True
        kept = is_named if self.targets else (targets != "")
        if self.needs_a_domain:
            kept &= is_named | (verdicts.sources > len(self.model.nouns))
        kept &= sources != targets
        rows = rows[kept]
        return _Found(
            instances.where(rows),
            nouns[rows],
            features[rows],
            verdicts.scores[kept],
            sources[kept].tolist(),
            targets[kept].tolist(),
        )

    def _rows(self, block: Block) -> list[Row]:
        found, chunk = self._find(block), block.chunk
        instances, features = found.instances, found.features.tolist()
        starts, spans = (
            instances.sentence_spans[:, 0].copy(),
            np.hstack([instances.noun_spans, instances.predicate_spans]),
        )
        offsets = [character_counts(chunk.text, starts, column.copy()) for column in spans.T]
        for feature in set(features) - self._evidence.keys():
            self._evidence[feature] = self.judge.evidence(feature)
        rows = located_rows(
            self.corpus,
            block,
            starts,
            self.corpus.fields,
            id=[""] * len(starts),
            reject=[""] * len(starts),
            mapping=list(map(mapping_name, found.targets, found.sources)),
            source=found.sources,
            target=found.targets,
            expression=chunk.texts(spans.min(1, initial=len(chunk.text)), spans.max(1, initial=0)),
            score=found.scores,
            sentence=chunk.texts(starts, instances.sentence_spans[:, 1]),
            noun=self.parse.lemmas.words(instances.nouns),
            relation=np.array(RELATIONS)[instances.relations],
            predicate=self.parse.lemmas.words(instances.predicates),
            evidence=[self._evidence[feature].copy() for feature in features],
            literal=self.judge.stand_ins(found.nouns, found.features),
            **dict(zip(COLUMNS[-5:-1], offsets, strict=True)),
            document=block.documents(starts) & (1 << 40) - 1,
        )
        name = chunk.file[self._root_length :].lstrip(os.sep).replace(os.sep, "/")
        for row in rows:
            at = row["offset"] + row["noun_start"]
            place = f"{name} {row['line']} {at} {row['noun']} {row['relation']} {row['predicate']}"
            row["id"] = "m" + blake2b(place.encode(), digest_size=7).hexdigest()
        return rows

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(
            self.corpus.map(self._rows, self.parse.vocabulary, self.threads, "Finding metaphors")
        )

    def summary(self, by: str | None = None) -> list[Row]:
        """Mappings by frequency, split `by` "file" or a metadata field."""

        def count(block: Block) -> tuple[list, Counter[str]]:
            found = self._find(block)
            starts = found.instances.sentence_spans[:, 0]
            groups = self.corpus.describe(block.chunk, starts, [by])[by] if by else [""] * len(starts)
            words = (self.parse.lemmas.words(ids) for ids in (found.instances.predicates, found.instances.nouns))
            columns = found.sources, found.targets, groups, block.documents(starts).tolist(), *words
            return list(zip(*columns, strict=True)), words_by_group(self.corpus, block, by)

        summary = Summary(by)
        for findings, words in self.corpus.map(count, self.parse.vocabulary, self.threads, "Finding metaphors"):
            summary.add(findings)
            summary.totals.words.update(words)
        summary.totals.check()
        return summary.rows()


def find_metaphors(
    corpus: CorpusLike,
    *,
    model: Model | StrPath | None = None,
    source: str | Sequence[str] = (),
    target: str | Sequence[str] = (),
    domains: Domains | None = None,
    min_score: float | None = None,
    method: str = "transfer",
    parser: StrPath = "fast",
    threads: int | None = None,
) -> Findings:
    """Find metaphorical expressions, each with its mapping, score, sentence and place.

    source, target: nouns, or names from `domains`, to keep to. domains: named word lists, as a file or a dict.
    min_score: from 0 to 1; higher is more precise. method: "transfer", "paper", "agg" or "wordnet".
    """
    require_choice("method", method, METHODS)
    if min_score is not None and not 0 <= min_score <= 1:
        raise FastmetaError(f"min_score must be from 0 to 1, not {min_score}")
    corpus, model, lists = as_corpus(corpus), load_model(model), read_domains(domains)
    sources, targets = chosen_domains(source, lists), chosen_domains(target, lists)
    judge: Judge | PaperJudge
    if method == "transfer":
        default = FOCUSED_MIN_SCORE if sources or targets or lists else MIN_SCORE
        lenders = [domain for domain in lists if domain not in targets]
        judge = Judge(model, sources, lenders, default if min_score is None else min_score)
    else:
        judge = PaperJudge(model, method, sources or lists, min_score or 0)
    needs_a_domain = method == "transfer" and bool(lists) and not (sources or targets)
    return Findings(corpus, model, judge, Parser(parser), targets, lists, needs_a_domain, threads)
