"""The one reader behind every command."""

import codecs
import copy
import os
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

import orjson

from ..support.errors import FastmetaError, require_choice
from ..support.outputs import StrPath, work_folder
from ..support.rows import Row, listed
from ..support.stages import Stage, stage
from ..support.text_files import UnreadableError, display_name, is_undecodable
from ..support.workspace import Workspace
from .blocks import LINE_BREAKS, Block
from .chunks import Chunk, Record, batch_records
from .file_lists import list_files, without_files
from .folding import EDITION
from .formats import READERS
from .guessing import format_of, leipzig_sentences_for, named_format
from .inputs import InputFile, Streams
from .metadata import STANDARD_FIELDS, FileMetadata
from .passes import Pass, Position
from .paths_or_texts import paths_or_texts
from .sources import Source
from .vocabulary import Vocabulary

Result = TypeVar("Result")
_LISTED_PROBLEMS = 100
_WITHOUT_FIELDS = {"text", "conllu", "docx", "html", "xml", "subtitles"}


@dataclass
class Problems:
    """What the latest pass skipped."""

    count: int = 0
    first: list[str] = field(default_factory=list)

    def add(self, count: int, first: list[str]) -> None:
        self.count += count
        self.first += first[: _LISTED_PROBLEMS - len(self.first)]


class Corpus:
    """Texts with the options for reading them. Functions that take a corpus also take a bare `source`.

    source: a file, a folder, "-", a list of those, or an iterable of strings (or of dicts with "text" and metadata).
    encoding: of text files. text_field: the field or column that holds the text.
    paragraphs: "auto", "line" or "blank-line". input_format: overrides the file's suffix.
    tokenized: a sentence a line, split on spaces, nothing folded.
    skip_bad: pass over bad lines, records and files, and list them in `skipped`.
    metadata: a table of fields for each file name: a file, a DataFrame or dicts.
    fields: further fields of the records, for results to carry.
    tmp: a folder for scratch files and finished shards, from which a call that was stopped resumes.
    scheduler: the address of a Dask scheduler, whose workers then make the shards.
    ignore: files to pass over, as fastmeta's own results always are. `passed_over` lists those that were.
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
        metadata: StrPath | Iterable[Row] | None = None,
        fields: str | Sequence[str] = (),
        tmp: StrPath | None = None,
        scheduler: str | None = None,
        ignore: StrPath | Iterable[StrPath] = (),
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
        self.metadata = (
            None if metadata is None or (isinstance(metadata, str) and not metadata) else FileMetadata(metadata)
        )
        self.wanted_fields = listed(fields)
        paths, self.texts = paths_or_texts(source)
        others = [ignore] if isinstance(ignore, str | os.PathLike) else list(ignore)
        files, self.passed_over = list_files(paths, [metadata, *others])
        self.inputs = list(map(InputFile, files))
        self.tmp, self.scheduler, self.problems = tmp, scheduler, Problems()
        self.workspace: Workspace | None = None
        # The bytes before each file, and those of all, when the latest pass began.
        self.edges: list[int] = []
        if self.metadata and (unlisted := [file for file in self.files if self.metadata.of(str(file)) is None]):
            problem = (
                f"{self.metadata.name} has no row for {len(unlisted)} of {len(self.files)} files, such as {unlisted[0]}"
            )
            if len(unlisted) == len(self.files):
                raise FastmetaError(problem)
            warnings.warn(problem, stacklevel=2)

    @property
    def files(self) -> list[Path]:
        return [file.path for file in self.inputs]

    @property
    def is_one_shot(self) -> bool:
        """Whether it can be read only once, as a pipe or a generator can."""
        return isinstance(self.texts, Iterator) or any(file.is_pipe for file in self.inputs)

    @property
    def name(self) -> str:
        others = len(self.inputs) - 1
        return self.inputs[0].name + f" and {others} more" * bool(others) if self.inputs else "the corpus"

    def _format(self, file: InputFile) -> str:
        def inspect(streams: Streams) -> tuple[str, Streams]:
            source = self._source(file, streams, self._on_bad)
            return format_of(source), (source.stream, source.raw)

        if named := self.input_format or named_format(file.suffix):
            return named
        try:
            return file.peek(inspect)
        except FastmetaError:
            if file.is_pipe:
                raise
            return "text"  # Reading it will tell the fault, or skip it.

    def _is_leipzig_list(self, file: InputFile) -> bool:
        """Whether it only comes with a sentence file that is read too."""
        if not (sentences := leipzig_sentences_for(file.name)) or not Path(sentences).is_file():
            return False
        return any(each.name == sentences and self._format(each) == "leipzig" for each in self.inputs)

    @property
    def fields(self) -> list[str]:
        """The metadata columns that results carry. The first file of a kind, by its name, stands for all of it."""
        kinds = {(file.suffix, "sentences" in file.path.name.lower()): file for file in reversed(self.inputs)}
        standard = list(STANDARD_FIELDS) if set(map(self._format, kinds.values())) - _WITHOUT_FIELDS else []
        return list(dict.fromkeys(standard + (self.metadata.columns if self.metadata else []) + self.wanted_fields))

    def replace(self, **attributes: Any) -> "Corpus":
        """A twin, which reports what it skips to this corpus."""
        twin = copy.copy(self)
        vars(twin).update(attributes)
        return twin

    @property
    def skipped(self) -> list[str]:
        """The first hundred problems that `skip_bad` passed over."""
        return self.problems.first

    @property
    def skipped_count(self) -> int:
        return self.problems.count

    @property
    def options(self) -> dict[str, Any]:
        names = ("encoding", "text_field", "paragraphs", "input_format", "tokenized", "skip_bad")
        return {name: getattr(self, name) for name in names}

    def provenance(self) -> dict[str, Any]:
        """What a saved index or model records of its input. Folders are left out, as they can be private."""
        return {
            "inputs": [{"name": display_name(file.path.name), "bytes": file.size} for file in self.inputs],
            "reading": self.options,
            "edition": EDITION,
            "skipped": asdict(self.problems),
        }

    def _source(self, file: InputFile, streams: Streams, on_bad: Callable[[str], None]) -> Source:
        return Source(file.name, *streams, self.encoding, self.text_field, self.skip_bad, on_bad, len(self.inputs) == 1)

    def _on_bad(self, problem: str) -> None:
        if not self.skip_bad:
            raise FastmetaError(f"{problem} (--skip-bad goes on without it)")
        self.problems.add(1, [problem])

    def _text_records(self) -> Iterator[Record]:
        for number, item in enumerate(self.texts if self.texts is not None else (), 1):
            fields = dict(item) if isinstance(item, Mapping) else {self.text_field or "text": item}
            text = fields.pop(self.text_field or "text", None)
            if isinstance(text, str) and (text.isascii() or not is_undecodable(text)):
                yield Record(number, text.encode(), fields)
            elif isinstance(text, list):
                raise FastmetaError(f"text {number}: is a list; join its tokens, and use Corpus(..., tokenized=True)")
            else:
                self._on_bad(f"text {number}: not a string of valid Unicode, or a dict with one")

    def chunks(self, number: int, done: int, progress: Stage) -> Generator[Chunk, None, None]:
        """Those of one file, after the first `done`, whose problems have been counted; or those of texts in memory."""
        if not self.inputs:
            yield from batch_records(self._text_records(), "")
            return

        def on_bad(problem: str) -> None:
            if not done:
                self._on_bad(problem)

        file, at = self.inputs[number], 0
        if self._is_leipzig_list(file):
            return
        try:
            with file.open() as streams:
                source, raw = self._source(file, streams, on_bad), streams[1]
                for chunk in READERS[self.input_format or format_of(source)](source):
                    if done:
                        done -= 1
                        continue
                    at = raw.tell() if not raw.closed and raw.seekable() else at + chunk.own[1]
                    progress.done = self.edges[number] + at
                    yield chunk
        except UnreadableError as error:
            self._on_bad(str(error))

    def reading(self, task: str) -> AbstractContextManager[Stage]:
        """The stage of one pass."""
        if self.edges and self.is_one_shot:
            raise FastmetaError(
                "a generator or a pipe can be read only once, and this one has been; give a list or files"
            )
        for file in self.inputs:
            file.look()
        self.problems.count, self.problems.first = 0, []
        self.edges = [0, *accumulate(file.size for file in self.inputs)]
        return stage(task, self.edges[-1] or None, "bytes")

    def require_text(self, tokens: int) -> None:
        if not tokens:
            raise FastmetaError(f"{self.name}: holds no text" + "".join(f"; {problem}" for problem in self.skipped[:1]))

    def map(
        self, function: Callable[[Block], Result], vocabulary: Vocabulary, threads: int | None, task: str
    ) -> Iterator[Result]:
        """Call the function on each block, on threads, and yield its results in the corpus's order."""
        with self.reading(task) as progress:
            whole = Pass(self, vocabulary, threads, progress, Position())
            yield from whole.map(function)
        self.require_text(whole.tokens)

    @contextmanager
    def rereadable(self, tmp: StrPath | None = None) -> Iterator["Corpus"]:
        """The corpus, with pipes and one-shot iterators copied to scratch files, for jobs that read it twice."""
        if not self.is_one_shot:
            yield self
            return
        with work_folder(tmp or self.tmp) as folder:
            inputs = [file.copied_to(folder / str(at)) if file.is_pipe else file for at, file in enumerate(self.inputs)]
            texts = _SpooledTexts(self.texts, folder / "texts") if isinstance(self.texts, Iterator) else self.texts
            yield self.replace(inputs=inputs, texts=texts)


class _SpooledTexts:
    def __init__(self, texts: Iterable[Any], path: Path) -> None:
        self._path = path
        with path.open("wb") as file:
            file.writelines(orjson.dumps(text, default=str, option=orjson.OPT_APPEND_NEWLINE) for text in texts)

    def __iter__(self) -> Iterator[Any]:
        with self._path.open("rb") as file:
            yield from map(orjson.loads, file)


CorpusLike = Corpus | StrPath | Iterable[Any]


def as_corpus(corpus: CorpusLike, *options: Any) -> Corpus:
    """`options` are the call's other inputs, such as a lexicon. Those that are files are no part of the corpus."""
    if not isinstance(corpus, Corpus):
        return Corpus(corpus, ignore=options)
    kept = without_files(corpus.inputs, options)
    return corpus if len(kept) == len(corpus.inputs) else corpus.replace(inputs=kept)
