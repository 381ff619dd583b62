"""The guard against poison messages: one request's fault fails that request and no other."""

import logging
import mmap
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar
from zlib import crc32

from plystorm.errors import RequestError
from plystorm.protocol.reply import error_fields
from plystorm.store.contract import ANY_VERSION, Update
from plystorm.store.messages import describe, reply_text

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

MOST_DEATHS = 3
REMEMBERED_DEATHS = 63


def internal_error(cause: str) -> RequestError:
    return RequestError("internal", None, f"the search failed: {cause}")


class PoisonGuard:
    """Runs one request's share of a step, and turns whatever goes wrong into an error reply.

    A crash or a hang cannot be caught. So the request in hand is noted in a memory-mapped file,
    the `trace`, where the process that takes over finds it. One that was in hand at several
    deaths is not run again.
    """

    def __init__(self, trace: Path | None = None) -> None:
        self._failures: list[tuple[str, str, RequestError]] = []
        # The first word marks the request in hand, and the others those of earlier deaths.
        marks = self._marks = _words(trace, 1 + REMEMBERED_DEATHS)
        if marks[0]:
            marks[1:] = marks[:-1]
            marks[0] = 0
        self._deaths = [mark for mark in marks if mark]

    def run(
        self, key: str, fingerprint: str, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        """None if it failed. `work` must not call a service, whose fault is not the request's."""
        mark = crc32(f"{key} {fingerprint}".encode()) + 1
        if (deaths := self._deaths.count(mark)) >= MOST_DEATHS:
            cause = f"its worker died or hung {deaths} times"
            log.error("request %s: %s", key, cause)
        else:
            self._marks[0] = mark
            try:
                result = work(*args, **kwargs)
            except Exception as error:
                cause, is_told = describe(error), isinstance(error, RequestError)
                log.error("request %s: failed", key, exc_info=not is_told)
            else:
                self._marks[0] = 0
                return result
            self._marks[0] = 0
        self._failures.append((key, fingerprint, internal_error(cause)))
        return None

    def last_error(self) -> RequestError:
        """Takes what has just gone wrong, for a request that is not in the store."""
        return self._failures.pop()[2]

    def closings(self, now: float) -> list[Update]:
        """Takes what has gone wrong, as updates that close those requests and make them due."""
        failures, self._failures = self._failures, []
        return [
            Update(
                key, fingerprint, ANY_VERSION, "", {}, {}, (), now, reply_text(error_fields(error))
            )
            for key, fingerprint, error in failures
        ]


def _words(path: Path | None, count: int) -> Any:
    size = 8 * count
    if path is not None:
        try:
            with path.open("a+b") as file:
                os.truncate(file.fileno(), size)
                return memoryview(mmap.mmap(file.fileno(), size)).cast("Q")
        except OSError as error:
            log.warning("a request that kills this process cannot be traced: %s", error)
    return memoryview(bytearray(size)).cast("Q")
