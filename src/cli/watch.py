"""Waits for one search, with a live line, and lets Ctrl-C end it with the best move so far."""

import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from plystorm.cli.terminal import redraw_line
from plystorm.display import phrases
from plystorm.display.phrases import printable
from plystorm.protocol.reply import Reply, value_in

if TYPE_CHECKING:
    from plystorm.engine.base import BaseEngine

_TICK_SECONDS = 0.1
_QUIET_SECONDS = 0.3


def watch_search(
    engine: "BaseEngine",
    request: Mapping[str, Any],
    *,
    timeout: float | None = None,
    progress: bool | None = None,
) -> Reply:
    """`progress` of None shows the line if standard error is a terminal."""
    shown = sys.stderr.isatty() if progress is None else progress
    line = _LiveLine()
    finished = threading.Event()
    with first_interrupt() as interrupted:
        pending = engine.submit(request, on_progress=line.update if shown else None)

        def tick() -> None:
            while not finished.wait(_TICK_SECONDS):
                if interrupted.is_set():
                    pending.cancel()
                    return
                if shown:
                    line.draw()

        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            return pending.result(timeout)
        finally:
            finished.set()
            ticker.join()
            line.erase()


@contextmanager
def first_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C only sets the event, so that the search ends cleanly. A second raises."""
    interrupted = threading.Event()

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, before)


class _LiveLine:
    """Redraws one line on a terminal. Anywhere else it prints a line for each improvement."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._in_place = sys.stderr.isatty()
        self._latest = "searching"
        self._drawn: str | None = None

    def update(self, reply: Reply) -> None:
        """Called on the engine's thread, so it leaves the writing to `draw`."""
        value = phrases.value_label(value_in(reply).shown())
        best = printable(reply.move or "")
        self._latest = f"depth {reply.depth}  best {best} ({value})  {reply.nodes:,} nodes"

    def draw(self) -> None:
        latest, seconds = self._latest, time.monotonic() - self._began
        text = f"{seconds:.1f} s  {latest}"
        if self._in_place and seconds > _QUIET_SECONDS:
            redraw_line(f"{text}  (Ctrl-C stops)"[: shutil.get_terminal_size().columns - 1])
            self._drawn = latest
        elif not self._in_place and latest != self._drawn:
            print(text, file=sys.stderr)
            self._drawn = latest

    def erase(self) -> None:
        if self._in_place and self._drawn:
            redraw_line("")
