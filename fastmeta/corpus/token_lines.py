"""Writes tagged tokens a line each: as CoNLL-U, or as the vertical text of CWB and Sketch Engine.

A block can end inside a sentence, so threads only describe their tokens, and the lines are put together afterwards.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import orjson

from ..kernels import tagger
from ..kernels.conllu import MISC
from ..kernels.jit import Array
from ..kernels.tokenize import PADDING
from .blocks import Block
from .places import describe
from .shards import Part
from .treebanks import ParsedChunk
from .vocabulary import unpack_strings

# What a token is the first of.
NOTHING, SENTENCE, PARAGRAPH, DOCUMENT = range(4)
_UPOS = np.full(tagger.TAGS, "X", object)
_UPOS[tagger.NOUN : tagger.PROPN], _UPOS[tagger.VERB_PRESENT : tagger.VERB_PARTICIPLE + 1] = "NOUN", "VERB"
_UPOS[[tagger.STOP, tagger.POSSESSIVE]] = "PUNCT", "PRON"
for _name in ("PROPN", "ADJ", "NUM", "ADV", "DET", "PRON", "AUX", "ADP", "PART", "CCONJ", "SCONJ", "PUNCT"):
    _UPOS[getattr(tagger, _name)] = _name
# A token's text can hold a tag, or the break of a word that was hyphenated.
_INSIDE_A_TOKEN = re.compile(r"<[^>]+>|-?\s+")
_REMEMBERED = 1 << 17


class Tokens(NamedTuple):
    """Arrays with an entry for each token. `documents` has, where one may start, its fields as JSON; else ""."""

    forms: Array
    lemmas: Array
    marks: Array
    documents: Array
    tags: Array
    opens: Array
    is_glued: Array

    @classmethod
    def of_part(cls, part: Part) -> "Tokens":
        columns = (part[name] for name in cls._fields)
        return cls._make(np.array(each, object) if isinstance(each, list) else each for each in columns)

    def between(self, start: int, end: int | None) -> "Tokens":
        return Tokens(*(column[start:end] for column in self))


@lru_cache(_REMEMBERED)
def _form(text: str) -> str:
    return "".join(html.unescape(_INSIDE_A_TOKEN.sub("", text)).split()) or "_"


def _as_json(names: Sequence[str], *values: str) -> str:
    return orjson.dumps(dict(zip(names, values, strict=True))).decode()


def tokens_of(
    block: Block, own: Array, tags: Array, sentences: Array, lemmas: list[str], marks: Array, fields: Sequence[str]
) -> Part:
    """The columns of `Tokens`, for the tokens `own`. `tags` and `sentences` cover the block."""
    opens = np.where(block.ids[own - 1] == 0, PARAGRAPH, sentences[own] != sentences[own - 1]).astype(np.uint8)
    chunk, starts = block.chunk, block.starts[own[opens == PARAGRAPH]]
    columns = {"file": chunk.files(starts)}
    if (lines := chunk.records.document_lines) is not None:
        columns["line"] = list(map(str, lines[chunk.record_of(starts)].tolist()))
    columns |= describe(block, starts, fields)
    documents, as_json = np.full(len(own), "", object), lru_cache(1)(partial(_as_json, tuple(columns)))
    documents[opens == PARAGRAPH] = list(map(as_json, *columns.values()))
    is_glued = (block.ends[own] == block.starts[own + 1]) & (block.ids[own + 1] != 0)
    forms = list(map(_form, block.texts(own, own)))
    values = forms, lemmas, marks.tolist(), documents.tolist(), tags[own], opens, is_glued
    return dict(zip(Tokens._fields, values, strict=True))


def whole_sentences(pieces: Iterable[Tokens | str]) -> Iterator[Tokens | str]:
    """Tokens cut anew where sentences start, with DOCUMENT in `opens`. A sentence longer than a block is cut."""
    held, document = None, ""
    for piece in chain(pieces, [""]):
        if isinstance(piece, str):
            yield from filter(None, (held, piece))
            held = None
            continue
        if not len(piece.opens):
            continue
        paragraphs = np.flatnonzero(piece.opens == PARAGRAPH)
        documents = np.append(np.array([document], object), piece.documents[paragraphs])
        opens, document = piece.opens.copy(), documents[-1]
        opens[paragraphs[documents[1:] != documents[:-1]]] = DOCUMENT
        if not opens.any():
            opens[0] = SENTENCE
        piece, last = piece._replace(opens=opens), np.flatnonzero(opens)[-1]
        whole = piece.between(0, last)
        whole = whole if held is None else Tokens(*map(np.concatenate, zip(held, whole, strict=True)))
        yield from [whole] * bool(len(whole.opens))
        held = piece.between(last, None)


def _joined(*columns: Any) -> str:
    """The first string of each column, then the second of each, and so on. A plain string stands in every row."""
    table = np.empty((max(len(each) for each in columns if not isinstance(each, str)), len(columns)), object)
    for at, column in enumerate(columns):
        table[:, at] = column
    return "".join(table.ravel().tolist())


def _document_comments(fields: str) -> str:
    values = {name: " ".join(value.split()) for name, value in orjson.loads(fields).items()}
    name = ":".join(filter(None, (values.pop("file"), values.pop("line", ""))))
    comments = (f"# meta::{'_'.join(key.split())} = {value}\n" for key, value in values.items() if value)
    return f"# newdoc id = {name or 'texts'}\n" + "".join(comments)


def _conllu(pieces: Iterable[Tokens | str]) -> Iterator[str]:
    written = 0
    for tokens in pieces:
        if isinstance(tokens, str):
            yield tokens
            continue
        firsts, size = np.flatnonzero(tokens.opens), len(tokens.opens)
        lengths, is_last = np.diff(firsts, append=size), np.roll(tokens.opens > NOTHING, -1)
        texts = _joined(tokens.forms, np.where(is_last, "\n", np.where(tokens.is_glued, "", " "))).split("\n")
        heads = np.where(tokens.opens >= PARAGRAPH, "# newpar\n", "").astype(object)
        heads[firsts] += list(
            map("# sent_id = {}\n# text = {}\n".format, range(written + 1, written + size + 1), texts[:-1])
        )
        documents = np.flatnonzero(tokens.opens == DOCUMENT)
        heads[documents] = list(map(_document_comments, tokens.documents[documents])) + heads[documents]
        numbers = np.arange(1, lengths.max() + 1).astype(str).astype(object)[np.arange(size) - firsts.repeat(lengths)]
        is_marked, written = tokens.marks != "", written + len(firsts)
        rest = np.array(["_", "", "SpaceAfter=No", "|SpaceAfter=No"], object)[is_marked + 2 * tokens.is_glued]
        ends = np.where(is_last, "\n\n", "\n")
        yield _joined(
            heads,
            numbers,
            "\t",
            tokens.forms,
            "\t",
            tokens.lemmas,
            "\t",
            _UPOS[tokens.tags],
            "\t_" * 5 + "\t",
            tokens.marks,
            rest,
            ends,
        )


def _document_tag(fields: str) -> str:
    pairs = (
        (re.sub(r"\W+|^(?=\d)", "_", name), " ".join(value.split())) for name, value in orjson.loads(fields).items()
    )
    return "<doc" + "".join(f' {name}="{html.escape(value)}"' for name, value in pairs) + ">\n"


def _vertical(pieces: Iterable[Tokens | str]) -> Iterator[str]:
    closing = np.array(["", "</s>\n", "</s>\n</p>\n", "</s>\n</p>\n</doc>\n"], object)
    opening = np.array(["", "<s>\n", "<p>\n<s>\n", "<p>\n<s>\n"], object)
    escaped, is_open = lru_cache(_REMEMBERED)(lambda text: html.escape(text, quote=False)), False
    for tokens in pieces:
        assert isinstance(tokens, Tokens)
        before, documents = closing[tokens.opens], np.flatnonzero(tokens.opens == DOCUMENT)
        before[0], is_open = before[0] if is_open else "", True
        before[documents] += np.array(list(map(_document_tag, tokens.documents[documents])), object)
        forms, lemmas = (list(map(escaped, words)) for words in (tokens.forms, tokens.lemmas))
        ends = np.where(tokens.is_glued, "\n<g/>\n", "\n")
        yield _joined(
            before, opening[tokens.opens], forms, "\t", lemmas, "\t", _UPOS[tokens.tags], "\t", tokens.marks, ends
        )
    yield closing[DOCUMENT] * is_open


WRITERS: dict[str, Callable[[Iterable[Tokens | str]], Iterator[str]]] = {"conllu": _conllu, "vertical": _vertical}


def with_misc(chunk: ParsedChunk, words: Array, attributes: Array) -> str:
    """The treebank's own lines, with attributes added to the MISC column of these words, which must rise."""
    starts, ends = chunk.tabs[words, MISC] + 1, chunk.tabs[words, MISC + 1]
    is_empty = (ends - starts <= 1) & np.isin(chunk.source[starts], list(b"_\t\r\n"))
    cuts = np.append(0, ends), np.append(np.where(is_empty, starts, ends), len(chunk.source) - PADDING)
    additions = np.append(np.where(is_empty, attributes, "|" + attributes), np.array([""], object))
    text = _joined(unpack_strings(chunk.source, *cuts), additions).strip("\r\n")
    return text + 2 * ("\r\n" if "\r\n" in text else "\n")
