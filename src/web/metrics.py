"""Counts and times the server's responses, for Prometheus."""

import time
from collections.abc import Iterable, Sized
from functools import cache

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 1.5, 5, 30)


class Metrics:
    def __init__(self, searches: Sized, others: Iterable[Collector]) -> None:
        self.registry = CollectorRegistry()
        for collector in (ProcessCollector(registry=None), *others):
            self.registry.register(collector)
        Gauge(
            "plystorm_http_open_searches",
            "HTTP requests that are waiting for the engine.",
            registry=self.registry,
        ).set_function(searches.__len__)
        seconds = Histogram(
            "plystorm_http_response_seconds",
            "From a request's arrival to the end of its response.",
            ["route", "status"],
            buckets=_BUCKETS,
            registry=self.registry,
        )
        self.seconds_for = cache(seconds.labels)


class Timed:
    """Middleware. It labels by a route's pattern, so callers cannot make labels of their own."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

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
            self._metrics.seconds_for(route, status).observe(time.perf_counter() - began)
