"""One caller's view of an engine that many share."""

from contextlib import AbstractContextManager

from plystorm.engine.base import BaseEngine
from plystorm.engine.pending import Ticket
from plystorm.engine.trees.sources import LeafBounds
from plystorm.protocol.reply import Reply
from plystorm.protocol.request import Request
from plystorm.store.contract import Store
from plystorm.tree.plan import Plan
from plystorm.worker.leaf_search import TimeLeft


class Scope(BaseEngine):
    """Knows the searches that went through it, so that another thread can cancel them.

    Closing it ends those, even inside `analyze_many` or `tree`, and leaves the engine open.
    """

    def __init__(self, engine: BaseEngine) -> None:
        super().__init__(engine.limits)
        self.window = engine.window
        self.least_in_flight = engine.least_in_flight
        self.keys: dict[str, str] = {}
        """For each of the caller's ids, the unique one under which the engine knows it."""
        self._named: dict[str, Ticket] = {}
        self._engine = engine
        self._running: set[Ticket] = set()
        self._cancelled: set[str] = set()

    def cancel(self, request_id: str) -> None:
        """Ends the searches with this id, those that have yet to start included."""
        self._cancelled.add(request_id)
        for ticket in self._running.copy():
            self._end_if_unwanted(ticket)

    def replies(self) -> dict[str, Reply]:
        """By id, without `meta`: those that have come."""
        futures = {name: ticket.future for name, ticket in self._named.copy().items()}
        ended = {
            name: each for name, each in futures.items() if each.done() and not each.exception()
        }
        return {name: Reply(each.result(), meta=None) for name, each in ended.items()}

    def close(self) -> None:
        super().close()
        for ticket in self._running.copy():
            self._end_if_unwanted(ticket)

    def _start(self, ticket: Ticket, bulk: bool) -> None:
        self._track(ticket)
        self._engine._start(ticket, bulk)
        # A cancel that came a moment ago found nothing in the engine.
        self._end_if_unwanted(ticket)

    def _cancel(self, ticket: Ticket) -> None:
        self._engine._cancel(ticket)

    def _leaves(self, request: Request, plan: Plan, depth: int, time_left: TimeLeft) -> LeafBounds:
        return self._engine._leaves(request, plan, depth, time_left)

    def _store(self) -> AbstractContextManager[Store]:
        return self._engine._store()

    def _track(self, ticket: Ticket) -> None:
        if ticket.request.id is not None:
            self.keys[str(ticket.request.id)] = ticket.key
            self._named[str(ticket.request.id)] = ticket
        self._running.add(ticket)
        ticket.future.add_done_callback(lambda _: self._running.discard(ticket))

    def _end_if_unwanted(self, ticket: Ticket) -> None:
        request_id = ticket.request.id
        if self._closed or (request_id is not None and str(request_id) in self._cancelled):
            self._abandon(ticket)
