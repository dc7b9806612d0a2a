"""The whole compilation policy."""

from collections.abc import Callable
from typing import Any

from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]
Kernel = Callable[..., Any]

# No "nnan" or "ninf": kernels compare with infinity.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}


def kernel(function: Kernel) -> Kernel:
    """Compile on first call, and keep the machine code on disk if any folder is writable."""
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        return njit(**_OPTIONS)(function)


def step(function: Kernel) -> Kernel:
    """A part of a kernel's inner loop. It allocates nothing, so it can skip reference counting."""
    return njit(forceinline=True, _nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function)
