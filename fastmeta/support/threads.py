"""Kernels release the GIL, so plain threads use every core, on any platform and after any fork."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any, TypeVar

from .errors import require_at_least

Item = TypeVar("Item")
Result = TypeVar("Result")
Crew = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

_worker = threading.local()


def thread_count(threads: int | None) -> int:
    """The number asked for, or every core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    require_at_least("threads", threads, 1)
    return threads


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], threads: int | None) -> Iterator[Result]:
    """`map` on threads. It reads only a few items ahead, so memory stays bounded."""
    workers = thread_count(threads)
    if workers == 1 or (isinstance(items, list | range) and len(items) == 1):
        yield from map(function, items)
        return
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(workers, initializer=setattr, initargs=(_worker, "abandoned", abandoned))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def stop_if_abandoned() -> None:
    """A slow function under `ordered_map` calls this now and then, so that Ctrl-C need not wait for it."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise CancelledError


def slices(size: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]


def map_slices(function: Callable[[slice], Result], size: int, step: int, threads: int | None) -> list[Result]:
    """Call the function on each `step` items of `size`."""
    return list(ordered_map(function, slices(size, step), threads))


@contextmanager
def crew(threads: int | None) -> Iterator[Crew]:
    """A `map` for many rounds of short jobs. The threads stay, and the caller works too."""
    workers = thread_count(threads)
    with ThreadPoolExecutor(workers) as pool:

        def run(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
            results: list[Any] = [None] * len(items)
            waiting = iter(range(len(items)))

            def work() -> None:
                for index in waiting:
                    results[index] = function(items[index])

            helpers = [pool.submit(work) for _ in range(min(workers, len(items)) - 1)]
            work()
            for helper in helpers:
                helper.result()
            return results

        yield run


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[Any]:
    """BLAS orders its sums by its number of threads, which would change results."""
    return _blas().limit(limits=1, user_api="blas")
