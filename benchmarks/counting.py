"""N-gram counts, lookups and phrase counts. Peers get ready ids in memory; fastmeta starts from raw text."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import marisa_trie
import numpy as np
import polars as pl
import tokengrams
from harness import Result, best_time, fastmeta_command, run_command

import fastmeta
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.ngrams.phrase_counts import Paths
from fastmeta.ngrams.streaming import StreamCounter

ORDER, LOOKUPS, SNIPPETS, LONGEST_PHRASE = 5, 1_000_000, 30_000, 8


def token_ids(text: Path, vocabulary: Vocabulary) -> np.ndarray:
    return np.concatenate(list(fastmeta.Corpus(text).map(lambda block: block.own_ids.copy(), vocabulary, None, "")))


def shifted(ids: np.ndarray, order: int) -> pl.DataFrame:
    padded = np.pad(ids, (0, order))
    return pl.DataFrame({f"w{k}": padded[k : k + len(ids)] for k in range(order)})


def polars_ngrams(table: pl.DataFrame, engine: str) -> list[int]:
    sizes = []
    for order in range(1, ORDER + 1):
        words = table.columns[:order]
        counts = table.lazy().select(words).filter(*(pl.col(word) > 0 for word in words)).group_by(words).len()
        sizes.append(counts.collect(engine=engine).height)
    return sizes


def duckdb_ngrams(table: pl.DataFrame) -> list[int]:
    database, sizes = duckdb.connect(), []
    database.register("tokens", table.to_arrow())
    for order in range(1, ORDER + 1):
        words = table.columns[:order]
        inside = " and ".join(f"{word} > 0" for word in words)
        query = f"select {', '.join(words)}, count(*) from tokens where {inside} group by all"
        sizes.append(database.sql(query).to_arrow_table().num_rows)
    return sizes


def count_ngrams(data: Path, text: Path, work: Path) -> Iterator[Result]:
    vocabulary = Vocabulary()
    ids = token_ids(text, vocabulary)
    ours = run_command(fastmeta_command("ngrams", "count", text, "-o", work / "index"), 3)[0]
    index, table, job = fastmeta.NgramIndex(work / "index"), shifted(ids, ORDER), "Count 1- to 5-grams, whole command"
    peers = {
        "Polars": [lambda e=engine: polars_ngrams(table, e) for engine in ("streaming", "in-memory")],
        "DuckDB": [lambda: duckdb_ngrams(table)],
    }
    for peer, forms in peers.items():
        sizes = []
        theirs = min(best_time(lambda form=form, sizes=sizes: sizes.append(form()), 1) for form in forms)
        assert all(each == index.ngrams for each in sizes)
        yield Result(job, ours, peer, theirs, "same distinct n-grams of each order")

    words, built = vocabulary.words(), []
    ours = best_time(lambda: fastmeta.count_ngram_ids(ids, words, work / "from_ids"))
    ids.tofile(work / "ids.bin")
    theirs = best_time(
        lambda: built.append(
            tokengrams.MemmapIndex.build(str(work / "ids.bin"), str(work / "ids.idx"), vocab=max(len(words), 1 << 17))
        ),
        2,
    )
    random = np.random.default_rng(0)
    spans = [
        ids[start : start + length]
        for start, length in zip(
            random.integers(len(ids), size=LOOKUPS), random.integers(1, ORDER + 1, LOOKUPS), strict=True
        )
    ]
    spans = [span.tolist() for span in spans if span.all()]
    phrases = [" ".join(map(words.__getitem__, span)) for span in spans]
    assert fastmeta.NgramIndex(work / "from_ids").lookup(phrases[:2000]) == [
        built[-1].count(span) for span in spans[:2000]
    ]
    yield Result("Index ready ids", ours, "tokengrams", theirs, "same counts of 2,000 phrases")

    fastmeta.export_ngrams(work / "from_ids", work / "counts.marisa")
    trie, answers = marisa_trie.RecordTrie("<Q").load(str(work / "counts.marisa")), []
    theirs = best_time(lambda: answers.append(list(map(trie.get, phrases))), 2)
    assert fastmeta.NgramIndex(work / "from_ids").lookup(phrases) == [found[0][0] for found in answers[0]]
    yield Result(
        f"Look up {len(phrases):,} phrases",
        best_time(lambda: index.lookup(phrases)),
        "marisa-trie",
        theirs,
        "same counts",
    )


def count_phrases(data: Path, text: Path, work: Path) -> Iterator[Result]:
    """The phrases that snippets ask about: every prefix from nine starts in each."""
    vocabulary = Vocabulary()
    ids = token_ids(text, vocabulary)
    starts = (np.random.default_rng(0).integers(len(ids) - 20, size=SNIPPETS)[:, None] + np.arange(9)).ravel()
    rows = ids[starts[:, None] + np.arange(LONGEST_PHRASE)]
    rows = rows[rows.all(1)]
    paths, counted = Paths(rows.ravel(), np.arange(0, rows.size + 1, LONGEST_PHRASE)), []
    ours = best_time(
        lambda: counted.append(StreamCounter(fastmeta.Corpus(text), vocabulary, None).count(paths)[0].counts)
    )
    counts, table = counted[0].reshape(rows.shape), shifted(ids, LONGEST_PHRASE)
    wanted = pl.DataFrame(rows, schema=table.columns, orient="row")
    expected = [
        int(counts[np.unique(rows[:, : k + 1], axis=0, return_index=True)[1], k].sum()) for k in range(LONGEST_PHRASE)
    ]

    def by_polars() -> None:
        alive = table
        for k in range(LONGEST_PHRASE):
            words = table.columns[: k + 1]
            alive = (
                alive.lazy()
                .join(wanted.lazy().select(words).unique(), on=words, how="semi")
                .collect(engine="streaming")
            )
            assert alive.group_by(words).len()["len"].sum() == expected[k]

    def by_duckdb() -> None:
        database, alive = duckdb.connect(), table.to_arrow()
        database.register("wanted", wanted.to_arrow())
        for k in range(LONGEST_PHRASE):
            words = ", ".join(table.columns[: k + 1])
            database.register("alive", alive)
            alive = database.sql(f"select * from alive semi join wanted using ({words})").to_arrow_table()
            database.register("alive", alive)
            assert (
                database.sql(f"select sum(n) from (select count(*) n from alive group by {words})").fetchall()[0][0]
                == expected[k]
            )

    for peer, run in (("Polars", by_polars), ("DuckDB", by_duckdb)):
        yield Result(
            f"Count the phrases of {SNIPPETS:,} snippets", ours, peer, best_time(run, 1), "same totals at each length"
        )
