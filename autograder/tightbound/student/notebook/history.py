"""The cells that a kernel has run, in order, and how far each got."""

from __future__ import annotations

import inspect
import sys
import time
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any


@dataclass(frozen=True)
class Run:
    count: int  # The number that the notebook shows beside the cell.
    text: str
    started: float = 0
    seconds: float = 0
    stopped_at: int | None = None  # The line, counted as IPython does from the first line of code.


class History:
    def __init__(self, shell: Any) -> None:
        self.namespace: dict[str, Any] = shell.user_ns
        self._shell = shell
        # Of the cells that ran before this one, only the text is known.
        texts = shell.history_manager.input_hist_raw
        *self._ended, self._running = (Run(count, text) for count, text in enumerate(texts))
        self._depth = 1  # %%capture and %run start cells within a cell.
        self._earlier_error = getattr(sys, "last_value", None)
        shell.events.register("pre_run_cell", self._start)
        shell.events.register("post_run_cell", self._end)

    @property
    def runs(self) -> list[Run]:
        """The last is the cell that asks, as far as it has come."""
        lines = self._top_level_lines(traceback.walk_stack(inspect.currentframe()))
        return [*self._ended, replace(self._running, stopped_at=lines[0] if lines else 0)]

    def _start(self, cell: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            count = len(self._shell.history_manager.input_hist_raw)
            self._running = Run(count, cell.raw_cell, time.time())
            self._earlier_error = getattr(sys, "last_value", None)

    def _end(self, result: Any) -> None:
        was_running, self._depth = self._depth == 1, max(self._depth - 1, 0)
        if not was_running:  # An empty cell ends without having started.
            return
        run, error = self._running, result and (result.error_before_exec or result.error_in_exec)
        has_magic, shown = run.text.lstrip().startswith("%%"), getattr(sys, "last_value", None)
        if has_magic and shown is not self._earlier_error:
            error = shown  # Some cell magics show an error and do not pass it on.
        if error:
            lines = self._top_level_lines(traceback.walk_tb(error.__traceback__)) or [0]
            run = replace(run, stopped_at=lines[-1] if has_magic else lines[0])
        self._ended.append(replace(run, seconds=time.time() - run.started if run.started else 0))

    def _top_level_lines(self, frames: Iterable[tuple[FrameType, int]]) -> list[int]:
        return [
            line
            for frame, line in frames
            if frame.f_globals is self.namespace
            and not frame.f_code.co_flags & inspect.CO_NEWLOCALS
        ]
