"""Entities, tags, emphasis and broken words in text of any format. The tokeniser sees a copy without them."""

import html
import re
from functools import cache
from html.entities import html5
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from ..kernels.jit import Array
from ..kernels.stray_marks import END, KEY_END, START, find_marks, rewrite
from ..support.buffers import thread_buffer
from .folding import character_classes
from .hyphens import mend_words
from .vocabulary import pack_strings, unpack_strings

# HTML's elements that a browser sets apart from the text around them.
HTML_BLOCKS = """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html label legend li main menu nav ol option p pre
section summary table td th title tr ul button"""
# Scraped text is often escaped twice, and may then hold a tag: &amp;lt;b&amp;gt;.
_ROUNDS = 3
_NUMBERED_ENTITY = re.compile(r"&#(\d+|[xX][\da-fA-F]+);")


class Rewrite(NamedTuple):
    """The byte ranges that were replaced, and those of what replaced them."""

    old: Array
    new: Array

    def moved(self, offsets: Array) -> Array:
        """Offsets in the old text as offsets in the new. One inside an edit goes to its start."""
        before = np.searchsorted(self.old[:, 0], offsets, "right") - 1
        beyond = offsets - self.old[before, 1]
        return np.select([before < 0, beyond < 0], [offsets, self.new[before, 0]], self.new[before, 1] + beyond)


@cache
def _tags() -> dict[str, str]:
    from lxml.html.defs import tags

    return dict.fromkeys([*tags, "wbr", "nobr"], "") | dict.fromkeys(HTML_BLOCKS.split(), "\n\n") | {"br": "\n"}


def _plain(key: str) -> str | None:
    """What a mark stands for, or None if it is text. A tag's key ends with the character after its name."""
    if key[0] == "&":
        # Browsers also take some names without a semicolon, but "&copy=1" is likelier a part of a URL.
        is_entity = key == "&nbsp" or (key[-1] == ";" and key[1:] in html5) or _NUMBERED_ENTITY.fullmatch(key)
        return html.unescape(key) if is_entity else None
    if key[0] == "<":
        # Any name will do for a tag that closes or has attributes, but <unk> and <laughter> are words of a kind.
        return _tags().get(key[1:-1].lstrip("/").lower(), "" if key[1] == "/" or key[-1] != ">" else None)
    return "" if key in "_*" else None


def without_markup(text: Array, language: str, joins_words: bool) -> tuple[Array, list[Rewrite]]:
    """The padded text as it is meant to be read, in this thread's buffers, and the rewrites that led to it."""
    rewrites: list[Rewrite] = []
    while len(rewrites) < _ROUNDS and len(marks := find_marks(text, character_classes(), joins_words)):
        keys = unpack_strings(text, marks[:, START], marks[:, KEY_END])
        distinct = set(keys)
        meanings = mend_words([key for key in distinct if key[0] not in "&<_*"], language)
        meanings |= {key: plain for key in distinct if (plain := _plain(key)) is not None}
        if not meanings:
            break
        numbers = dict(zip(meanings, count()))
        chosen = np.fromiter(map(numbers.get, keys, repeat(-1)), np.int64, len(keys))
        source, *ranges = pack_strings(list(meanings.values()))
        old, replacements = marks[chosen >= 0, START : END + 1].copy(), np.stack(ranges, 1)[chosen[chosen >= 0]]
        room = len(text) + int(np.diff(replacements).sum())
        text, new = rewrite(text, old, source, replacements, thread_buffer(f"rewrite {len(rewrites)}", room, np.uint8))
        rewrites.append(Rewrite(old, new))
        # Emphasis is the commonest mark, and hides no other.
        if meanings.keys() <= {"_", "*"}:
            break
    return text, rewrites
