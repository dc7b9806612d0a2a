"""Compiled loops: arrays and scalars in and out, with the GIL released."""

from collections.abc import Callable

# Called whenever a kernel is not in the cache. It is here so that listening does not import Numba.
on_compile: list[Callable[[], None]] = []
