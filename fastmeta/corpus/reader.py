"""The one reader behind every command."""

import codecs
import copy
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import orjson

from ..kernels.jit import Array
from ..support.errors import FastmetaError, require_choice
from ..support.outputs import StrPath, work_folder
from ..support.stages import Stage, stage
from ..support.text_files import UnreadableError, content_suffix, display_name, is_undecodable, open_bytes
from ..support.threads import ordered_map
from .blocks import LINE_BREAKS, Block, tokenize_chunk
from .chunks import Chunk, Record, batch_records
from .formats import READERS, SUFFIXES, Source, format_of
from .inputs import list_files, paths_or_texts
from .metadata import STANDARD_FIELDS, FileMetadata, field_value
from .vocabulary import Vocabulary

Result = TypeVar("Result")
_LISTED_PROBLEMS = 100


class Corpus:
    """Texts with the options for reading them. Functions that take a corpus also take a bare `source`.

    source: a file, a folder, "-", a list of those, or an iterable of strings (or of dicts with "text" and metadata).
    encoding: of text files. text_field: the field or column that holds the text.
    paragraphs: "auto", "line" or "blank-line". input_format: overrides the file's suffix.
    tokenized: a sentence a line, split on spaces, nothing folded.
    skip_bad: pass over bad lines, records and files, and list them in `skipped`.
    metadata: a table of fields for each file name.
    """

    def __init__(
        self,
        source: StrPath | Iterable[Any],
        *,
        encoding: str = "utf-8",
        text_field: str | None = None,
        paragraphs: str = "auto",
        input_format: str | None = None,
        tokenized: bool = False,
        skip_bad: bool = False,
        metadata: StrPath | None = None,
    ) -> None:
        require_choice("paragraphs", paragraphs, LINE_BREAKS)
        require_choice("input_format", input_format or "text", READERS)
        try:
            "".encode(encoding)
        except LookupError:
            raise FastmetaError(f"unknown encoding {encoding!r}") from None
        self.encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        self.text_field, self.paragraphs, self.input_format = text_field, paragraphs, input_format
        self.tokenized, self.skip_bad = tokenized, skip_bad
        self.metadata = FileMetadata(metadata) if metadata else None
        paths, self.texts = paths_or_texts(source)
        self.files = [
            file for file in list_files(paths) if not (metadata and file.exists() and file.samefile(metadata))
        ]
        self.skipped: list[str] = []
        self.skipped_count = 0
        self._copies: dict[Path, Path] = {}
        if self.metadata and (unlisted := [file for file in self.files if self.metadata.of(str(file)) is None]):
            problem = f"{metadata} has no row for {len(unlisted)} of {len(self.files)} files, such as {unlisted[0]}"
            if len(unlisted) == len(self.files):
                raise FastmetaError(problem)
            warnings.warn(problem, stacklevel=2)

    @property
    def name(self) -> str:
        if not self.files:
            return "the corpus"
        return display_name(self.files[0]) + (f" and {len(self.files) - 1} more" if len(self.files) > 1 else "")

    @property
    def fields(self) -> list[str]:
        """The metadata columns that results carry."""
        forms = {self.input_format or SUFFIXES.get(content_suffix(file), "text") for file in self.files}
        standard = list(STANDARD_FIELDS) if forms - {"text", "conllu", "docx"} else []
        return list(dict.fromkeys(standard + (self.metadata.columns if self.metadata else [])))

    def provenance(self) -> dict[str, Any]:
        """What a saved index or model records of its input. Folders are left out, as they can be private."""
        options = ("encoding", "text_field", "paragraphs", "input_format", "tokenized", "skip_bad")
        return {
            "inputs": [{"name": display_name(file.name), "bytes": self._size(file)} for file in self.files],
            "reading": {name: getattr(self, name) for name in options},
            "skipped": {"count": self.skipped_count, "first": self.skipped},
        }

    def _size(self, file: Path) -> int:
        return path.stat().st_size if (path := self._copies.get(file, file)).is_file() else 0

    def _on_bad(self, problem: str) -> None:
        if not self.skip_bad:
            raise FastmetaError(f"{problem} (--skip-bad goes on without it)")
        self.skipped_count += 1
        if len(self.skipped) < _LISTED_PROBLEMS:
            self.skipped.append(problem)

    def _text_records(self) -> Iterator[Record]:
        for number, item in enumerate(self.texts if self.texts is not None else (), 1):
            fields = dict(item) if isinstance(item, Mapping) else {self.text_field or "text": item}
            text = fields.pop(self.text_field or "text", None)
            if isinstance(text, str) and (text.isascii() or not is_undecodable(text)):
                yield Record(number, text.encode(), fields)
            else:
                self._on_bad(f"text {number}: not a string of valid Unicode, or a dict with one")

    def _chunks(self, progress: Stage) -> Iterator[Chunk]:
        self.skipped.clear()
        self.skipped_count = 0
        yield from batch_records(self._text_records(), "")
        for file in self.files:
            before, name = progress.done, display_name(file)
            try:
                with open_bytes(self._copies.get(file, file)) as (stream, raw):
                    source = Source(name, stream, raw, self.encoding, self.text_field, self.skip_bad, self._on_bad)
                    for chunk in READERS[self.input_format or format_of(source)](source):
                        at = raw.tell() if not raw.closed and raw.seekable() else progress.done - before + chunk.own[1]
                        progress.done = before + at
                        yield chunk
            except UnreadableError as error:
                self._on_bad(str(error))

    def map(
        self, function: Callable[[Block], Result], vocabulary: Vocabulary, threads: int | None, task: str
    ) -> Iterator[Result]:
        """Call the function on each block, on threads, and yield its results in the corpus's order."""

        def chained(chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, Future[int] | None, Future[int]]]:
            file, previous = None, None
            for chunk in chunks:
                paragraphs: Future[int] = Future()
                yield chunk, previous if chunk.file == file else None, paragraphs
                file, previous = chunk.file, paragraphs

        def work(item: tuple[Chunk, Future[int] | None, Future[int]]) -> tuple[int, Result]:
            chunk, before, through = item
            paragraphs = 0
            try:
                block = tokenize_chunk(chunk, vocabulary, self.paragraphs)
                tokens = int(np.count_nonzero(block.own_ids))
                block.file_number = numbers.get(chunk.file, 0)
                block.paragraphs_before = before.result() if before else 0
                paragraphs = block.paragraphs_before + len(block.own_ids) - tokens
            finally:
                through.set_result(paragraphs)
            return tokens, function(block)

        total, numbers = 0, {display_name(file): number for number, file in enumerate(self.files)}
        with stage(task, sum(map(self._size, self.files)) or None, "bytes") as progress:
            for tokens, result in ordered_map(work, chained(self._chunks(progress)), threads):
                total += tokens
                yield result
        if not total:
            raise FastmetaError(f"{self.name}: holds no text" + "".join(f"; {problem}" for problem in self.skipped[:1]))

    @contextmanager
    def rereadable(self, tmp: StrPath | None = None) -> Iterator["Corpus"]:
        """The corpus, with pipes and one-shot iterators copied to scratch files, for jobs that read it twice."""
        pipes = [file for file in self.files if str(file) == "-" or not file.is_file()]
        if not pipes and not isinstance(self.texts, Iterator):
            yield self
            return
        with work_folder(tmp) as folder:
            twin = copy.copy(self)
            twin._copies = {file: folder / str(number) for number, file in enumerate(pipes)}
            for file, spool in twin._copies.items():
                with open_bytes(file) as (stream, _), spool.open("wb") as target:
                    shutil.copyfileobj(stream, target)
            if isinstance(self.texts, Iterator):
                twin.texts = _SpooledTexts(self.texts, folder / "texts")
            yield twin
            self.skipped_count = twin.skipped_count

    def describe(self, chunk: Chunk, offsets: Array, fields: Sequence[str]) -> dict[str, list[str]]:
        """The value of each field at each byte offset of a chunk."""
        of_file = (self.metadata.of(chunk.file) if self.metadata and fields else None) or {}
        records, inverse = np.unique(chunk.record_of(offsets), return_inverse=True)
        own: list[Any] = [chunk.records[record].fields if chunk.records else {} for record in records.tolist()]
        columns = {}
        for name in fields:
            shared = chunk.file if name == "file" else field_value(of_file, name)
            columns[name] = np.array([shared or field_value(each, name) for each in own], object)[inverse].tolist()
        return columns


class _SpooledTexts:
    def __init__(self, texts: Iterable[Any], path: Path) -> None:
        self._path = path
        with path.open("wb") as file:
            file.writelines(orjson.dumps(text, default=str, option=orjson.OPT_APPEND_NEWLINE) for text in texts)

    def __iter__(self) -> Iterator[Any]:
        with self._path.open("rb") as file:
            yield from map(orjson.loads, file)


CorpusLike = Corpus | StrPath | Iterable[Any]


def as_corpus(corpus: CorpusLike) -> Corpus:
    return corpus if isinstance(corpus, Corpus) else Corpus(corpus)
