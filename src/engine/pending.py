"""A request that has been submitted."""

import logging
import os
from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import Any

from plystorm.engine.pictured import Reply
from plystorm.errors import Unavailable
from plystorm.protocol.request import Request

log = logging.getLogger(__name__)

OnProgress = Callable[[Reply], object]


class Pending:
    """Wait for it with `result` or `await`."""

    def __init__(self, ticket: "Ticket", cancel: Callable[["Ticket"], None]) -> None:
        self._ticket = ticket
        self._cancel = cancel

    def result(self, timeout: float | None = None) -> Reply:
        """Raises RequestError for an error reply, and Unavailable after `timeout` seconds."""
        reply = self._ticket.wait(timeout)
        if reply.error:
            raise reply.error
        return reply

    def done(self) -> bool:
        return self._ticket.future.done()

    def cancel(self) -> None:
        """Ends the search. The result is then the best that it had found."""
        self._cancel(self._ticket)

    def __await__(self) -> Generator[Any, None, Reply]:
        """Cancelling the task that awaits this cancels the search."""
        import asyncio

        try:
            if self._ticket.is_running:
                yield from asyncio.wrap_future(self._ticket.future).__await__()
        except asyncio.CancelledError:
            self.cancel()
            raise
        return self.result()


class Ticket:
    """An engine's end of a Pending."""

    def __init__(self, key: str, request: Request, on_progress: OnProgress | None) -> None:
        self.key = key
        self.request = request
        self.future: Future[Reply] = Future()
        self.future.set_running_or_notify_cancel()
        self._on_progress = on_progress
        self._pid = os.getpid()

    @property
    def is_running(self) -> bool:
        return self._pid == os.getpid() and not self.future.done()

    def wait(self, timeout: float | None) -> Reply:
        """For the final reply."""
        if not self.future.done():
            refuse_after_fork(self._pid)
        try:
            return self.future.result(timeout and float(timeout))
        except TimeoutError:
            raise Unavailable(f"no reply within {timeout:g} s") from None

    def deliver(self, fields: dict[str, Any]) -> None:
        """Takes a reply without `id` and `meta`, which are the caller's own."""
        reply = Reply.addressed(fields, self.request.id, self.request.meta)
        if self.future.done():
            return
        if reply.status != "progress":
            self.future.set_result(reply)
        elif self._on_progress is not None:
            try:
                self._on_progress(reply)
            except Exception:
                log.exception("on_progress raised")


def refuse_after_fork(pid: int) -> None:
    if pid != os.getpid():
        raise Unavailable("this was asked before a fork, so only the parent process gets the reply")
