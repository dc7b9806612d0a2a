"""Remembers what was last written to each output, as a table cannot show that rows were deleted from it.

A receipt is a small file in the user's state folder, so that none lies among the results and no editor drops it.
"""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

# A larger file is known by its size and time, which spares reading it again.
_MOST_BYTES_SUMMED = 32 << 20


def _receipt_of(file: Path) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.normcase(file.resolve()))).hexdigest()[:32]
    return user_state_path("fastmeta", appauthor=False) / "written" / name


def _fingerprint(file: Path) -> bytes:
    state = file.stat()
    is_small = state.st_size <= _MOST_BYTES_SUMMED
    return b"%d %d" % (state.st_size, zlib.crc32(file.read_bytes()) if is_small else state.st_mtime_ns)


def keep_receipt(file: Path) -> None:
    """A home folder that cannot be written is no reason to fail: the file is then judged by its content."""
    with suppress(OSError):
        receipt = _receipt_of(file)
        receipt.parent.mkdir(0o700, parents=True, exist_ok=True)
        receipt.write_bytes(_fingerprint(file))


def is_as_written(file: Path) -> bool | None:
    """Whether a file is as we left it; None if there is no receipt for it."""
    with suppress(OSError):
        if receipt := _receipt_of(file).read_bytes():
            return receipt == _fingerprint(file)
    return None
