"""Sentences as the page shows them: cut at their highlights, shortened, and placed without private folders."""

import os
from collections.abc import Sequence
from itertools import count, pairwise
from pathlib import Path
from typing import Any

from ..support.rows import Row
from ..support.text_files import display_name

_CONTEXT = 160


def _head(text: str) -> str:
    return text if len(text) <= _CONTEXT else text[:_CONTEXT].rsplit(" ", 1)[0] + " …"


def _tail(text: str) -> str:
    return text if len(text) <= _CONTEXT else "… " + text[-_CONTEXT:].split(" ", 1)[-1]


def pieces(sentence: str, *spans: tuple[int, int]) -> list[str]:
    """Plain and highlighted text in turn. The page gets no offsets, as JavaScript counts an emoji as two."""
    edges = sorted(edge for span in spans for edge in span)
    first, *inner, last = (sentence[start:end] for start, end in pairwise([0, *edges, len(sentence)]))
    return [_tail(first), *map(_head, inner), _head(last)]


class FileNames:
    """Files by number, each named by the shortest end of its path that tells all of them apart."""

    def __init__(self, files: Sequence[Path]) -> None:
        paths = [Path(os.path.abspath(file)).parts[1:] if str(file) != "-" else ("-",) for file in files]
        distinct = len(set(paths))
        depth = next(depth for depth in count(1) if len({path[-depth:] for path in paths}) == distinct)
        self.names = [display_name("/".join(path[-depth:])) for path in paths] or ["texts"]
        self._numbers = {display_name(file): number for number, file in enumerate(files)} or {"": 0}

    def name_of(self, file: str) -> str:
        return self.names[self._numbers[file]]

    def excerpt(self, row: Row, *spans: tuple[int, int]) -> list[Any]:
        """The file's number, the line, and the sentence's pieces."""
        return [self._numbers[row["file"]], row["line"], pieces(row["sentence"], *spans)]
