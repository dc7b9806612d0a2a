"""What people put around the entries of a list: bullets, numbers, quotation marks and meanings."""

import re
from collections.abc import Sequence
from itertools import pairwise

# A dash or an asterisk is a bullet only before a space. U+F0xx are Word's symbol fonts.
_BULLET = r"[•·●○◦▪■□‣⁃►▶➢➤→✓✔☐\uf000-\uf0ff]\s*|[-–—*+>]\s+(?:\[[ xX]\]\s+)?|[-–—](?=[^\W\d])"
_LABEL = r"(?:\d+(?:\.\d+)*|[a-zA-Z]|[ivx]+|[IVX]+)"
_NUMBER = rf"[(\[]\d+[)\]]\s*|{_LABEL}\)\s*|\d+(?:\.\d+)*\.(?!\d)\s*|(?:[a-z]|[ivx]+)\.\s+"
_MARK = re.compile(rf"\A(?:{_BULLET}|{_NUMBER})+")
# These also open real entries, such as "10 Downing Street" and "(a) bit much". They count only where they form a run.
_DOUBTFUL_MARK = re.compile(r"(?:#?(\d+)(?:\.(\d+))?(?:\s*[-–—:])?|\(([a-z])\)|([A-Z])\.)\s+")
_PAIRS = ('""', "''", "“”", "‘’", "„”", "„“", "«»", "»«", "**", "__", "``")
_BEFORE_A_MEANING = re.compile(r"\s+(?:-{1,2}|–|=>?|->|→|\|)\s+|\s*(?:—|=)\s*|:\s+")
# In a dictionary, about one entry in a thousand holds a dash or a colon of its own.
_LEAST_SHARE_WITH_MEANINGS = 0.25


def unquoted(text: str) -> str:
    """Without the quotation marks or Markdown emphasis around the whole of it."""
    text = text.strip()
    while len(text) > 2 and (pair := text[0] + text[-1]) in _PAIRS:
        # Of '"a" and "b"', neither mark belongs to the whole. An apostrophe is no closing mark.
        if re.search(rf"\w{re.escape(pair[1])}\s", text[1:-1]) and pair[1] not in "'’":
            break
        text = text[1:-1].strip()
    return text


def _rank(mark: re.Match[str]) -> int:
    label = mark[2] or mark[1] or mark[3] or mark[4]
    return int(label[-9:]) if label.isdigit() else ord(label)


def without_marks(lines: Sequence[str]) -> list[str]:
    """Each line without its bullet or number."""
    lines = [_MARK.sub("", line.strip()) for line in lines]
    marks = list(map(_DOUBTFUL_MARK.match, lines))
    ranks = [_rank(mark) for mark in marks if mark]
    steps = sum(after == before + 1 for before, after in pairwise(ranks))
    # "10 Downing Street" and "11 Downing Street" are a run too, but a real one takes up most of its list.
    if not steps or 2 * len(ranks) <= sum(map(bool, lines)) or 2 * steps < len(ranks) - 1:
        return lines
    return [line[mark.end() :] if mark else line for line, mark in zip(lines, marks, strict=True)]


def seems_to_have_a_meaning(entry: str) -> bool:
    """Whether a phrase is followed by a dash or a colon, and more."""
    return bool(found := _BEFORE_A_MEANING.search(entry)) and " " in entry[: found.start() if found else 0]


def without_meanings(entries: Sequence[str]) -> list[str]:
    """Each entry up to its dash or colon, if the list is one of entries with their meanings."""
    is_glossary = sum(map(seems_to_have_a_meaning, entries)) >= _LEAST_SHARE_WITH_MEANINGS * len(entries)
    if is_glossary or (len(entries) > 1 and all(map(_BEFORE_A_MEANING.search, entries))):
        return [_BEFORE_A_MEANING.split(entry, 1)[0] for entry in entries]
    return list(entries)


def bare_entries(entries: Sequence[str]) -> list[str]:
    """The entries alone. A line that ends in a colon is a heading."""
    kept = [unquoted(entry.rstrip(",; ")) for entry in without_marks(entries) if entry and not entry.endswith(":")]
    return [entry for entry in map(unquoted, without_meanings(kept)) if entry]
