"""fastmeta report"""

from typing import Any

import click

import fastmeta as api

from .idioms import language_options
from .metaphors import model_option
from .options import PATH, SHARE, corpus_options, example, long_running, note, parser_option, tmp_option


@click.command(epilog=example("report speeches/ -o report.html", "report news.jsonl --by year -o report.html"))
@click.option("-o", "--output", required=True, type=PATH, help="The HTML file to write.")
@click.option("--by", multiple=True, metavar="FIELD", help="Chart by this metadata field; repeatable.  [default: file]")
@click.option("--title", help="The page's heading.  [default: the first file's name]")
@language_options
@click.option("--lexicon", type=PATH, help="Known idioms, to show beside the mined ones.")
@model_option
@click.option("--source", multiple=True, help="Only metaphors from this noun or domain.")
@click.option("--target", multiple=True, help="Only metaphors for this noun, name or domain.")
@click.option("--domains", type=PATH, help="Your own word lists, as for `metaphors find`.")
@click.option("--min-score", type=SHARE, help="Of metaphors, as for `metaphors find`.")
@parser_option
@tmp_option
@long_running
@corpus_options(metadata=True)
def report(**options: Any) -> None:
    """Write a corpus's metaphors and idioms as one HTML file that works offline."""
    note(f"Open {api.write_report(**options)} in a browser.")
