"""Runs functions on the workers of a Dask scheduler. They leave their results in a folder that all machines share."""

import hashlib
import pickle
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from .. import __version__
from .errors import FastmetaError, require_extra
from .stages import notify

_CONNECT_SECONDS = 10


def _call(item: Any, saved: str, checksum: str, version: str) -> None:
    if version != __version__:
        raise FastmetaError(f"a worker has fastmeta {__version__}, but this machine has {version}")
    try:
        content = Path(saved).read_bytes()
    except OSError as error:
        problem = f"a worker cannot read {Path(saved).parent}"
        raise FastmetaError(f"{problem}; give --tmp a shared folder, and run the workers as this user") from error
    if hashlib.sha256(content).hexdigest() != checksum:
        raise FastmetaError(f"{saved}: changed while the workers ran")
    pickle.loads(content)(item)


class Cluster:
    def __init__(self, address: str) -> None:
        self._distributed, self._address = require_extra("distributed", "dask", "--scheduler"), address
        try:
            self._client = self._distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise FastmetaError(f"{address}: no Dask scheduler answers there") from error

    def close(self) -> None:
        self._client.close()

    def slots(self) -> int:
        """How many tasks can run at once."""
        if not self._client.nthreads():
            notify(f"Waiting for a worker to join {self._address}.")
            self._client.wait_for_workers(1)
        return max(sum(self._client.nthreads().values()), 1)

    def start(self, function: Callable[[Any], None], items: Iterable[Any], folder: Path) -> list[Any]:
        """A task for each item. The function can be large, so it goes through the folder, not the scheduler."""
        content = pickle.dumps(function, 5)
        checksum = hashlib.sha256(content).hexdigest()
        saved = folder / f"{checksum[:24]}.task"
        saved.write_bytes(content)
        return [
            self._client.submit(_call, item, str(saved), checksum, __version__, pure=False, priority=-number)
            for number, item in enumerate(items)
        ]

    def wait(self, task: Any) -> None:
        try:
            task.result()
        except self._distributed.KilledWorker as error:
            raise FastmetaError("several workers died on the same shard; they may need more memory") from error
        except self._distributed.client.FutureCancelledError as error:
            raise FastmetaError(f"{self._address}: the scheduler was lost, or cancelled the work") from error
