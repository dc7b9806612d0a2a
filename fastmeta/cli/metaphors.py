"""fastmeta metaphors ..."""

from typing import Any

import click

import fastmeta as api

from ..support.choices import ANNOTATED_FORMATS, METAPHOR_METHODS
from .options import (
    PATH,
    POSITIVE,
    SHARE,
    Results,
    by_option,
    corpus_options,
    example,
    folder_output,
    long_running,
    note,
    parser_option,
    result_options,
    seed_option,
    together,
    watch_options,
)

METHOD = click.Choice(METAPHOR_METHODS)
model_option = click.option("--model", type=PATH, help="A model from `learn`.  [default: the ready English one]")
method_option = click.option(
    "--method",
    type=METHOD,
    help="paper is Shutova & Sun's; agg and wordnet are its baselines.  [default: context, else transfer]",
)
focus_options = together(
    click.option("--source", multiple=True, help="Only this source: a domain, a frame, or a word of one."),
    click.option("--target", multiple=True, help="Only this target: a noun, a name, or one of your --domains."),
    click.option("--topic", multiple=True, help="Only targets of this topic, such as migration."),
    click.option("--domains", type=PATH, help='Your own word lists, in lines such as "WAR: battle, attack".'),
    click.option("--min-score", type=SHARE, help="Higher is more precise; 0 shows every candidate.  [default: 0.5]"),
)
# What fits a terminal's width.
_SHOWN = ("mapping", "expression", "score", "literal", "sentence", "file", "line")


@click.group(epilog=example("metaphors find speeches/ --summary"))
def metaphors() -> None:
    """Find conceptual metaphors and their expressions."""


@metaphors.command(
    epilog=example(
        "metaphors find speeches/ -o found.csv", "metaphors find speeches/ --target economy --summary --by file"
    )
)
@model_option
@focus_options
@click.option("--summary", is_flag=True, help="Rank the mappings instead of listing expressions.")
@by_option
@method_option
@parser_option
@long_running
@corpus_options(metadata=True)
@result_options()
def find(results: Results, summary: bool, by: str | None, **options: Any) -> None:
    """List metaphorical expressions, each with its mapping and sentence."""
    from ..metaphors.summary import summary_columns

    findings = api.find_metaphors(**options)
    if summary or by:
        results.write(findings.summary(by), summary_columns(by))
    else:
        results.write(findings, _SHOWN if results.form == "table" else findings.columns)


@metaphors.command(epilog=example("metaphors tag speeches/ -o words.csv", "metaphors tag speeches/ -o tagged.conllu"))
@click.option("--min-score", type=SHARE, help="Higher is more precise; 0 shows every word.  [default: 0.35]")
@long_running
@corpus_options(metadata=True)
@result_options(more=ANNOTATED_FORMATS)
def tag(results: Results, **options: Any) -> None:
    """List every metaphorically used word, or mark them in CoNLL-U or vertical text."""
    words = api.tag_metaphors(**options)
    if results.form in ANNOTATED_FORMATS:
        results.write_text(words.annotated(results.form))
    else:
        results.write(words, words.columns)


@metaphors.command(epilog=example("metaphors domains", "metaphors domains water"))
@click.argument("name", required=False)
@click.option("--topic", is_flag=True, help="NAME is a topic, although a source domain has that name too.")
@result_options()
def domains(results: Results, **options: Any) -> None:
    """List the source domains and topics, or the words of one."""
    results.write(api.list_domains(**options))


@metaphors.command(epilog=example("metaphors summarize found.csv speeches/ --by file"))
@click.argument("findings", type=PATH)
@by_option
@long_running
@corpus_options(click.argument("corpus", nargs=-1, type=PATH), metadata=True)
@result_options()
def summarize(results: Results, **options: Any) -> None:
    """Rank the mappings of an edited table, less the rows marked in `reject`. CORPUS supplies word counts."""
    from ..metaphors.summary import summary_columns

    results.write(api.summarize_metaphors(**options), summary_columns(options["by"]))


@metaphors.command(epilog=example("metaphors associations fire disease --features"))
@click.argument("nouns", nargs=-1, required=True)
@model_option
@method_option
@click.option(
    "--level", type=POSITIVE, help="Of the concept graph; higher is coarser.  [default: by its clusters' size]"
)
@click.option("-n", "--top", type=POSITIVE, default=5, help="Target domains for each noun.")
@click.option("--features", is_flag=True, help="Show the predicates that carry each mapping.")
@watch_options
@result_options()
def associations(results: Results, features: bool, **options: Any) -> None:
    """List the target domains of source nouns."""
    from ..metaphors.associations.listing import COLUMNS

    results.write(api.find_associations(features=15 * features, **options), [*COLUMNS, *["features"] * features])


@metaphors.command(epilog=example("metaphors score pairs.tsv"))
@click.argument("pairs", type=PATH)
@model_option
@long_running
@result_options()
def score(results: Results, **options: Any) -> None:
    """Add `score` and `metaphor` to a table of noun, relation and predicate."""
    results.write(api.score_pairs(**options))


@metaphors.command(epilog=example("metaphors learn corpus/ -o model"))
@folder_output
@click.option("--nouns", type=POSITIVE, default=2000, help="In the concept graph.")
@click.option("--clusters", type=POSITIVE, default=800, help="At its first level.")
@click.option("--lang", default="en", help="en, pl, or a file of seed words.")
@parser_option
@seed_option
@long_running
@corpus_options()
def learn(corpus: Any, **options: Any) -> None:
    """Learn a model from text, CoNLL-U or relation tables."""
    model = api.learn_metaphors(corpus, **options)
    note(f"{options['output']}: {model.graph_size:,} nouns in {len(model.links)} levels")


@metaphors.command(
    epilog=example("metaphors evaluate --pairs pairs.tsv", "metaphors evaluate --sample-from found.csv -o sheet.csv")
)
@model_option
@click.option("--method", "methods", type=METHOD, multiple=True, help="[default: all that can run]")
@click.option("--mappings", type=PATH, help="Columns source and target: specificity and recall.")
@click.option("--frames", type=PATH, help="Columns frame and lexical_units: the words of those domains.")
@click.option("--features", type=PATH, help="Columns source and predicate: recall of salient features.")
@click.option("--pairs", type=PATH, multiple=True, help="Columns noun, relation, predicate and label: F1.")
@click.option("--verbs", type=PATH, help="Columns sentence, position and label: F1 in context.")
@click.option("--words", type=PATH, help="JSONL with words, labels and tags: F1 of `tag`.")
@click.option("--uses", type=PATH, help="JSONL with text, start, end, label and sources: how `find` does.")
@click.option("--judgements", type=PATH, help="A filled sheet: precision and kappa.")
@click.option("--sample-from", type=PATH, help="Write a sheet for judges from these findings or associations.")
@click.option("--sample", type=POSITIVE, default=200, help="Rows in the sheet.")
@click.option("--judges", type=POSITIVE, default=2, help="Columns for judges in the sheet.")
@seed_option
@parser_option
@long_running
@result_options()
def evaluate(results: Results, sample_from: str | None, sample: int, judges: int, seed: int, **options: Any) -> None:
    """Measure a model against gold lists or judges."""
    if sample_from:
        results.write(api.judging_sheet(sample_from, sample, judges=judges, seed=seed))
    else:
        results.write(api.evaluate_metaphors(**options))
