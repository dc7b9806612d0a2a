"""Every metaphorically used word of a corpus, as rows or written into the text."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..corpus.blocks import Block
from ..corpus.jobs import Job
from ..corpus.places import located, with_places
from ..corpus.reader import Corpus, CorpusLike, as_corpus
from ..corpus.running import run_job
from ..support.choices import ANNOTATED_FORMATS
from ..support.errors import require_choice
from ..support.rows import Columns, Row, RowStream
from .annotating import annotated_text
from .detection.in_words import WordTagger

COLUMNS = ("word", "lemma", "score", "source")


@dataclass
class _Words(Job):
    task = "Tagging metaphors"
    tag: WordTagger
    fields: list[str]

    def __post_init__(self) -> None:
        self.vocabulary = self.tag.judge.vocabulary

    def __call__(self, block: Block) -> Columns:
        reading, tokens, scores, sources = self.tag(block)
        values = reading.block.texts(tokens, tokens), self.tag.judge.lemmas_at(reading, tokens), scores, sources
        return located(block, reading.block.starts[tokens], self.fields, **dict(zip(COLUMNS, values, strict=True)))


@dataclass
class TaggedWords:
    """Iterate for one row for each word, or ask for the `annotated` text. Each reads the corpus."""

    corpus: Corpus
    tagger: WordTagger
    threads: int | None

    @property
    def columns(self) -> list[str]:
        return with_places(COLUMNS, self.corpus.fields)

    def __iter__(self) -> Iterator[Row]:
        return RowStream(run_job(_Words(self.tagger, self.corpus.fields), self.corpus, self.threads))

    def annotated(self, form: str = "conllu") -> Iterator[str]:
        """The whole corpus as "conllu" or "vertical" text, in pieces to be written one after another."""
        require_choice("form", form, ANNOTATED_FORMATS)
        return annotated_text(self.corpus, self.tagger, form, self.threads)


def tag_metaphors(corpus: CorpusLike, *, min_score: float | None = None, threads: int | None = None) -> TaggedWords:
    """Find every metaphorically used word of English text, with its lemma, score, source domain and place.

    min_score: from 0, for every word, to 1.
    """
    return TaggedWords(as_corpus(corpus), WordTagger(min_score), threads)
