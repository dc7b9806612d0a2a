"""Time and peak memory of whole commands on large inputs made from real text. Needs 20 GB of disk."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import fastmeta_command, run_command

import fastmeta
from fastmeta.corpus.vocabulary import Vocabulary
from fastmeta.kernels.tokenize import join_ranges
from fastmeta.support.threads import slices

MARKERS = ("proverbial", "proverbially", "literally", "called", "figuratively", "metaphorically")
Run = tuple[str, list]
random = np.random.default_rng(0)


def write_copies(corpus: Path, path: Path, copies: int, markers: int) -> None:
    """Each later copy swaps words of like frequency, which makes its n-grams new. Only planted markers remain."""
    vocabulary = Vocabulary()
    ids = np.concatenate(list(fastmeta.Corpus(corpus).map(lambda block: block.own_ids.copy(), vocabulary, None, "")))
    ids[np.isin(ids, vocabulary.ids(MARKERS))] = vocabulary.id("very")
    marker, by_rank = vocabulary.id("proverbial"), np.argsort(-np.bincount(ids))[12:]
    text, starts, ends = vocabulary.spellings(slice(None))
    by_rank = by_rank[(by_rank != marker) & (by_rank > 0)][:100_000]
    with path.open("wb") as file:
        for copy in range(copies):
            swap = np.arange(len(vocabulary))
            swap[by_rank] = by_rank[
                np.lexsort((random.random(len(by_rank)) * (copy > 0), np.arange(len(by_rank)) // 40))
            ]
            for part in slices(len(ids), 1 << 22):
                words = swap[ids[part]]
                words[random.random(len(words)) < markers / copies / len(ids)] = marker
                spelled = join_ranges(text, starts[words], ends[words])
                spelled[spelled == 0xFF] = np.where(words == 0, ord("\n"), ord(" "))
                file.write(spelled.tobytes().replace(b"\n", b"\n\n"))


def counting(data: Path, work: Path) -> Iterator[Run]:
    yield "ngrams count, data/en", ["ngrams", "count", data / "en", "-o", work / "index"]
    yield "the same, --memory 200M", ["ngrams", "count", data / "en", "-o", work / "index", "--memory", "200M"]
    write_copies(data / "en", text := work / "ten.txt", 10, 30_000)
    yield (
        f"ngrams count, ten times that ({text.stat().st_size / 1e9:.1f} GB)",
        ["ngrams", "count", text, "-o", work / "index"],
    )
    yield "idioms mine --method paper, the same text, 30,000 snippets", ["idioms", "mine", text, "--method", "paper"]
    text.unlink()


def junk(data: Path, work: Path) -> Iterator[Run]:
    with (text := work / "junk.txt").open("wb") as file:
        for _ in range(50):
            letters = random.integers(ord("a"), ord("z") + 1, (100_000, 10, 13), np.uint8)
            letters[:, :, -1], letters[:, -1, -2:] = ord(" "), (ord("."), ord("\n"))
            file.write(letters.tobytes())
    yield "ngrams count, 50M junk types", ["ngrams", "count", text, "-o", work / "index"]


def snippets(data: Path, work: Path) -> Iterator[Run]:
    write_copies(data / "en", text := work / "marked.txt", 1, 1_000_000)
    with (lines := work / "snippets.txt").open("w", encoding="utf-8") as file:
        file.writelines("{left} {match} {right}\n".format(**row) for row in fastmeta.search("proverbial", text))
    for method in ("paper", "ranker"):
        yield f"idioms mine --method {method}, 1M snippets", ["idioms", "mine", text, "--method", method]
        yield (
            f"idioms delimit --method {method}, 1M snippets",
            ["idioms", "delimit", lines, "--corpus", text, "--method", method],
        )


def nouns(data: Path, work: Path) -> Iterator[Run]:
    """Nouns beyond the ready model's are thinned copies of its nouns, with their rows drawn afresh."""
    model, relations = fastmeta.load_model(), ("subj", "obj", "iobj", "amod", "nmod", "cop")
    entries = model.counts.tocoo()
    features = np.array(
        [f"\t{relations[r]}\t{p}\t" for r, p in zip(model.relations, model.predicates, strict=True)], object
    )
    with (table := work / "relations.tsv").open("w", encoding="utf-8") as file:
        file.write("noun\trelation\tpredicate\tcount\n")
        for copy, suffix in enumerate(("", "xa", "xb", "xc")):
            counts = random.poisson(entries.data / (1 + copy))
            names, kept = np.array([noun + suffix for noun in model.nouns], object), counts > 0
            file.writelines(
                names[entries.col[kept]] + features[entries.row[kept]] + counts[kept].astype(str).astype(object) + "\n"
            )
    for size, clusters in ((2000, 800), (10_000, 2000), (50_000, 5000)):
        yield (
            f"metaphors learn --nouns {size} --clusters {clusters}",
            ["metaphors", "learn", table, "-o", work / "model", "--nouns", size, "--clusters", clusters],
        )


def everyday(data: Path, work: Path) -> Iterator[Run]:
    english, lexicon = data / "en", data / "gold" / "lexicon_en.txt"
    yield "relations extract, data/en", ["relations", "extract", english]
    yield "metaphors learn, data/en", ["metaphors", "learn", english, "-o", work / "model"]
    yield "metaphors find, data/en", ["metaphors", "find", english]
    for method in ("paper", "ranker"):
        yield f"idioms mine --method {method}, data/en", ["idioms", "mine", english, "--method", method]
    yield "idioms find, data/en, 8,887 entries", ["idioms", "find", english, "--lexicon", lexicon]
    yield "search, data/en", ["search", "pull * leg", english]


if __name__ == "__main__":
    groups = {group.__name__: group for group in (everyday, counting, junk, snippets, nouns)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with en/ and gold/")
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            for label, command in groups[name](arguments.data, Path(folder)):
                print("| {} | {:.1f} | {:,.0f} |".format(label, *run_command(fastmeta_command(*command))), flush=True)
