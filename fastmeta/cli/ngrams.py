"""fastmeta ngrams ..."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click

import fastmeta as api

from ..support.choices import RANKINGS
from .options import (
    PATH,
    POSITIVE,
    Results,
    corpus_options,
    example,
    folder_output,
    force_option,
    long_running,
    note,
    result_options,
    tmp_option,
    together,
)

index_argument = click.argument("index", type=PATH)
build_options = together(
    folder_output,
    click.option("--min-count", type=POSITIVE, default=1, help="Leave out rarer n-grams."),
    click.option("--memory", default="2G", help="Beyond this, sorted runs go to scratch files."),
    long_running,
)


def _describe(index: Any) -> None:
    note(f"{index.path}: {len(index):,} n-grams from {index.tokens:,} tokens")


@click.group(epilog=example("ngrams count corpus/ -o index", 'ngrams lookup index "the last straw"'))
def ngrams() -> None:
    """Count n-grams exactly, and query the counts."""


@ngrams.command(epilog=example("ngrams count corpus/ -o index --order 5"))
@click.option("--order", type=POSITIVE, default=5, help="The longest n-gram, up to 16.")
@click.option("--tokenized", is_flag=True, help="A sentence a line, split on spaces, nothing folded.")
@click.option("--lemmas", is_flag=True, help="Count lemmas instead of words.")
@click.option("--lang", default="en", help="The language of the lemmas.")
@build_options
@corpus_options()
def count(lemmas: bool, lang: str, **options: Any) -> None:
    """Count a corpus into an index."""
    _describe(api.count_ngrams(lemmas=lang if lemmas else None, **options))


@ngrams.command(epilog=example("ngrams merge part1 part2 -o index"))
@click.argument("indexes", nargs=-1, required=True, type=PATH)
@build_options
@tmp_option
def merge(indexes: tuple[str, ...], **options: Any) -> None:
    """Add up unpruned indexes."""
    from ..corpus.file_lists import expanded

    _describe(api.merge_indexes([path for given in indexes for path in expanded(Path(given))], **options))


@ngrams.command(epilog=example('ngrams lookup index "the last straw"'))
@index_argument
@click.argument("phrases", nargs=-1)
@long_running
@result_options("pairs")
def lookup(index: str, phrases: tuple[str, ...], results: Results, threads: int | None) -> None:
    """Print each phrase, a tab and its count. With no PHRASES, reads them from standard input."""
    from ..ngrams.index import BEYOND_ORDER, MAYBE_PRUNED
    from ..support.results import open_output, tsv_lines
    from ..support.text_files import read_lines

    saved = api.NgramIndex(index)
    unknown = {BEYOND_ORDER: f"beyond order {saved.order}", MAYBE_PRUNED: f"<{saved.min_count}"}
    lines = iter(phrases) if phrases else (line.rstrip("\r\n") for line in read_lines("-") if not line.isspace())

    def batches() -> Iterator[list[list[Any]]]:
        while batch := list(islice(lines, 1 << 18)):
            counts = saved.coded_counts(batch, threads).tolist()
            yield [batch, list(map(unknown.get, counts, counts))]

    if results.form == "pairs":
        with open_output(results.output) as file:
            file.writelines(map(tsv_lines, batches()))
    else:
        rows = ({"phrase": phrase, "count": count} for batch in batches() for phrase, count in zip(*batch, strict=True))
        results.write(rows, ("phrase", "count"))


@ngrams.command(epilog=example("ngrams top index --order 3 --by log-likelihood --words-only"))
@index_argument
@click.option("--order", type=POSITIVE, help="Only n-grams of this length.")
@click.option("--prefix", help="Only n-grams that start with these words.")
@click.option("--by", type=click.Choice(RANKINGS), default="count", help="The ranking.")
@click.option("-n", "--limit", type=POSITIVE, default=50, help="How many to list.")
@click.option("--min-count", type=POSITIVE, help="[default: 5 for PMI, else 1]")
@click.option("--exclude", type=PATH, help="A lexicon whose entries are left out.")
@click.option("--words-only", is_flag=True, help="Leave out n-grams with punctuation or numbers.")
@long_running
@result_options()
def top(results: Results, exclude: str | None, **options: Any) -> None:
    """List the best n-grams."""
    from ..ngrams.listing import TOP_COLUMNS

    results.write(api.top_ngrams(exclude=exclude or (), **options), TOP_COLUMNS)


@ngrams.command(epilog=example("ngrams export index -o counts.tsv.gz", "ngrams export index -o counts.marisa"))
@index_argument
@click.option("-o", "--output", type=PATH, help="Write here; the suffix picks the format.")
@click.option("--format", "form", type=click.Choice(["tsv", "marisa"]), help='marisa is a RecordTrie("<Q").')
@click.option("--order", type=POSITIVE, help="Only n-grams of this length.")
@click.option("--min-count", type=POSITIVE, default=1, help="Leave out rarer n-grams.")
@force_option
@long_running
def export(**options: Any) -> None:
    """Write all n-grams with their counts."""
    api.export_ngrams(**options)
