"""The one writer of a request's tree: it folds reports, releases work and closes the root.

It keeps trees in memory only as a cache. Every write names the version that it read, so a master
that was paused, replaced or restarted learns that it is behind, and loads the records again.
"""

import logging
from collections.abc import Iterable, Sequence

from plystorm.errors import RequestError
from plystorm.protocol.reply import error_fields
from plystorm.settings import Settings
from plystorm.tree.admission import stored_order
from plystorm.tree.full_tree import FullTree
from plystorm.tree.leaf_search import Searches
from plystorm.tree.messages import Answer, Report, describe
from plystorm.tree.open_request import OpenRequest
from plystorm.tree.open_search import OpenSearch
from plystorm.tree.order import Order
from plystorm.tree.store import Store, Update

log = logging.getLogger(__name__)

CACHED_REQUESTS = 2000
ATTEMPTS = 3
"""Writes that lose to another writer this often are left to the next review."""


class Master:
    def __init__(self, store: Store, settings: Settings, searches: Searches) -> None:
        self._store = store
        self._settings = settings
        self._searches = searches
        self._cache: dict[str, OpenRequest] = {}

    def handle(self, reports: Iterable[Report], reviews: Iterable[str], now: float) -> list[Answer]:
        """Takes news, and the keys of requests that are due. Returns the replies to publish."""
        news: dict[str, list[Report]] = {key: [] for key in reviews}
        for report in reports:
            news.setdefault(report.order.key, []).append(report)
        answers: list[Answer] = []
        # A request that is not cached is most likely new, and then there is nothing to load.
        requests = [
            self._cache.pop(key, None)
            or (self._open(each[0].order) if each else self._load(key, answers))
            for key, each in news.items()
        ]
        for _ in range(ATTEMPTS):
            behind = self._advance([each for each in requests if each], news, answers, now)
            requests = [self._load(key, answers) for key in behind]
        while len(self._cache) > CACHED_REQUESTS:
            del self._cache[next(iter(self._cache))]
        return answers

    def _advance(
        self,
        requests: Sequence[OpenRequest],
        news: dict[str, list[Report]],
        answers: list[Answer],
        now: float,
    ) -> list[str]:
        """Returns the keys of the requests that had changed in the store."""
        if not requests:
            return []
        updates = [self._decide(each, news[each.order.key], now) for each in requests]
        outcomes = self._store.commit(updates, now)
        behind = []
        for request, update, deliveries in zip(requests, updates, outcomes, strict=True):
            if deliveries is None:
                behind.append(update.key)
            elif update.reply:
                answers.append(Answer(update.key, update.reply, deliveries))
            else:
                request.version += 1
                self._cache[update.key] = request
                if progress := request.progress(now):
                    answers.append(Answer(update.key, progress, deliveries, final=False))
        return behind

    def _decide(self, request: OpenRequest, reports: list[Report], now: float) -> Update:
        """One request's fault must not condemn the others of its batch."""
        try:
            for report in reports:
                if report.order.question == request.order.question:
                    request.absorb(report)
            if request.failure is None:
                return request.advance(now)
        except Exception as error:
            log.exception("request %s: folding failed", request.order.key)
            request.failure = describe(error)
        fault = RequestError("internal", None, f"the search failed: {request.failure}")
        return request.closing(error_fields(fault), {}, now)

    def _open(self, order: Order) -> OpenRequest:
        kind = FullTree if order.request.full_tree else OpenSearch
        return kind(order, self._settings, self._searches)

    def _load(self, key: str, answers: list[Answer]) -> OpenRequest | None:
        """A closed request is not loaded, but its reply is sent to whoever still lacks it."""
        stored = self._store.load(key)
        if stored is None:
            return None
        if stored.reply:
            if stored.deliveries:
                answers.append(Answer(key, stored.reply, stored.deliveries))
            return None
        request = self._open(stored_order(key, stored))
        request.version = stored.version
        request.restore(stored.state, self._store.records(key))
        if stored.cancelled:
            request.stopped = "cancelled"
        if stored.lost:
            request.strike()
        return request
