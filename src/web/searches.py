"""Runs searches on threads, apart from the event loop, and ends those that nobody waits for."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from fastapi import Request
from starlette.requests import ClientDisconnect

from plystorm.engine.base import BaseEngine
from plystorm.engine.scope import Scope
from plystorm.errors import RequestError, Unavailable
from plystorm.games.catalog import DEFAULT_GAME, built_in_game
from plystorm.games.wording import quoted
from plystorm.protocol.reply import Reply

T = TypeVar("T")

RECENT_IDS = 1000


class RecentRequest(NamedTuple):
    fields: Mapping[str, Any]
    keys: Mapping[str, str]
    """The engine's own key for each id, once that search has started."""
    replies: Mapping[str, Reply]
    """Likewise, once it has ended."""


class RunningSearches:
    """Use it from the event loop only. Callers choose the ids, so searches may share one."""

    def __init__(self, engine: BaseEngine, max_searches: int, timeout: float | None) -> None:
        self._engine = engine
        self._limit = max_searches
        self._timeout = timeout
        self._threads = ThreadPoolExecutor(max_searches, "plystorm-request")
        self._open: dict[Scope, set[str]] = {}
        self._recent: OrderedDict[str, RecentRequest] = OrderedDict()

    def __len__(self) -> int:
        return len(self._open)

    async def analyze(self, caller: Request, fields: Mapping[str, Any]) -> Reply:
        if reply := self._answer_on_the_loop(fields):
            if reply.id is not None:
                self._remember([fields], {}, {str(reply.id): Reply(reply, meta=None)})
            return reply
        return await self.run(caller, lambda engine: engine.analyze(fields), [fields])

    async def run(
        self,
        caller: Request,
        work: Callable[[BaseEngine], T],
        requests: Iterable[Mapping[str, Any]] = (),
    ) -> T:
        """Calls `work` with an engine whose searches end if the caller disconnects.

        `requests` are those that it will send, so that they can be found by id.
        """
        if len(self._open) >= self._limit:
            message = f"{self._limit} searches are under way, which --max-searches makes the limit"
            raise RequestError("overloaded", None, message)
        loop = asyncio.get_running_loop()
        scope = Scope(self._engine)
        replies: dict[str, Reply] = {}
        self._open[scope] = self._remember(requests, scope.keys, replies)
        result = loop.run_in_executor(self._threads, work, scope)
        result.add_done_callback(lambda done: self._release(scope, done, replies))
        disconnect = loop.create_task(_await_disconnect(caller))
        try:
            done, _ = await asyncio.wait(
                (result, disconnect), timeout=self._timeout, return_when=asyncio.FIRST_COMPLETED
            )
        finally:
            disconnect.cancel()
            if not result.done():
                # Even a cancel can wait: for Kafka, or for a plug-in's code.
                loop.run_in_executor(None, scope.close)
        if result.done():
            return result.result()
        raise ClientDisconnect if done else Unavailable(f"no reply within {self._timeout:g} s")

    async def cancel(self, request_id: str) -> None:
        """A request that has just been answered is no error: its caller could not know."""
        scopes = [scope for scope, ids in self._open.items() if request_id in ids]
        if not scopes and request_id not in self._recent:
            raise unknown_request(request_id, "cancel")
        for scope in scopes:
            await asyncio.to_thread(scope.cancel, request_id)

    def recent(self, request_id: str) -> RecentRequest | None:
        """The latest request with this id, running or answered."""
        return self._recent.get(request_id)

    def _answer_on_the_loop(self, fields: Mapping[str, Any]) -> Reply | None:
        """A tiny game takes less time than a change of threads, and runs no user's code."""
        game = built_in_game(fields.get("game") or DEFAULT_GAME)
        if game is None or not game.is_tiny:
            return None
        request = self._engine._request(fields, None)
        found = self._engine._answer_at_once(request, timeout=0.0)
        return Reply.addressed(found, request.id, request.meta) if found else None

    def _remember(
        self,
        requests: Iterable[Mapping[str, Any]],
        keys: Mapping[str, str],
        replies: Mapping[str, Reply],
    ) -> set[str]:
        ids = set()
        for fields in requests:
            if type(fields.get("id")) in (str, int):
                ids.add(request_id := str(fields["id"]))
                self._recent[request_id] = RecentRequest({**fields, "meta": None}, keys, replies)
                self._recent.move_to_end(request_id)
        while len(self._recent) > RECENT_IDS:
            self._recent.popitem(last=False)
        return ids

    def _release(
        self, scope: Scope, result: asyncio.Future[Any], replies: dict[str, Reply]
    ) -> None:
        del self._open[scope]
        replies |= scope.replies()
        if not result.cancelled():
            result.exception()  # or asyncio logs one that came after its caller had left


def unknown_request(request_id: str, field: str) -> RequestError:
    message = f"none of this server's recent requests has the id {quoted(request_id)}"
    return RequestError("unknown_id", field, message)


async def _await_disconnect(caller: Request) -> None:
    while (await caller.receive())["type"] != "http.disconnect":
        pass
