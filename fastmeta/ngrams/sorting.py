"""An external sort of rows. Batches that fit the memory become compressed runs, which merge range by range."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..kernels import row_groups, row_sort
from ..kernels.jit import Array
from ..kernels.row_codes import END
from ..support.buffers import thread_buffer
from ..support.stages import tracked
from ..support.threads import map_slices, ordered_map, slices
from .pages import Encoded, Layout, PageFile, Rows, encode, write_pages

BUCKET_ROWS = 1 << 15
LARGEST_BUCKET = 1 << 18
PIECE_ROWS = 1 << 20
FAN_IN = 16
NO_WEIGHTS = np.zeros(0, np.int64)
_SAMPLED_ROWS = 1 << 19
_run_numbers = count()


class Batch(NamedTuple):
    """`size` rows, one at every `stride` tokens. A text has stride 1 and no weights."""

    tokens: Array
    size: int
    stride: int = 1
    weights: Array = NO_WEIGHTS


def sort_rows(rows: Array, weights: Array, layout: Layout) -> Rows:
    """The distinct rows in order, with their counts, in this thread's buffers."""
    keys = thread_buffer("keys", len(rows), np.uint64)
    index_bits = row_sort.make_keys(rows, layout.escape_bits, keys)
    keys.sort()
    out = thread_buffer("sorted", rows.size, np.uint32).reshape(rows.shape)
    counts = thread_buffer("counts", len(rows), np.int64)
    size = row_sort.distinct_rows(rows, weights, keys, index_bits, out, counts)
    return out[:size], counts[:size]


@dataclass
class Sorter:
    layout: Layout
    folder: Path
    threads: int

    def new_path(self) -> Path:
        return self.folder / f"run{next(_run_numbers)}"

    def _run(self, task: str, jobs: list[Callable[[], Encoded]] | Iterator, total: int) -> Iterator[Encoded]:
        return tracked(task, ordered_map(lambda job: job(), jobs, self.threads), total, "parts")

    def _partition(self, batch: Batch, places: Array) -> Array:
        """For each piece of the batch, where its share of each bucket begins in `places`."""
        every = max(1, batch.size // _SAMPLED_ROWS) | 1
        cells = row_sort.count_cells(batch.tokens, 0, batch.size * batch.stride, every * batch.stride, *self.layout)
        rows_each = max(BUCKET_ROWS, batch.size // 50_000)
        bucket_of = np.unique((cells.cumsum() - cells) * every // rows_each, return_inverse=True)[1].astype(np.uint16)
        bucket_of[15 << (row_sort.CELL_BITS - 4) :] = bucket_of[-1] + 1

        def partition(piece: slice) -> Array:
            buckets = thread_buffer("buckets", piece.stop - piece.start, np.uint16)
            return row_sort.partition(
                batch.tokens, piece.start, piece.stop, batch.stride, *self.layout, bucket_of, buckets, places
            )

        return np.array(map_slices(partition, batch.size, PIECE_ROWS, self.threads)).T[:-1].copy()

    def _sort_places(self, batch: Batch, places: Array, starts: Array, ends: Array) -> Encoded:
        chosen = thread_buffer("places", int(np.sum(ends - starts)), np.uint32)
        row_sort.collect_places(places, starts, ends, chosen)
        rows = thread_buffer("rows", len(chosen) * self.layout.order, np.uint32).reshape(-1, self.layout.order)
        row_sort.gather_rows(batch.tokens, chosen, batch.stride, rows)
        weights = batch.weights[chosen] if len(batch.weights) else NO_WEIGHTS
        return encode(*sort_rows(rows, weights, self.layout), self.layout)

    def _bucket_jobs(self, batch: Batch, places: Array, edges: Array) -> Iterator[Callable[[], Encoded]]:
        for starts, ends in pairwise(edges):
            before = np.cumsum(ends - starts) - (ends - starts)
            jobs = [
                partial(
                    self._sort_places, batch, places,
                    *(np.clip(starts + edge - before, starts, ends) for edge in (part.start, part.stop)),
                )
                for part in slices(int(np.sum(ends - starts)), LARGEST_BUCKET)
            ]  # fmt: skip
            if len(jobs) <= 1:
                yield from jobs
                continue
            # Very repetitive text overfills a bucket, which then needs an external sort of its own.
            parts = ordered_map(lambda job: job(), jobs, self.threads)
            yield from self._merge_jobs([write_pages(self.new_path(), [part], self.layout) for part in parts])

    def sort(self, batch: Batch) -> PageFile:
        places = np.empty(batch.size, np.uint32)
        edges = self._partition(batch, places)
        parts = self._run("Sorting", self._bucket_jobs(batch, places, edges), len(edges))
        return write_pages(self.new_path(), parts, self.layout)

    def _merge_range(self, runs: list[PageFile], bounds: Array) -> Encoded:
        rows, counts = [], []
        for run in runs:
            first, stop = row_sort.rows_before(run.first_rows, bounds)
            found, weights = run.read(slice(max(first - 1, 0), stop))
            inside = slice(*row_sort.rows_before(found, bounds))
            rows.append(found[inside])
            counts.append(weights[inside])
        return encode(*sort_rows(np.concatenate(rows), np.concatenate(counts), self.layout), self.layout)

    def _merge_jobs(self, runs: list[PageFile]) -> list[Callable[[], Encoded]]:
        while len(runs) > FAN_IN:
            group = min(FAN_IN, len(runs) - FAN_IN + 1)
            runs = [*runs[group:], self.merge(runs[:group])]
        firsts = sort_rows(np.concatenate([run.first_rows for run in runs]), NO_WEIGHTS, self.layout)[0]
        bounds = np.vstack([firsts[:: max(16, 4 * len(runs))], np.full(self.layout.order, END, np.uint32)])
        return [partial(self._merge_range, runs, bounds[at : at + 2]) for at in range(len(bounds) - 1)]

    def merge(self, runs: list[PageFile]) -> PageFile:
        jobs = self._merge_jobs(runs)
        merged = write_pages(self.new_path(), self._run("Merging", jobs, len(jobs)), self.layout)
        for run in runs:
            if not run.is_kept:
                run.path.unlink(missing_ok=True)
        return merged

    def prune(self, whole: PageFile, minimum: int) -> PageFile:
        def kept() -> Iterator[Rows]:
            state, path = np.zeros((2, self.layout.order + 1), np.int64), np.zeros((1, self.layout.order), np.uint32)
            batches = whole.batches()
            for rows, counts in tracked(
                "Pruning", ordered_map(whole.read, batches, self.threads), len(batches), "parts"
            ):
                yield row_groups.prune_rows(rows, counts, minimum, state, path)
            yield row_groups.prune_rows(np.full_like(path, END), np.zeros(1, np.int64), minimum, state, path)

        return write_pages(self.new_path(), (encode(*rows, self.layout) for rows in kept()), self.layout)

    def build(self, runs: list[PageFile], min_count: int) -> PageFile:
        """The rows of all runs, in one file."""
        whole = runs[0] if len(runs) == 1 else self.merge(runs)
        return self.prune(whole, min_count) if min_count > 1 else whole
