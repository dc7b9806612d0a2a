"""The whole compilation policy."""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core import event
from numpy.typing import NDArray

from . import on_compile

Array = NDArray[Any]

# No "nnan" or "ninf": kernels compare with infinity.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}


class _CompileListener(event.Listener):
    def on_start(self, _: Any) -> None:
        for callback in on_compile.copy():
            callback()

    def on_end(self, _: Any) -> None:
        """Only the start matters."""


event.register("numba:compile", _CompileListener())


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call, and keep the machine code on disk if any folder is writable."""
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        return njit(**_OPTIONS)(function)


def step(function: Callable[..., Any]) -> Any:
    """A part of a kernel's inner loop. It allocates nothing, so it can skip reference counting."""
    return njit(forceinline=True, _nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function)
