"""Time each kernel beside its peers, check that the answers agree, and rewrite those rows of docs/performance.md."""

import argparse
import os
import re
import shutil
import tempfile
from pathlib import Path

from xopen import xopen

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
BENCHMARKS = {
    "count_ngrams": "counting",
    "count_phrases": "counting",
    "jsd": "graphs",
    "factorization": "graphs",
    "relations": "parsing",
    "metaphors": "detection",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with en/, relations/ and treebanks/")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    arguments = parser.parse_args()
    # These would hold the peers' BLAS back, and must go before NumPy loads.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder) / "news.txt"
        with xopen(next(arguments.data.glob("en/news.txt*")), "rb") as packed, text.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        for name in arguments.only:
            for result in getattr(__import__(BENCHMARKS[name]), name)(arguments.data, text, Path(folder)):
                print(result.markdown(), flush=True)
                page, row = (
                    PAGE.read_text("utf-8"),
                    rf"(?m)^\| {re.escape(result.job)} \|[^|]*\| {re.escape(result.peer)} \|.*$",
                )
                page, replaced = re.subn(row, result.markdown(), page)
                PAGE.write_text(
                    page
                    if replaced
                    else page.replace("\n<!-- end of peers -->", f"{result.markdown()}\n\n<!-- end of peers -->"),
                    "utf-8",
                )
