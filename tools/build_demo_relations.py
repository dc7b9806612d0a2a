"""Rebuild the demo's statistics: the rows of the most frequent nouns in a relations table."""

import sys
from collections import Counter

from fastmeta.data import FOLDER
from fastmeta.relations.table import COLUMNS
from fastmeta.support.results import write_rows
from fastmeta.support.tables import read_table

NOUNS, LEAST_COUNT = 2000, 2

if __name__ == "__main__":
    rows = [row for _, row in read_table(sys.argv[1], COLUMNS) if int(row["count"]) >= LEAST_COUNT]
    totals = Counter[str]()
    for row in rows:
        totals[row["noun"]] += int(row["count"])
    frequent = dict(totals.most_common(NOUNS))
    kept = sorted((row for row in rows if row["noun"] in frequent), key=lambda row: tuple(row.values()))
    write_rows(kept, COLUMNS, FOLDER / "demo" / "relations.tsv.xz", "tsv")
