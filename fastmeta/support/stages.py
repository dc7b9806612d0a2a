"""Long jobs announce their stages here. The CLI listens, to draw progress and to profile."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol, TypeVar

Item = TypeVar("Item")


@dataclass(eq=False)
class Stage:
    name: str
    total: float | None
    unit: str
    done: float = 0


class Listener(Protocol):
    def started(self, stage: Stage) -> None: ...

    def finished(self, stage: Stage) -> None: ...


listeners: list[Listener] = []
on_notice: list[Callable[[str], None]] = []


def notify(message: str) -> None:
    """Tell whoever watches the run of something that is no fault."""
    for show in on_notice:
        show(message)


@contextmanager
def stage(name: str, total: float | None = None, unit: str = "") -> Iterator[Stage]:
    """Mark a stage of work; the body keeps `done` up to date."""
    current = Stage(name, total, unit)
    for listener in listeners:
        listener.started(current)
    try:
        yield current
    finally:
        for listener in listeners:
            listener.finished(current)


def tracked(name: str, items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    with stage(name, total, unit) as progress:
        for item in items:
            yield item
            progress.done += 1
