"""Runs functions on the workers of a Dask scheduler. They leave their results in a folder that all machines share."""

import hashlib
import pickle
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import FastmetaError, require_extra
from .recipes import code_checksum
from .stages import notify

_CONNECT_SECONDS, _PATIENCE_SECONDS = 10, 5


def _call(item: Any, saved: str, checksum: str, code: int) -> None:
    if code != code_checksum():
        raise FastmetaError("a worker has another fastmeta or simplemma than this machine; install the same on all")
    try:
        content = Path(saved).read_bytes()
    except OSError as error:
        problem = f"a worker cannot read {Path(saved).parent}"
        raise FastmetaError(f"{problem}; give --tmp a shared folder, and run the workers as this user") from error
    if hashlib.sha256(content).hexdigest() != checksum:
        raise FastmetaError(f"{saved}: changed while the workers ran")
    pickle.loads(content)(item)


class Cluster:
    """`folder` holds the tasks' functions while they are wanted, so a long task should stop once it is gone."""

    def __init__(self, address: str, folder: Path) -> None:
        self.folder = folder
        self._distributed, self._address = require_extra("distributed", "dask", "--scheduler"), address
        try:
            self._client = self._distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise FastmetaError(f"{address}: no Dask scheduler answers there") from error

    def close(self) -> None:
        self._client.close()

    def _wait_for_a_worker(self) -> None:
        if not self._client.nthreads():
            notify(f"Waiting for a worker to join {self._address}.")
            self._client.wait_for_workers(1)

    def slots(self) -> int:
        """How many tasks can run at once."""
        self._wait_for_a_worker()
        return max(sum(self._client.nthreads().values()), 1)

    def start(self, function: Callable[[Any], None], items: Iterable[Any]) -> list[Any]:
        """A task for each item. The function can be large, so it goes through the folder, not the scheduler."""
        content = pickle.dumps(function, 5)
        checksum = hashlib.sha256(content).hexdigest()
        saved = self.folder / f"{checksum[:24]}.task"
        saved.write_bytes(content)
        return [
            self._client.submit(_call, item, str(saved), checksum, code_checksum(), pure=False, priority=-number)
            for number, item in enumerate(items)
        ]

    def wait(self, task: Any) -> None:
        try:
            while not task.done():
                with suppress(TimeoutError):
                    task.result(_PATIENCE_SECONDS)
                self._wait_for_a_worker()
            task.result()
        except self._distributed.KilledWorker as error:
            raise FastmetaError("several workers died on the same shard; they may need more memory") from error
        except self._distributed.client.FutureCancelledError as error:
            raise FastmetaError(f"{self._address}: the scheduler was lost, or cancelled the work") from error
