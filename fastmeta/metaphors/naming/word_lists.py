"""The analyst's named word lists."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...corpus.folding import fold_word
from ...support.cells import TITLE_LINES
from ...support.errors import FastmetaError
from ...support.lists import read_list_rows
from ...support.outputs import StrPath
from ...support.rows import listed
from ...support.tables import read_table
from ...support.text_files import display_name

Domains = StrPath | Mapping[str, Iterable[str]]
_REMEMBERED = 1 << 17


class Domain(NamedTuple):
    name: str
    words: list[str]


def _words(text: str) -> list[str]:
    return [word for part in re.split(r"[,;|]" if re.search(r"[,;|]", text) else r"\s", text) if (word := part.strip())]


def _entries(path: StrPath) -> Iterator[tuple[str, list[str]]]:
    rows = read_list_rows(path)
    headers = (
        {name.strip('" ').lower() for name in re.split(r"[,;|\t]", "\t".join(row.cells))} for row in rows[:TITLE_LINES]
    )
    column = next((name for names in headers for name in ("word", "words") if {"domain", name} <= names), None)
    if column:
        entries = [(place, row["domain"], row[column]) for place, row in read_table(path, ["domain", column])]
    else:
        # In a workbook, the name and its words may have cells of their own.
        lines = (
            (
                place,
                cells[0] + ":" * (len(cells) > 1 and ":" not in cells[0]) + "".join(f",{cell}" for cell in cells[1:]),
            )
            for place, cells in rows
        )
        entries = [(place, *line.partition(":")[::2]) for place, line in lines]
    for place, name, words in entries:
        if not name.strip() or not _words(words) or '"' in name or ("," in name and not column):
            raise FastmetaError(f'{place}: write "NAME: word, word", or a table with the columns domain and word')
        yield name, _words(words)


def read_domains(source: Domains | None) -> list[Domain]:
    """From a mapping, a table with the columns domain and word, or lines such as "WAR: battle, attack"."""
    lists: dict[str, list[str]] = {}
    if isinstance(source, str | os.PathLike):
        for name, words in _entries(source):
            lists.setdefault(name.strip().upper(), []).extend(words)
        if not lists:
            raise FastmetaError(f"{display_name(source)}: holds no domains")
    else:
        lists = {
            name.upper(): _words(words) if isinstance(words, str) else list(words)
            for name, words in (source or {}).items()
        }
    return [Domain(name, [fold_word(word).removeprefix("to ") for word in words]) for name, words in lists.items()]


def by_last_words(names: Mapping[str, str]) -> Callable[[str], str]:
    """Looks up a target, or else its longest ending that has a name, or gives "": a "child refugee" is a refugee."""

    @lru_cache(_REMEMBERED)
    def name_of(noun: str) -> str:
        while noun and noun not in names:
            noun = noun.partition(" ")[2]
        return names.get(noun, "")

    return name_of


def split_names(names: str | Sequence[str]) -> list[str]:
    """Commas also separate names."""
    return list(filter(None, map(str.strip, ",".join(listed(names)).split(","))))
