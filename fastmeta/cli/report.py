"""fastmeta report"""

from typing import Any

import click

import fastmeta as api

from .idioms import language_options
from .metaphors import focus_options, model_option
from .options import PATH, corpus_options, example, force_option, long_running, note, parser_option


@click.command(epilog=example("report speeches/ -o report.html", "report news.jsonl --by year -o report.html"))
@click.option("-o", "--output", required=True, type=PATH, help="The HTML file to write.")
@force_option
@click.option("--by", multiple=True, metavar="FIELD", help="Chart by this metadata field; repeatable.  [default: file]")
@click.option("--title", help="The page's heading.  [default: the first file's name]")
@language_options
@click.option("--lexicon", type=PATH, help="Known idioms, to show beside the mined ones.")
@click.option("--findings", type=PATH, help="A corrected table from `metaphors find`, to show instead.")
@model_option
@focus_options
@parser_option
@long_running
@corpus_options(metadata=True)
def report(**options: Any) -> None:
    """Write a corpus's metaphors and idioms as one HTML file that works offline."""
    note(f"Open {api.write_report(**options)} in a browser.")
