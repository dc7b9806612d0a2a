"""Each thread's reusable arrays. Fresh pages cost more than most loops."""

import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_own = threading.local()


def thread_buffer(name: str, size: int, dtype: DTypeLike) -> NDArray[Any]:
    """This thread's buffer of that name, valid until it next asks for it."""
    buffer = getattr(_own, name, None)
    if buffer is None or len(buffer) < size or buffer.dtype != dtype:
        buffer = np.empty(size + size // 8, dtype)
        setattr(_own, name, buffer)
    return buffer[:size]


def release_buffers() -> None:
    _own.__dict__.clear()
