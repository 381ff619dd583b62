"""How many of a stream's requests may be unfinished at once."""

import threading
import time
from collections import deque

RECENT_SECONDS = 1.0


class Pace:
    """At least `least`, and one more for each that finished within the last second.

    Quick requests need thousands in flight to keep an engine busy. As many slow ones would take
    turns at the slots, and none would finish until all had begun.
    """

    def __init__(self, least: int, most: int) -> None:
        self._least = least
        self._unfinished = 0
        self._finish_times: deque[float] = deque(maxlen=most)
        self._changed = threading.Condition()

    def begin(self) -> None:
        """Waits until there is room for one more."""
        with self._changed:
            self._changed.wait_for(self._has_room)
            self._unfinished += 1

    def finish(self, *_: object) -> None:
        with self._changed:
            self._unfinished -= 1
            self._finish_times.append(time.monotonic())
            self._changed.notify()

    def _has_room(self) -> bool:
        times, long_ago = self._finish_times, time.monotonic() - RECENT_SECONDS
        while times and times[0] < long_ago:
            times.popleft()
        return self._unfinished < self._least + len(times)
