"""Groups of options that many commands share. Each decorator turns its options into one argument."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from ..support.choices import FORMATS, INPUT_FORMATS

if TYPE_CHECKING:
    from ..corpus.reader import Corpus

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """An unset variable in a script must not mean the current folder. Windows' shells leave ~ to the program."""
        if value == "":
            self.fail("a path cannot be empty", param, ctx)
        return super().convert(value if os.path.exists(value) else os.path.expanduser(value), param, ctx)


POSITIVE, SHARE, PATH = click.IntRange(min=1), click.FloatRange(0, 1), _Path()
_READING = (
    "encoding", "text_field", "paragraphs", "input_format", "skip_bad", "tokenized", "metadata", "fields", "tmp",
    "scheduler",
)  # fmt: skip
# Parameters that name files which a command reads.
_INPUTS = (
    "snippets", "lexicon", "exclude", "domains", "pairs", "gold", "findings", "mappings", "frames", "features", "verbs",
    "words", "uses", "judgements", "sample_from", "lang", "index", "model", "parser", "metadata",
)  # fmt: skip


def example(*commands: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  fastmeta {command}" for command in commands)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def corpus_options(source: Decorator | None = None, metadata: bool = False, sharded: bool = True) -> Decorator:
    """Passes `corpus`, or None if no path was given. Reports what --skip-bad skipped."""

    def build(command: Command) -> Command:
        @wraps(command)
        def with_corpus(corpus: Sequence[str], **options: Any) -> None:
            from pathlib import Path

            from ..corpus.reader import Corpus
            from ..corpus.running import resumable

            reading = {name: options.pop(name) for name in _READING if name in options}
            if not corpus:
                command(corpus=None, **options)
                return
            texts = Corpus(list(map(Path, corpus)), ignore=_other_files(options.get("output")), **reading)
            purpose = click.get_current_context().command_path
            with resumable(texts, purpose, output=options.get("output")) as kept:
                command(corpus=kept, **options)
            if texts.skipped_count:
                say("\n  ".join([f"Bad lines, records or files skipped: {texts.skipped_count:,}", *texts.skipped[:10]]))

        return with_corpus

    return together(
        source or click.argument("corpus", nargs=-1, required=True, type=PATH),
        click.option("--encoding", default="utf-8", help="Of text files."),
        click.option("--text-field", help="The field or column that holds the text.  [default: text or content]"),
        click.option(
            "--paragraphs", type=click.Choice(["auto", "line", "blank-line"]), default="auto", help="What ends one."
        ),
        click.option("--input-format", type=click.Choice(INPUT_FORMATS), help="Overrides the files' suffixes."),
        click.option("--skip-bad", is_flag=True, help="Go on past bad lines, records and files, and report them."),
        *[click.option("--metadata", type=PATH, help="A table of fields for each file name.")] * metadata,
        *[click.option("--field", "fields", multiple=True, help="A further field of the records to show.")] * metadata,
        *[tmp_option, scheduler_option] * sharded,
        build,
    )


@dataclass
class Results:
    """Where a command's rows go."""

    output: str | None
    form: str

    def write(self, rows: Iterable[dict[str, Any]], columns: Sequence[str] | None = None) -> None:
        """Without `columns`, the first row's are used."""
        from ..support.results import write_rows
        from ..support.rows import with_first_row

        first, whole = with_first_row(rows)
        write_rows(whole, columns or list(first), self.output, self.form)

    def write_text(self, pieces: Iterable[str]) -> None:
        from ..support.results import open_output

        with open_output(self.output) as file:
            file.writelines(pieces)


def _input_options() -> list[Any]:
    given = [click.get_current_context().params.get(name) for name in _INPUTS]
    return [value for each in given for value in (each if isinstance(each, tuple) else [each])]


def _other_files(output: str | None) -> list[Any]:
    """What is no part of the corpus, wherever it lies. An output that we did not write stays in it, and is refused."""
    from pathlib import Path

    from ..support.receipts import is_as_written

    # These may be names, as in `--lang en`, and a text may have the same.
    params = click.get_current_context().params
    names = [params[name] for name in ("lang", "parser") if "." not in (params.get(name) or ".")]
    files = [value for value in _input_options() if value not in names]
    return [*files, output if output and is_as_written(Path(output)) else None]


def _input_paths(corpus: "Corpus | None") -> list[Any]:
    from ..support.outputs import files_named_by

    return [*(corpus.files if corpus else ()), *files_named_by(*_input_options())]


def _forceable(command: Command) -> Command:
    @wraps(command)
    def forceable(force: bool, **options: Any) -> None:
        from ..support.outputs import forced

        with forced(force):
            command(**options)

    return forceable


force_option = together(
    click.option("--force", is_flag=True, help="Replace the output even if it was edited, or is no result of ours."),
    _forceable,
)


def result_options(default: str = "tsv", more: Sequence[str] = ()) -> Decorator:
    """Passes `results`. The output is checked before the work starts. `more` names formats of whole texts."""

    def build(command: Command) -> Command:
        @wraps(command)
        def with_results(output: str | None, form: str | None, **options: Any) -> None:
            from ..support.outputs import check_output
            from ..support.results import choose_format

            if output and output != "-":
                check_output(output, _input_paths(options.get("corpus")))
            command(results=Results(output, choose_format(output, form, default, more)), **options)

        return with_results

    formats = click.Choice([*FORMATS, *more])
    return together(
        click.option("-o", "--output", type=PATH, help="Write here; the suffix picks the format."),
        click.option("--format", "form", type=formats, help="CSV is the form for spreadsheets."),
        force_option,
        build,
    )


def _watched(command: Command) -> Command:
    @wraps(command)
    def watched(quiet: bool, profile: bool, **options: Any) -> None:
        from .progress import watching

        with watching(quiet, profile):
            command(**options)

    return watched


watch_options = together(
    click.option("-q", "--quiet", is_flag=True, help="Show no progress."),
    click.option("--profile", is_flag=True, help="Print time and memory by stage."),
    _watched,
)
long_running = together(click.option("--threads", type=POSITIVE, help="[default: all cores]"), watch_options)
folder_output = click.option("-o", "--output", required=True, type=PATH, help="The folder to write.")
tmp_option = click.option(
    "--tmp", type=PATH, help="A folder for scratch files and finished work.  [default: the output's]"
)
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Share the work among a Dask cluster's workers.")
seed_option = click.option("--seed", type=click.IntRange(min=0), default=0, help="Of the random choices.")
by_option = click.option("--by", metavar="FIELD", help="Split the counts by file or by a metadata field, such as year.")
parser_option = click.option("--parser", default="fast", help="fast, spacy, spacy:PIPELINE, or an extractor's folder.")


def say(message: str) -> None:
    """Through `sys.stderr`, which progress bars replace so as to stay below such lines."""
    print(message, file=sys.stderr, flush=True)


def note(message: str) -> None:
    if not click.get_current_context().params.get("quiet"):
        say(message)
