"""The engine that needs no services."""

import os
import time
import weakref
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import TYPE_CHECKING, Any

from plystorm.coordinator.cheap import is_cheap
from plystorm.engine.base import Asked, BaseEngine
from plystorm.engine.direct import solve_directly
from plystorm.engine.local_runtime import LocalRuntime
from plystorm.engine.pending import Ticket
from plystorm.errors import RequestError, SetupError
from plystorm.games.catalog import registry
from plystorm.protocol.plain_values import plain
from plystorm.protocol.reply import Reply, error_fields
from plystorm.protocol.request import Request
from plystorm.scoring.array.scorer import compile_ahead
from plystorm.scoring.catalog import scorer_for
from plystorm.scoring.table import TranspositionTable
from plystorm.settings import Settings
from plystorm.store.contract import Store
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.iterations import clock_of, reason_to_finish
from plystorm.tree.reply_fields import reply_fields
from plystorm.tree.search_tree import SearchTree
from plystorm.worker.driver import Driver
from plystorm.worker.goals import Fallback, WholeRequest
from plystorm.worker.leaf_search import SearchPool

if TYPE_CHECKING:
    from plystorm.engine.score_array import Scores

# A search that ends within this time costs less than handing it to another thread.
INLINE_SECONDS = 0.0003
INLINE_SECONDS_IF_CHEAP = 0.02
INLINE_SECONDS_IF_PLUGIN = 0.002
PATIENT_MS = 1000
REQUESTS_PER_THREAD = 128
MOST_THREADS = 1024


class Engine(BaseEngine):
    """Searches on `threads` cores, by default all, over one table of `table_mb` megabytes.

    It compiles the registered ArrayGames now, or without `precompile` each at its first request.
    """

    def __init__(
        self, threads: int | None = None, table_mb: int | None = None, *, precompile: bool = True
    ) -> None:
        threads, table_mb = plain(threads), plain(table_mb)
        if threads is not None and (type(threads) is not int or not 1 <= threads <= MOST_THREADS):
            raise SetupError(f"threads must be a whole number from 1 to {MOST_THREADS}")
        changes = {"slots": threads or _cores()}
        settings = Settings.load().changed(
            changes if table_mb is None else changes | {"table_mb": table_mb}
        )
        super().__init__(settings.limits)
        for path in settings.game_files:
            registry.add_file(path)
        compile_ahead(registry.loaded() if precompile else ())
        self.window = REQUESTS_PER_THREAD * settings.slots
        self.least_in_flight = settings.slots + 1
        self._pool = SearchPool(TranspositionTable(settings.table_mb))
        self._settings = settings
        self._open_runtime()

    def clear_table(self) -> None:
        """Forgets what earlier searches proved. No search may be running."""
        self._pool.table.clear()

    def close(self) -> None:
        """Searches that are still running end as if cancelled."""
        super().close()
        self._shut_down()

    def _open_runtime(self) -> None:
        self._runtime = LocalRuntime(self._settings, self._pool)
        self._shut_down = weakref.finalize(self, self._runtime.close)

    def _after_fork(self) -> None:
        """The child keeps its copy of the table, and starts threads of its own."""
        self._shut_down.detach()
        self._open_runtime()

    def _answer_at_once(self, request: Request, timeout: float | None) -> dict[str, Any] | None:
        if not request.game.is_plugin:
            return solve_directly(request, self._pool, INLINE_SECONDS)
        # One call of a user's code may be slow, and only another thread can cut the wait short.
        limits = request.time_ms, request.deadline_ms, None if timeout is None else 1000 * timeout
        if any(each is not None and each < PATIENT_MS for each in limits):
            return None
        return self._search_inline(_admitted("", request, bulk=False), INLINE_SECONDS_IF_PLUGIN)

    def _score_quickly(
        self,
        request: Request,
        fields: Mapping[str, Any],
        block: Sequence[Any],
        out: "Scores",
        every_move: bool,
    ) -> None:
        from plystorm.engine.kernel_batches import KernelBatches

        batches = KernelBatches(self._pool, self._settings.slots, self.limits)
        batches.score(request, fields, block, out, every_move)

    def _start(self, ticket: Ticket, bulk: bool) -> None:
        try:
            admitted = _admitted(ticket.key, ticket.request, bulk)
            if ticket.request.game.is_plugin or not self._answer_inline(admitted, ticket):
                self._runtime.admit(admitted, ticket)
        except RequestError as fault:  # of a plug-in's code
            ticket.deliver(error_fields(fault))

    def _cancel(self, ticket: Ticket) -> None:
        self._runtime.cancel(ticket.key)

    def _local_pool(self) -> SearchPool:
        return self._pool

    def _store(self) -> AbstractContextManager[Store]:
        return self._runtime.store()

    def _keeping(self, key: str) -> AbstractContextManager[None]:
        return self._runtime.keeping(key)

    def _answer_inline(self, admitted: AdmittedRequest, ticket: Ticket) -> bool:
        seconds = INLINE_SECONDS_IF_CHEAP if is_cheap(admitted) else INLINE_SECONDS
        if found := self._search_inline(admitted, seconds):
            ticket.deliver(found)
        return bool(found)

    def _search_inline(self, admitted: AdmittedRequest, seconds: float) -> dict[str, Any] | None:
        """Tries the search on the caller's thread. What a failed try found stays in the table."""
        if admitted.request.full_tree:
            return None
        tree = SearchTree(admitted.request)
        goals = [Fallback, WholeRequest] if admitted.request.game.is_plugin else [WholeRequest]
        clock, nodes = clock_of(admitted, admitted.received), 0
        for goal in goals:
            driver = Driver(goal(tree), self._pool)
            done = driver.run(seconds, clock._replace(end=0.0) if goal is Fallback else clock)
            driver.close()
            nodes += driver.nodes
            if not done:
                return None
        return reply_fields(tree, reason_to_finish(tree), nodes, time.time() - admitted.received)


def best_move(request: Asked | None = None, /, **fields: Any) -> Reply:
    """`Engine.analyze` on an engine that the whole process shares."""
    return _shared_engine().analyze(request, **fields)


@cache
def _shared_engine() -> Engine:
    return Engine()


def _admitted(key: str, request: Request, bulk: bool) -> AdmittedRequest:
    scorer_for(request.game).prepare()  # before the request's clock starts
    now, due = time.time(), None
    if request.deadline_ms is not None:
        allowed = request.deadline_ms / 1000
        # Threads take their turns at the interpreter 5 ms apart.
        due = now + allowed - min(allowed / 2, 0.012 + allowed / 100)
    return AdmittedRequest(key, request, now, due, bulk)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
