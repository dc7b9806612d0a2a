"""Runs both jobs on a corpus and writes the report."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..corpus.groups import count_words_by, require_field
from ..corpus.jobs import resumable
from ..corpus.reader import CorpusLike, as_corpus
from ..idioms.language import load_language
from ..metaphors.domains import Domains
from ..metaphors.finding import find_metaphors
from ..metaphors.model import Model, load_model
from ..support.errors import FastmetaError
from ..support.outputs import StrPath, check_output, new_file
from ..support.tables import read_list
from .excerpts import Places
from .groups import Grouping
from .idioms import gather_idioms
from .metaphors import concept_graph, gather_mappings
from .page import render_page

_READY_LANGUAGE = "en"


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _files_of(*options: object) -> Iterator[Path]:
    for path in (Path(option) for option in options if isinstance(option, str | os.PathLike)):
        yield from path.iterdir() if path.is_dir() else [path]


def _metaphor_note(is_ready_model: bool, focus: dict[str, Any]) -> str:
    limits = [f"the {side} {', '.join(focus[side])}" for side in ("source", "target") if focus[side]]
    limits += ["custom domains"] * bool(focus["domains"])
    limits += [f"scores from {focus['min_score']}"] * (focus["min_score"] is not None)
    model = "the ready English model" if is_ready_model else "a custom model"
    return f"Metaphors were found by {model}" + (f", and kept to {' and '.join(limits)}." if limits else ".")


def write_report(
    corpus: CorpusLike,
    output: StrPath,
    *,
    by: str | Sequence[str] = "file",
    title: str | None = None,
    lang: StrPath = "en",
    lexicon: StrPath | Iterable[str] | None = None,
    markers: Sequence[str] = (),
    model: Model | StrPath | None = None,
    source: str | Sequence[str] = (),
    target: str | Sequence[str] = (),
    domains: Domains | None = None,
    min_score: float | None = None,
    parser: StrPath = "fast",
    tmp: StrPath | None = None,
    threads: int | None = None,
) -> Path:
    """Write a corpus's metaphors and idioms as one HTML file that works offline, and return its path.

    by: "file" or metadata fields, for the charts. lexicon: known idioms, shown beside the mined ones.
    Outside English, metaphors need a `model`. The other options are those of `find_metaphors` and `mine_idioms`.
    """
    corpus, fields = as_corpus(corpus), _listed(by) or ["file"]
    if str(output) == "-":
        raise FastmetaError("a report needs a file to be written to, such as report.html")
    metadata = corpus.metadata.name if corpus.metadata else None
    check_output(output, [*corpus.files, *_files_of(metadata, lang, lexicon, model, domains, parser)])
    focus: dict[str, Any] = {
        "source": _listed(source),
        "target": _listed(target),
        "domains": domains,
        "min_score": min_score,
    }
    is_english = load_language(lang, markers).lemmas == _READY_LANGUAGE
    loaded = load_model(model) if model is not None or is_english else None
    if not loaded and any(focus.values()):
        raise FastmetaError("the ready metaphor model is English; give a --model for this language")
    known, places = read_list(lexicon, "idiom") if lexicon else [], Places(corpus.files)

    with resumable(corpus.replace(wanted_fields=fields), "", tmp, output) as kept, kept.rereadable(tmp) as texts:
        findings = find_metaphors(texts, model=loaded, parser=parser, threads=threads, **focus) if loaded else None
        sizes = count_words_by(texts, fields, threads)
        for field, size in zip(fields, sizes, strict=True):
            require_field(field, size)
        groupings = [Grouping(field, size, places) for field, size in zip(fields, sizes, strict=True)]
        mappings = gather_mappings(findings, groupings, places) if findings else None
        idioms = gather_idioms(texts, known, groupings, places, lang=lang, markers=markers, threads=threads)

    notes = [_metaphor_note(model is None, focus)] if loaded else []
    notes += [f"Bad lines, records or files skipped: {corpus.skipped_count:,}."] * bool(corpus.skipped_count)
    data = {
        "words": sizes[0].total(),
        "files": places.names,
        "groupings": [{"field": each.field, "names": each.names, "words": each.words} for each in groupings],
        "mappings": mappings,
        "graph": concept_graph(loaded) if loaded else None,
        "idioms": idioms,
    }
    others = len(places.names) - 1
    with new_file(output) as draft:
        draft.write_bytes(render_page(title or places.names[0] + f" and {others:,} more" * bool(others), notes, data))
    return Path(output)
