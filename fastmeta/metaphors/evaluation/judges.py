"""Sheets for people to judge findings on, and their verdicts."""

from collections.abc import Iterator

import numpy as np

from ...support.errors import FastmetaError
from ...support.outputs import StrPath
from ...support.rows import Row
from ...support.sampling import sample_in_order
from ...support.tables import read_table
from .labels import Measure, verdict


def judgement_measures(path: StrPath) -> Iterator[Measure]:
    """Precision averaged over the judges, and Siegel & Castellan's kappa. Unfilled rows and columns are left out."""
    rows = list(read_table(path, ["judge_1"]))
    judges = sorted({column for _, row in rows for column, cell in row.items() if column.startswith("judge_") and cell})
    votes = np.array(
        [[verdict(row[judge], place) for judge in judges] for place, row in rows if all(map(row.get, judges))]
    )
    if not votes.size:
        raise FastmetaError(f"{path}: no row has been judged; write 1 or 0 under each judge")
    yield "precision", votes.mean(), len(votes)
    yes, size, chance = votes.sum(1), len(judges), votes.mean() ** 2 + (1 - votes.mean()) ** 2
    if size > 1 and chance < 1:
        agreement = np.mean((yes * (yes - 1) + (size - yes) * (size - yes - 1)) / (size * (size - 1)))
        yield "kappa", (agreement - chance) / (1 - chance), len(votes)


def judging_sheet(table: StrPath, size: int, *, judges: int = 2, seed: int = 0) -> list[Row]:
    """A random sample of a file of findings or associations, without scores, with an empty column for each judge."""
    shown = ("id", "mapping", "targets", "expression", "sentence")
    rows = [
        {column: row[column] for column in shown if column in row}
        for _, row in sample_in_order(read_table(table, ["mapping"]), size, seed)
    ]
    if not rows:
        raise FastmetaError(f"{table}: the table has no rows")
    blanks = {f"judge_{number + 1}": "" for number in range(judges)}
    return [blanks | rows[at] for at in np.random.default_rng(seed).permutation(len(rows))]
