"""Tells a file's format from its name, or where that says only "text", from how it opens."""

import re

from ..support.text_files import UnreadableError, content_suffix
from .sources import Source

SUFFIXES = {
    **dict.fromkeys([".txt", ".text", ".md"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv"], "table"),
    **dict.fromkeys([".conllu", ".conll", ".conllup", ".cupt"], "conllu"),
    **dict.fromkeys([".vert", ".vrt"], "vertical"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".xml", ".tei"], "xml"),
    **dict.fromkeys([".srt", ".vtt", ".ass", ".ssa"], "subtitles"),
    **{f".{name}": name for name in ("parquet", "wet", "docx")},
}
_NOT_TEXT = (
    ".pdf .doc .rtf .odt .epub .xls .xlsx .ppt .pptx .zip .tar .tgz .7z .rar .png .jpg .jpeg .gif .mp3 .mp4 .warc"
)
_OPENING_BYTES = 1 << 13
_PROLOGUE = r"\s*(<\?xml[^>]*>\s*|<!--[^>]*-->\s*)*"
_OPENINGS = {
    "jsonl": r'\s*\{\s*"[^"\n]*"\s*:',
    "parquet": "PAR1\x15",
    "wet": r"WARC/1\.",
    "conllu": r"\s*(# *global\.columns *=|(#.*\n)*1(-\d+)?(\t[^\t\n]*){9}\n)",
    "subtitles": r"\s*(WEBVTT\s|\d+ *\n\d+:\d\d:\d\d[,.]\d+ *-->)",
    "html": _PROLOGUE + r"(?i:<!doctype html|<html[\s>])",
    "xml": r"\s*<\?xml\s|" + _PROLOGUE + r"<(TEI|teiCorpus|bncDoc)\b",
}
_NUMBERED_LINES = r"\s*\d+\t[^\t\n]+\n\s*(\d+\t|$)"
_TAG_LINE = re.compile(r"</?[a-zA-Z?!][^\t]*>\s*")
_SENTENCE_LINE = re.compile(r"^<(s|sentence)[\s>]", re.MULTILINE)
# A token may be "New York", but three words in a cell are more likely prose.
_PROSE = re.compile(r"[^\s]+ +[^\s]+ +\S")
# The lists of words, sources and co-occurrences that come with each of Leipzig's sentence files.
_LEIPZIG_LIST = re.compile(r"(?<![a-z])(words|sources|co_[ns]|inv_(w|so)|meta|import)\.(txt|sql)(?=(\.\w+)?$)")


def named_format(suffix: str) -> str | None:
    """The format, if the suffix settles it. Vertical files are often named .xml."""
    return None if (named := SUFFIXES.get(suffix, "text")) in ("text", "xml") else named


def leipzig_sentences_for(name: str) -> str | None:
    """For a file that is named like one of Leipzig's lists, the name of its sentence file."""
    sentences, found = _LEIPZIG_LIST.subn("sentences.txt", name)
    return sentences if found else None


def _is_vertical(lines: list[str], file: str) -> bool:
    """Only one column of such a file is read, so prose in any must not pass for annotation."""
    rows = [line for line in lines if line.strip() and not _TAG_LINE.fullmatch(line.strip())]
    if not rows or not _TAG_LINE.fullmatch(lines[0]) or "><" in "".join(rows[0].split()):
        return False
    has_sentences = bool(_SENTENCE_LINE.search("\n".join(lines)))
    if "\t" not in rows[0].strip():
        return has_sentences and not any(re.search(r"\s|<\w", row) for row in rows)
    prose = sum(bool(_PROSE.search(row)) for row in rows)
    if prose and 2 * prose < len(rows) and not has_sentences:
        raise UnreadableError(f"{file}: may be vertical, or prose with tabs; say which with --input-format")
    return 2 * prose < len(rows)


def _is_table(header: str, source: Source) -> bool:
    """Excel saves "Unicode text" and "Text (tab delimited)" as .txt."""
    names = tuple(cell.strip('"') for cell in header.strip().split("\t"))
    return len(names) > 1 and not _PROSE.search(names[-1]) and source.text_key(names) is not None


def format_of(source: Source) -> str:
    suffix = content_suffix(source.name)
    if suffix in _NOT_TEXT.split():
        raise UnreadableError(f"{source.name}: a {suffix} file is not text; convert it to text or leave it out")
    if named := named_format(suffix):
        return named
    opening = source.opening()[:_OPENING_BYTES].decode(source.encoding, "ignore")
    opening = opening.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if opening.lstrip().startswith("<"):
        lines = opening.lstrip().split("\n")
        if _is_vertical(lines[:-1] or lines, source.name):
            return "vertical"
    if found := next((name for name, pattern in _OPENINGS.items() if re.match(pattern, opening)), None):
        return found
    # Numbered paragraphs open like Leipzig's sentence files.
    if "sentences" in source.name.lower() and re.match(_NUMBERED_LINES, opening):
        return "leipzig"
    return "table" if _is_table(opening.partition("\n")[0], source) else SUFFIXES.get(suffix, "text")
