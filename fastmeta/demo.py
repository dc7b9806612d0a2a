"""Both jobs, run on the sample text that ships with the package."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from .data import FOLDER
from .idioms.mining import mine_idioms
from .metaphors.associations.listing import find_associations
from .metaphors.finding import find_metaphors
from .report.writing import write_report
from .support.outputs import StrPath
from .support.results import write_rows
from .support.rows import Row

TEXT, RELATIONS = FOLDER / "demo" / "speeches.txt", FOLDER / "demo" / "relations.tsv.xz"
REPORT = "demo_report.html"


def _steps(threads: int | None) -> Iterator[tuple[str, str, list[Row], Sequence[str]]]:
    title = "What two sources are used for, in encyclopedias and speeches"
    yield "mappings", title, find_associations(["fire", "war"], top=3), ("mapping", "targets")
    found = list(find_metaphors(TEXT, threads=threads))
    yield (
        "metaphors",
        "Metaphors in the sample text, by the ready model",
        found,
        ("mapping", "expression", "score", "literal"),
    )
    yield (
        "idioms",
        "Idioms in the sample text",
        mine_idioms(TEXT, threads=threads),
        ("idiom", "confidence", "marked", "variants"),
    )


def run_demo(output: StrPath | None, threads: int | None) -> Iterator[tuple[str, list[Row], Sequence[str]]]:
    """Each step's title, rows and main columns. The folder `output` gets the whole rows as CSV, and a report."""
    if output:
        Path(output).mkdir(parents=True, exist_ok=True)
    for name, title, rows, columns in _steps(threads):
        if output:
            write_rows(rows, list(rows[0]), Path(output) / f"demo_{name}.csv", "csv")
        yield title, rows, columns
    if output:
        write_report(TEXT, Path(output) / REPORT, title="The sample text", threads=threads)
