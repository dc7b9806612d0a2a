"""What standard error shows while a command runs: progress, a word on compiling, and the profile."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..kernels import on_compile
from ..support import stages
from ..support.results import before_terminal_output
from ..support.stages import Stage
from .options import say

_REFRESH_SECONDS = 0.2


class Bars:
    """A bar, with rate and time left, for each stage that lasts."""

    def __init__(self) -> None:
        self._open: list[Stage] = []
        self._finished = threading.Event()
        self._drawer = threading.Thread(target=self._draw, daemon=True)

    def started(self, stage: Stage) -> None:
        self._open.append(stage)

    def finished(self, stage: Stage) -> None:
        self._open.remove(stage)

    def _draw(self) -> None:
        if self._finished.wait(2 * _REFRESH_SECONDS):
            return
        from rich import progress
        from rich.console import Console

        columns = "{task.description}", progress.BarColumn(), "{task.fields[rate]}", progress.TimeRemainingColumn()
        bars = progress.Progress(
            *columns,
            console=Console(stderr=True, soft_wrap=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        shown, task = None, bars.add_task("", rate="", visible=False)
        with bars:
            while not self._finished.wait(_REFRESH_SECONDS):
                stage = next(iter(self._open[:1]), None)
                if stage is not shown:
                    bars.remove_task(task)
                    name, total = (stage.name, stage.total) if stage else ("", None)
                    shown, task = stage, bars.add_task(name, total=total, rate="", visible=bool(stage))
                if stage:
                    speed = bars.tasks[0].speed or 0
                    rate = f"{speed / 1e6:,.1f} MB/s" if stage.unit == "bytes" else f"{speed:,.0f} {stage.unit}/s"
                    bars.update(task, completed=stage.done, rate=rate if speed else "")
                bars.refresh()

    def close(self) -> None:
        self._finished.set()
        self._drawer.join()

    def __enter__(self) -> "Bars":
        self._drawer.start()
        before_terminal_output.append(self.close)
        return self

    def __exit__(self, *_: Any) -> None:
        before_terminal_output.remove(self.close)
        self.close()


def _announce_compiling() -> None:
    on_compile.clear()
    say("Compiling kernels for this machine; later runs start at once.")


@contextmanager
def watching(quiet: bool, profile: bool) -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(stages.listeners.clear)
        stack.callback(on_compile.clear)
        stack.callback(stages.on_notice.clear)
        if profile:
            from ..profiling.stages import StageProfile

            recorder = StageProfile()
            stack.callback(lambda: say(recorder.report()))
            stages.listeners.append(stack.enter_context(recorder))
        if not quiet:
            on_compile.append(_announce_compiling)
            stages.on_notice.append(say)
            if sys.stderr.isatty():
                stages.listeners.append(stack.enter_context(Bars()))
        yield
