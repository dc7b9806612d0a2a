"""spaCy components. They read a Doc's text as the commands read a record, so they need no other component."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc, SpanGroup
from spacy.util import minibatch

from ..corpus.jobs import Job
from ..corpus.passes import Pass, Position
from ..corpus.reader import Corpus
from ..idioms.finding import Occurrences, load_matcher
from ..idioms.marked import MarkedIdioms
from ..metaphors.finding import find_metaphors
from ..support.recipes import Recipe
from ..support.rows import Row, RowStream

# These place a row in a corpus, and mean nothing in a Doc.
_OF_A_CORPUS = ("id", "reject", "document", "file", "line")


class _Component(Recipe, ABC):
    """A row's `offset` is where its sentence starts, and `edges` gives its span in that sentence."""

    key: str
    job: Job
    label: str

    @abstractmethod
    def edges(self, row: Row) -> tuple[int, int]: ...

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            corpus, found = Corpus([{"text": doc.text} for doc in batch]), [list[Row]() for _ in batch]
            with corpus.reading(self.job.task) as progress:
                for row in RowStream(Pass(corpus, self.job.vocabulary, 1, progress, Position()).map(self.job)):
                    found[row["line"] - 1].append({name: row[name] for name in row if name not in _OF_A_CORPUS})
            for doc, rows in zip(batch, found, strict=True):
                spans = [self._span(doc, row) for row in rows]
                doc.spans[self.key] = SpanGroup(doc, name=self.key, attrs={"rows": rows}, spans=spans)
            yield from batch

    def _span(self, doc: Doc, row: Row) -> Any:
        start, end = (row["offset"] + edge for edge in self.edges(row))
        return doc.char_span(start, end, row[self.label], alignment_mode="expand")


class Metaphors(_Component):
    label = "mapping"

    def __init__(self, key: str, **options: Any) -> None:
        self.key, self.job = key, find_metaphors([], **options).job

    def edges(self, row: Row) -> tuple[int, int]:
        start = min(row["noun_start"], row["predicate_start"])
        return start, start + len(row["expression"])


class Idioms(_Component):
    label = "idiom"

    def __init__(self, key: str, lexicon: str | list[str] | None, lang: str) -> None:
        self.key = key
        self.job = MarkedIdioms(lang) if lexicon is None else Occurrences(*load_matcher(lexicon, lang, ()), [])

    def edges(self, row: Row) -> tuple[int, int]:
        return row["start"], row["end"]
