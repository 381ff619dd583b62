"""Waits for one search, with a live line, and lets Ctrl-C end it with the best move so far."""

import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from plystorm.cli.terminal import LiveLine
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
    finished = threading.Event()
    latest = "searching"

    def improve(reply: Reply) -> None:
        """Called on the engine's thread, so it leaves the writing to `tick`."""
        nonlocal latest
        best, value = printable(reply.move or ""), phrases.value_label(value_in(reply).shown())
        latest = f"depth {reply.depth}  best {best} ({value})  {reply.nodes:,} nodes"

    with first_interrupt() as interrupted, LiveLine(shown) as line:
        pending = engine.submit(request, on_progress=improve if shown else None)

        def tick() -> None:
            logged = None
            while not finished.wait(_TICK_SECONDS):
                if interrupted.is_set():
                    pending.cancel()
                    return
                if line.seconds > _QUIET_SECONDS:
                    line.draw(f"{line.seconds:.1f} s  {latest}  (Ctrl-C stops)")
                if latest != logged:
                    logged = latest
                    line.log(f"{line.seconds:.1f} s  {logged}")

        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            return pending.result(timeout)
        finally:
            finished.set()
            ticker.join()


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
