"""A file of sorted, counted rows with its directory: a spilled run, or the trie of a saved index."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..kernels import row_pages
from ..kernels.jit import Array
from ..kernels.row_codes import END
from ..support.buffers import thread_buffer
from ..support.errors import FastmetaError
from ..support.threads import map_slices, slices

PAGE_ROWS = 4096
PAGES_AT_ONCE = 64
Rows = tuple[Array, Array]


class Layout(NamedTuple):
    order: int
    escape_bits: int

    @classmethod
    def of(cls, order: int, words: int) -> "Layout":
        return cls(order, (words + 4).bit_length())

    @property
    def directory_type(self) -> np.dtype:
        fields = [("bytes", "<u4"), ("rows", "<u4"), ("total", "<i8"), ("crc32", "<u4")]
        return np.dtype([*fields, ("first", "<u4", (self.order,))])


class Encoded(NamedTuple):
    """Pages in memory. `ngrams[n - 1]` counts their distinct n-grams."""

    data: bytes
    directory: Array
    ngrams: Array
    last_row: Array


def encode(rows: Array, counts: Array, layout: Layout) -> Encoded:
    directory = np.zeros(-(-len(rows) // PAGE_ROWS), layout.directory_type)
    out = thread_buffer("pages", (len(rows) + len(directory) + 1) * (5 * layout.order + 36), np.uint8)
    sizes, totals = np.empty((2, len(directory)), np.int64)
    nodes = np.zeros((layout.order, layout.order + 1), np.int64)
    written = row_pages.encode_pages(rows, counts, PAGE_ROWS, layout.escape_bits, out, sizes, totals, nodes)
    directory["bytes"], directory["total"], directory["first"] = sizes, totals, rows[::PAGE_ROWS]
    directory["rows"] = [page.stop - page.start for page in slices(len(rows), PAGE_ROWS)]
    directory["crc32"] = [
        zlib.crc32(out[end - size : end].data) for size, end in zip(sizes, sizes.cumsum(), strict=True)
    ]
    at_least = nodes.cumsum(0)[:, ::-1].cumsum(1)[:, ::-1]
    return Encoded(out[:written].tobytes(), directory, at_least.diagonal(1), rows[-1:].copy())


@dataclass
class PageFile:
    path: Path
    layout: Layout
    directory: Array
    ngrams: Array
    # Whether the file stays after it is merged, for a run that resumes.
    is_kept: bool = False

    def keep(self, path: Path, contents: Path) -> None:
        """Move it, and save what `reopen` needs."""
        self.path = self.path.replace(path)
        with contents.open("wb") as file:
            np.savez(file, directory=self.directory, ngrams=self.ngrams)

    @classmethod
    def reopen(cls, path: Path, contents: Path, layout: Layout) -> "PageFile | None":
        """None if it is missing or damaged."""
        try:
            with np.load(contents) as saved:
                found = cls(path, layout, saved["directory"], saved["ngrams"])
            for pages in found.batches():
                found._checked_bytes(pages)
        except Exception:  # zipfile has no one error for a damaged file.
            return None
        return found

    @cached_property
    def first_rows(self) -> Array:
        return np.ascontiguousarray(self.directory["first"])

    @cached_property
    def _page_rows(self) -> Array:
        return self.directory["rows"].astype(np.int64)

    @cached_property
    def _offsets(self) -> Array:
        return np.append(0, np.cumsum(self.directory["bytes"], dtype=np.int64))

    @cached_property
    def _mapped(self) -> tuple[Array, Array, Array]:
        """The bytes, the total count before each page, and which pages have been checked."""
        cumulative = np.append(0, np.cumsum(self.directory["total"]))
        return np.asarray(np.memmap(self.path, np.uint8, "r")), cumulative, np.zeros(len(self.directory), bool)

    def _check(self, data: Array, base: int, pages: Iterable[int]) -> None:
        checksums = self.directory["crc32"]
        for page in pages:
            if zlib.crc32(data[self._offsets[page] - base : self._offsets[page + 1] - base].data) != checksums[page]:
                raise FastmetaError(f"{self.path}: damaged; restore the index or count it again")

    def _checked_bytes(self, pages: slice) -> Array:
        """Plain reads, as mapped pages would count as resident memory."""
        base = int(self._offsets[pages.start])
        data = np.fromfile(self.path, np.uint8, int(self._offsets[pages.stop]) - base, offset=base)
        self._check(data, base, range(pages.start, pages.stop))
        return data

    def read(self, pages: slice) -> Rows:
        data, base, page_rows = self._checked_bytes(pages), self._offsets[pages.start], self._page_rows[pages]
        rows, counts = np.empty((page_rows.sum(), self.layout.order), np.uint32), np.empty(page_rows.sum(), np.int64)
        row_pages.decode_pages(data, self._offsets[pages] - base, page_rows, self.layout.escape_bits, rows, counts)
        return rows, counts

    def batches(self, start: int = 0, stop: int | None = None) -> list[slice]:
        size = (len(self.directory) if stop is None else stop) - start
        return [slice(start + part.start, start + part.stop) for part in slices(size, PAGES_AT_ONCE)]

    def __iter__(self) -> Iterator[Rows]:
        return map(self.read, self.batches())

    def count(self, queries: Array, lengths: Array, threads: int | None = 1) -> Array:
        """The count of the first `lengths` words of each query row."""
        counts = np.zeros(len(queries), np.int64)
        if not len(self.directory):
            return counts
        data, cumulative, checked = self._mapped

        def count_part(part: slice) -> None:
            firsts, lasts = row_pages.find_pages(self.first_rows, queries[part], lengths[part])
            touched = np.zeros_like(checked)
            touched[firsts] = touched[lasts] = True
            self._check(data, 0, np.flatnonzero(touched & ~checked).tolist())
            checked[touched] = True
            row_pages.count_prefixes(
                data, self._offsets, self._page_rows, cumulative, self.layout.escape_bits, queries[part], lengths[part],
                firsts, lasts, counts[part],
            )  # fmt: skip

        map_slices(count_part, len(queries), 1 << 17, threads)
        return counts


def write_pages(path: Path, parts: Iterable[Encoded], layout: Layout) -> PageFile:
    directories, ngrams = [np.zeros(0, layout.directory_type)], np.zeros(layout.order, np.int64)
    previous = np.full(layout.order, END, np.uint32)
    with path.open("wb") as file:
        for part in parts:
            if len(part.directory):
                file.write(part.data)
                directories.append(part.directory)
                # An n-gram that spans two parts was counted in both.
                ngrams += part.ngrams - np.cumprod((part.directory["first"][0] == previous) & (previous != END))
                previous = part.last_row[0]
    return PageFile(path, layout, np.concatenate(directories), ngrams)
