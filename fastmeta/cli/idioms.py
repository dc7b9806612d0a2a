"""fastmeta idioms ... and fastmeta search"""

from typing import Any

import click

import fastmeta as api

from ..support.choices import IDIOM_METHODS
from .options import (
    PATH,
    POSITIVE,
    SHARE,
    Results,
    by_option,
    corpus_options,
    example,
    long_running,
    note,
    result_options,
    seed_option,
    together,
)

lang_option = click.option("--lang", default="en", help="en, pl, or a language file.")
language_options = together(
    lang_option,
    click.option("--marker", "markers", multiple=True, metavar="WORDS[:KIND][:RELIABILITY]", help="A further marker."),
)
count_options = together(
    click.option("--index", type=PATH, help="Take counts from this n-gram index, for phrases up to its order."),
    click.option("--lexicon", type=PATH, help="Known idioms, as a list or a table."),
)
method_options = together(
    click.option("--method", type=click.Choice(IDIOM_METHODS), default="ranker", help="How spans are chosen."),
    click.option("--quotes-delim", is_flag=True, help="With paper: stop at a phrase that is often quoted."),
    click.option("--quotes-ident", is_flag=True, help="With paper: keep only phrases that occur in quotes."),
)
optional_corpus = corpus_options(click.option("--corpus", multiple=True, type=PATH, help="Text to take counts from."))
required_lexicon = together(
    click.option("--lexicon", required=True, type=PATH, help="The idioms, as a list or a table."),
    click.option("--any-article", is_flag=True, help="Let any article stand for an entry's, as `mine` does."),
)


@click.group(epilog=example("idioms mine corpus/ -o idioms.csv"))
def idioms() -> None:
    """Mine idioms where writers mark them, and find known ones."""


@idioms.command(epilog=example("idioms mine corpus/ --lexicon dictionary.txt -o idioms.csv"))
@language_options
@method_options
@count_options
@click.option("--exclude", type=PATH, help="Idioms to hide, as a list or a table.")
@click.option("--min-confidence", type=SHARE, default=0.05, help="Leave out less certain idioms.")
@click.option("-n", "--limit", type=POSITIVE, default=10_000, help="The most idioms to list.")
@click.option("--examples", type=click.IntRange(min=0), default=3, help="Sentences for each idiom.")
@long_running
@corpus_options(metadata=True)
@result_options()
def mine(results: Results, exclude: str | None, **options: Any) -> None:
    """Write a ranked lexicon of the idioms in a corpus."""
    from ..idioms.mining import mined_columns

    rows = api.mine_idioms(exclude=exclude or (), **options)
    results.write(rows, mined_columns(bool(options["lexicon"])))
    if not rows:
        note("No marked idioms were found. Markers are rare, so mining needs millions of words; check --lang too.")


@idioms.command(epilog=example("idioms delimit snippets.txt --corpus corpus/"))
@click.argument("snippets", type=PATH)
@language_options
@method_options
@count_options
@long_running
@optional_corpus
@result_options("jsonl")
def delimit(results: Results, **options: Any) -> None:
    """Find the idiom at the marker of each snippet. SNIPPETS is JSONL with `text`, or a snippet a line."""
    encoding = click.get_current_context().params["encoding"]
    results.write(api.delimit_idioms(encoding=encoding, **options), ("text", "idiom", "spans"))


@idioms.command(epilog=example("idioms evaluate gold.jsonl --corpus corpus/"))
@click.argument("gold", type=PATH)
@language_options
@count_options
@long_running
@optional_corpus
@result_options()
def evaluate(results: Results, **options: Any) -> None:
    """Score each method on GOLD, JSONL with `text` and `spans`: the paper's Table 1, and the ranker."""
    results.write(api.evaluate_idioms(**options))


@idioms.command(
    epilog=example("idioms find corpus/ --lexicon idioms.txt", "idioms find news.jsonl --lexicon idioms.txt --by year")
)
@required_lexicon
@language_options
@click.option("--summary", is_flag=True, help="Count each idiom instead of listing its occurrences.")
@by_option
@long_running
@corpus_options(metadata=True)
@result_options()
def find(results: Results, summary: bool, by: str | None, **options: Any) -> None:
    """Tag every occurrence of a lexicon's idioms, inflected and gapped."""
    from ..corpus.places import with_places
    from ..idioms.finding import FIND_COLUMNS, count_columns

    if summary or by:
        results.write(api.count_idioms(by=by, **options), count_columns(by))
    else:
        results.write(api.find_idioms(**options), with_places(FIND_COLUMNS, options["corpus"].fields))


@idioms.command(epilog=example("idioms coverage corpus/ --lexicon dictionary.txt"))
@required_lexicon
@language_options
@long_running
@corpus_options()
@result_options()
def coverage(results: Results, **options: Any) -> None:
    """The share of a dictionary's idioms that occur with each marker."""
    results.write(api.idiom_coverage(**options))


@click.command(epilog=example('search "pull * leg" corpus/ --sample 20'))
@click.argument("pattern")
@lang_option
@click.option("--exact", is_flag=True, help="Match only these forms, not other inflections.")
@click.option("--width", type=click.IntRange(0, 100), default=8, help="Tokens of context on each side.")
@click.option("--sample", type=POSITIVE, help="Keep so many lines, at random.")
@seed_option
@long_running
@corpus_options(metadata=True)
@result_options()
def search(results: Results, **options: Any) -> None:
    """Print concordance lines. In PATTERN, * is up to three words, _ is one, and dictionary notation works."""
    from ..corpus.places import with_places
    from ..idioms.concordance import COLUMNS

    results.write(api.search(**options), with_places(COLUMNS, options["corpus"].fields))
