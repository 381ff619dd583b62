"""What an operator sees of the server: its health check, and its metrics for Prometheus."""

import asyncio
import time
from collections.abc import Iterable, Sized
from functools import cache, partial

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plystorm.engine.base import BaseEngine
from plystorm.errors import Unavailable
from plystorm.protocol.reply import Reply

HEALTH_TIMEOUT_SECONDS = 3
HEALTH_CACHE_SECONDS = 1
_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 1.5, 5, 30)


class HealthCheck:
    """Callers share one probe, so that a route with no token cannot load the cluster."""

    def __init__(self, engine: BaseEngine) -> None:
        # A solve states no time, so it goes ahead of the searches that have had some.
        self._ask = partial(engine.analyze, "XX.OO....", solve=True, timeout=HEALTH_TIMEOUT_SECONDS)
        self._probe: asyncio.Task[Reply] | None = None
        self._asked_at = 0.0

    async def check(self) -> None:
        """Raises Unavailable."""
        now = time.monotonic()
        if self._probe is None or (
            self._probe.done() and now - self._asked_at > HEALTH_CACHE_SECONDS
        ):
            self._probe, self._asked_at = asyncio.create_task(asyncio.to_thread(self._ask)), now
        await asyncio.wait([self._probe])
        if self._probe.exception():
            # Its own message may hold addresses.
            raise Unavailable("the engine does not answer")


def metrics_registry(searches: Sized, others: Iterable[Collector]) -> CollectorRegistry:
    registry = CollectorRegistry()
    for collector in (ProcessCollector(registry=None), *others):
        registry.register(collector)
    meaning = "HTTP requests that are waiting for the engine."
    Gauge("plystorm_http_open_searches", meaning, registry=registry).set_function(searches.__len__)
    return registry


class TimingMiddleware:
    """Labels each time by the route's pattern, so that callers cannot create labels."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        seconds = Histogram(
            "plystorm_http_response_seconds",
            "From a request's arrival to the end of its response.",
            ["route", "status"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self._seconds_for = cache(seconds.labels)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self._seconds_for(route, status).observe(time.perf_counter() - began)
