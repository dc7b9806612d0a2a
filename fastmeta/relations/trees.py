"""Reads relations off dependency trees, with the labels of Universal Dependencies or of spaCy's English models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..corpus.folding import fold_word
from ..corpus.treebanks import ParsedChunk
from ..corpus.vocabulary import Vocabulary
from ..kernels import conllu
from ..kernels.jit import Array
from ..kernels.relation_codes import AMOD, COP, IOBJ, NMOD, OBJ, SUBJ
from .instances import Instances

# Subtypes that change who does what. Any other, such as amod:att, counts as its type.
_DISTINCT_SUBTYPES = ("nsubj:pass", "nsubj:outer", "nsubj:caus", "obl:agent", "obj:agent", "iobj:agent", "cop:own")


def _plain_role(role: str) -> str:
    parts = role.split(":")
    return subtype if (subtype := ":".join(parts[:2])) in _DISTINCT_SUBTYPES else parts[0]


@dataclass
class Labels:
    """A column of strings with few distinct values."""

    codes: Array
    names: Sequence[str]

    @classmethod
    def of_column(cls, chunk: ParsedChunk, column: int) -> "Labels":
        names = Vocabulary(fold=False)
        return cls(chunk.encode_column(column, names), names.words())

    def map(self, function: Callable[[str], Any]) -> Array:
        return np.array([function(name) for name in self.names])[self.codes]

    def among(self, *wanted: str) -> Array:
        return self.map(wanted.__contains__)


@dataclass
class Trees:
    """Words with their byte spans and the index of their heads (-1 for a root), sentence after sentence."""

    lemmas: Labels
    classes: Labels
    roles: Labels
    heads: Array
    spans: Array
    first_words: Array

    @classmethod
    def of_treebank(cls, chunk: ParsedChunk) -> "Trees":
        names = Vocabulary(fold=False)
        lemmas, forms = chunk.encode_column(conllu.LEMMA, names), chunk.encode_column(conllu.FORM, names)
        lemmas = np.where(lemmas == names.id("_"), forms, lemmas)
        classes, roles = (Labels.of_column(chunk, column) for column in (conllu.UPOS, conllu.DEPREL))
        return cls(Labels(lemmas, names.words()), classes, roles, chunk.heads, chunk.spans, chunk.first_words)

    def _child(self, wanted: Array) -> Array:
        """Each word's first child of this kind, or -1."""
        children = np.full(len(self.heads) + 1, -1)
        found = np.flatnonzero(wanted)[::-1]
        children[self.heads[found]] = found
        return children[:-1]

    def links(self) -> tuple[Array, Array, Array]:
        """For each word: its relation (or -1), the word that it relates to, and its preposition."""
        roles, classes = Labels(self.roles.codes, list(map(_plain_role, self.roles.names))), self.classes
        heads = np.where(self.heads < 0, np.arange(len(self.heads)), self.heads)
        noun, verb, nominal = classes.among("NOUN"), classes.among("VERB"), classes.among("NOUN", "PROPN")
        # spaCy hangs a noun under its preposition, and a predicate noun under its copula.
        under_preposition = roles.among("pobj") & roles.among("prep", "agent", "dative")[heads]
        case = np.where(under_preposition, heads, self._child(roles.among("case")))
        agent = roles.among("obl:agent", "obj:agent", "iobj:agent") | (under_preposition & roles.among("agent")[heads])
        subject, attribute = roles.among("nsubj"), self._child(roles.among("attr"))[heads]
        has_copula = (self._child(roles.among("cop")) >= 0) & (case < 0)
        copular = subject & ((attribute >= 0) | has_copula[heads])
        targets = np.where(under_preposition, heads[heads], np.where(subject & (attribute >= 0), attribute, heads))
        oblique = under_preposition | (roles.among("obl", "obl:agent", "nmod") & (case >= 0))
        of_verb, of_noun = nominal & verb[targets], nominal & noun[targets]
        rules = {
            SUBJ: of_verb & (subject | agent),
            OBJ: of_verb & roles.among("obj", "nsubj:pass", "dobj", "nsubjpass"),
            IOBJ: of_verb & (roles.among("iobj", "dative") | (oblique & ~roles.among("nmod"))),
            AMOD: classes.among("ADJ") & roles.among("amod") & noun[targets],
            COP: of_noun & copular,
            NMOD: of_noun & oblique & classes.among("ADP")[case] & ~roles.among("obl", "obl:agent"),
        }
        return np.select(list(rules.values()), list(rules), -1), targets, case

    def instances(self, lemmas: Vocabulary) -> Instances:
        relations, targets, case = self.links()
        words = np.flatnonzero(relations >= 0)
        relations, heads = relations[words], targets[words]
        nouns, predicates = np.where(relations == AMOD, [heads, words], [words, heads])
        ids = lemmas.ids([fold_word(name) for name in self.lemmas.names])[self.lemmas.codes]
        names, marked = ids[predicates], relations == NMOD
        names[marked] = lemmas.pair_ids(names[marked], ids[case[words[marked]]])
        sentences = np.searchsorted(self.first_words, words, "right") - 1
        last_words = np.append(self.first_words[1:], len(self.heads)) - 1
        extents = np.stack([self.spans[self.first_words[sentences], 0], self.spans[last_words[sentences], 1]], 1)
        is_name = self.classes.among("PROPN")[nouns]
        return Instances(ids[nouns], relations, names, is_name, self.spans[nouns], self.spans[predicates], extents)
