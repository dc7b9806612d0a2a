"""fastmeta relations ..."""

from typing import Any

import click

import fastmeta as api

from .options import (
    POSITIVE,
    Results,
    corpus_options,
    example,
    folder_output,
    long_running,
    parser_option,
    result_options,
    seed_option,
)


@click.group(epilog=example("relations extract corpus/ -o relations.tsv"))
def relations() -> None:
    """Extract nouns' grammatical relations."""


@relations.command(epilog=example("relations extract corpus/ -o relations.tsv"))
@parser_option
@click.option("--min-count", type=POSITIVE, default=1, help="Leave out rarer rows.")
@long_running
@corpus_options()
@result_options()
def extract(results: Results, min_count: int, **options: Any) -> None:
    """Count (noun, relation, predicate) in raw text or CoNLL-U."""
    api.extract_relations(**options).write(results.output, results.form, min_count, options["threads"])


@relations.command(epilog=example("relations train treebank.conllu --lang pl -o extractor"))
@folder_output
@click.option("--lang", help="A language code, for the lemmas of words that the treebank lacks.")
@click.option("--epochs", type=POSITIVE, help="Passes over the treebank.  [default: 2 to 12, by its size]")
@seed_option
@long_running
@corpus_options(sharded=False)
def train(corpus: Any, **options: Any) -> None:
    """Learn an extractor from CoNLL-U, for use with --parser."""
    api.train_extractor(corpus, **options)


@relations.command(epilog=example("relations evaluate treebank.conllu"))
@parser_option
@long_running
@corpus_options()
@result_options()
def evaluate(results: Results, corpus: Any, **options: Any) -> None:
    """Score a parser on the raw text of a CoNLL-U treebank."""
    results.write(api.evaluate_extractor(corpus, **options))
