"""Runs an iterator ahead of its consumer."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

T = TypeVar("T")


def read_ahead(
    source: Iterator[T], window: int, discard: Callable[[T], None]
) -> Generator[T, None, None]:
    """Yields the source's items, with up to `window` more read on another thread.

    That thread is what lets a source that blocks, such as a pipe, not hold back what is ready.
    Items that were read but never yielded go to `discard`.
    """
    ready: deque[T] = deque()
    changed = threading.Condition()
    ending: list[BaseException | None] = []

    def read() -> None:
        error = None
        try:
            for item in source:
                with changed:
                    if ending:
                        discard(item)
                        return
                    ready.append(item)
                    changed.notify()
                    changed.wait_for(lambda: len(ready) < window or ending)
                    if ending:
                        return
        except BaseException as raised:
            error = raised
        with changed:
            ending.append(error)
            changed.notify()

    threading.Thread(target=read, name="plystorm-reader", daemon=True).start()
    try:
        while True:
            with changed:
                changed.wait_for(lambda: ready or ending)
                if not ready:
                    break
                item = ready.popleft()
                # Waking the reader for each item would cost more than a quick search does.
                if len(ready) <= window * 3 // 4:
                    changed.notify()
            yield item
        if ending[0] is not None:
            raise ending[0]
    finally:
        with changed:
            ending.append(None)
            changed.notify()
        for item in ready:
            discard(item)
