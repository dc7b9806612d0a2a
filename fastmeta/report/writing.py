"""Runs both jobs on a corpus and writes the report."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..corpus.groups import count_words_by, require_field
from ..corpus.reader import Corpus, CorpusLike, as_corpus
from ..corpus.running import for_many_passes
from ..idioms.language import load_language
from ..metaphors.edited import EditedFindings
from ..metaphors.finding import find_metaphors
from ..metaphors.model.saved import Model, load_model
from ..metaphors.naming.word_lists import Domains
from ..support.errors import FastmetaError
from ..support.outputs import StrPath, check_output, files_named_by, forced, new_file
from ..support.rows import Row, listed
from ..support.tables import has_header, read_list
from .excerpts import FileNames
from .groups import Grouping
from .idioms import gather_idioms
from .metaphors import concept_graph, corrected_rows, gather_mappings
from .page import render_page

_READY_LANGUAGE, _FILES_LOOKED_AT = "en", 20


def _refuse_findings_as_text(corpus: Corpus) -> None:
    for file in corpus.inputs[:_FILES_LOOKED_AT]:
        if has_header(file.path, ("reject", "mapping", "source", "target", "noun_start")):
            raise FastmetaError(f"{file.name}: holds findings; give it as --findings, and their texts as the corpus")


def _metaphor_note(is_ready_model: bool, focus: dict[str, Any]) -> str:
    limits = [f"the {side} {', '.join(focus[side])}" for side in ("source", "target", "topic") if focus[side]]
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
    findings: EditedFindings | None = None,
    model: Model | StrPath | None = None,
    source: str | Sequence[str] = (),
    target: str | Sequence[str] = (),
    topic: str | Sequence[str] = (),
    domains: Domains | None = None,
    min_score: float | None = None,
    parser: StrPath = "fast",
    tmp: StrPath | None = None,
    force: bool = False,
    threads: int | None = None,
) -> Path:
    """Write a corpus's metaphors and idioms as one HTML file that works offline, and return its path.

    by: "file" or metadata fields, for the charts. lexicon: known idioms, shown beside the mined ones.
    findings: a corrected table of this corpus's metaphors, to show instead of finding them again.
    force: replace the output even if it is no report of ours.
    Outside English, metaphors need a `model`. The other options are those of `find_metaphors` and `mine_idioms`.
    """
    corpus, fields = as_corpus(corpus, domains, findings, lexicon), list(dict.fromkeys(listed(by))) or ["file"]
    if str(output) == "-":
        raise FastmetaError("a report needs a file to be written to, such as report.html")
    metadata = corpus.metadata.name if corpus.metadata else None
    with forced(force):
        check_output(
            output, [*corpus.files, *files_named_by(findings, metadata, lang, lexicon, model, domains, parser)]
        )
    _refuse_findings_as_text(corpus)
    focus: dict[str, Any] = {
        "source": listed(source),
        "target": listed(target),
        "topic": listed(topic),
        "domains": domains,
        "min_score": min_score,
    }
    is_english = load_language(lang, markers).lemmas == _READY_LANGUAGE
    loaded = load_model(model) if model is not None or is_english else None
    if findings is not None and any(focus.values()):
        raise FastmetaError("--findings are shown as they are; choose sources, targets and scores when finding them")
    if not loaded and (any(focus.values()) or findings is not None):
        raise FastmetaError("the ready metaphor model is English; give a --model for this language")
    known, files = read_list(lexicon, "idiom") if lexicon else [], FileNames(corpus.files)

    with for_many_passes(corpus.replace(wanted_fields=fields), tmp, output) as texts:
        rows: Iterable[Row] | None = None
        if findings is not None:
            rows = list(corrected_rows(findings, texts, fields))
        elif loaded:
            rows = find_metaphors(texts, model=loaded, parser=parser, threads=threads, **focus)
        sizes = count_words_by(texts, fields, threads)
        for field, size in zip(fields, sizes, strict=True):
            require_field(field, size)
        groupings = [Grouping(field, size, files) for field, size in zip(fields, sizes, strict=True)]
        data = {
            "words": sizes[0].total(),
            "files": files.names,
            "groupings": [{"field": each.field, "names": each.names, "words": each.words} for each in groupings],
            "mappings": None if rows is None else gather_mappings(rows, groupings, files),
            "graph": concept_graph(loaded) if loaded else None,
            "idioms": gather_idioms(texts, known, groupings, files, lang=lang, markers=markers, threads=threads),
        }
        notes = [_metaphor_note(model is None, focus)] if loaded else []
        notes = notes if findings is None else ["Metaphors come from a table of findings, which may have been edited."]
        notes += [f"Bad lines, records or files skipped: {corpus.skipped_count:,}."] * bool(corpus.skipped_count)
        others = len(files.names) - 1
        with forced(force), new_file(output) as draft:
            draft.write_bytes(
                render_page(title or files.names[0] + f" and {others:,} more" * bool(others), notes, data)
            )
    return Path(output)
