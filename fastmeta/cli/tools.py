"""fastmeta demo and fastmeta profile"""

import os
from typing import Any

import click

import fastmeta as api

from ..support.choices import KERNELS
from .options import PATH, Results, example, force_option, long_running, note, result_options


@click.command(epilog=example("demo", "demo -o results"))
@click.option("-o", "--output", type=PATH, help="Also write the full results and a report into this folder.")
@force_option
@long_running
def demo(output: str | None, threads: int | None) -> None:
    """Run both jobs on a small sample, with no network."""
    from ..demo import REPORT, run_demo
    from ..support.results import write_rows

    for title, rows, columns in run_demo(output, threads):
        write_rows(rows, columns, None, "table", title)
    if output:
        note(f"Open {os.path.join(output, REPORT)} in a browser.")


@click.command(epilog=example("profile", "profile jsd --input relations.tsv --format json"))
@click.argument("kernels", nargs=-1, type=click.Choice(KERNELS), metavar="[KERNEL]...")
@click.option(
    "--input", "sample_from", type=PATH, help="Your own corpus; for jsd and factorize, also a relations table."
)
@long_running
@result_options()
def profile(results: Results, kernels: tuple[str, ...], sample_from: str | None, threads: int | None) -> None:
    """Measure kernels on this machine: tokenize, ngrams, phrases, relations, jsd and factorize."""
    rows: list[dict[str, Any]] = api.profile_kernels(kernels, source=sample_from, threads=threads)
    if results.form == "table":
        rows = [{"measure": measure} | {row["kernel"]: row[measure] for row in rows} for measure in list(rows[0])[1:]]
    results.write(rows)
