"""The analyst's named word lists, and the sources and targets that were asked for."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..corpus.folding import fold_word
from ..support.errors import FastmetaError
from ..support.outputs import StrPath
from ..support.rows import listed
from ..support.tables import find_header, read_table
from ..support.text_files import display_name, read_lines

Domains = StrPath | Mapping[str, Iterable[str]]


class Domain(NamedTuple):
    name: str
    words: list[str]


def _words(text: str) -> list[str]:
    return [word for part in re.split(r"[,;|]" if re.search(r"[,;|]", text) else r"\s", text) if (word := part.strip())]


def read_domains(source: Domains | None) -> list[Domain]:
    """From a mapping, a table with the columns domain and word, or lines such as "WAR: battle, attack"."""
    lists: dict[str, list[str]] = {}
    if isinstance(source, str | os.PathLike):
        lines = list(read_lines(source))
        if header := find_header(lines[:20], lambda names: "domain" in names and bool({"word", "words"} & set(names))):
            column = "word" if "word" in header[2] else "words"
            pairs = [(place, row["domain"], row[column]) for place, row in read_table(source, ["domain", column])]
        else:
            entries = [(number, line) for number, line in enumerate(lines, 1) if line.strip() and line[0] != "#"]
            pairs = [(f"{display_name(source)}, line {number}", *line.partition(":")[::2]) for number, line in entries]
        for place, name, words in pairs:
            if not name.strip() or not _words(words) or '"' in name or ("," in name and not header):
                raise FastmetaError(f'{place}: write "NAME: word, word", or a table with the columns domain and word')
            lists.setdefault(name.strip().upper(), []).extend(_words(words))
        if not lists:
            raise FastmetaError(f"{display_name(source)}: holds no domains")
    else:
        lists = {
            name.upper(): _words(words) if isinstance(words, str) else list(words)
            for name, words in (source or {}).items()
        }
    return [Domain(name, [fold_word(word) for word in words]) for name, words in lists.items()]


def chosen_domains(names: str | Sequence[str], domains: list[Domain]) -> list[Domain]:
    """Each name is that of a domain, or else a domain of one word. Commas also separate names."""
    known = {domain.name: domain for domain in domains}
    return [
        known.get(name.upper(), Domain(name.upper(), [fold_word(name)]))
        for name in filter(None, map(str.strip, ",".join(listed(names)).split(",")))
    ]
