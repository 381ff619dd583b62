"""The one writer of a request's tree: it folds reports, offers jobs and stores the final reply.

It keeps trees in memory only as a cache. Every write names the version that it read, so a
coordinator that was paused, replaced or restarted learns that it is behind, and loads them again.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence

from plystorm.coordinator.admission import restore_admitted
from plystorm.coordinator.open_request import OpenRequest
from plystorm.coordinator.poison_guard import PoisonGuard, internal_error
from plystorm.coordinator.turns import Turns
from plystorm.protocol.reply import error_fields
from plystorm.settings import Settings
from plystorm.store.contract import Store, StoredRequest, Update
from plystorm.store.messages import OutgoingReply, Report, check_format
from plystorm.timings import LATE_REPORT_SECONDS
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.plan import Allowance
from plystorm.worker.leaf_search import SearchPool

log = logging.getLogger(__name__)

CACHED_REQUESTS = 2000
COMMIT_ATTEMPTS = 3
"""Writes that lose to another writer this often wait until the request is next due."""


class Coordinator:
    def __init__(
        self, store: Store, settings: Settings, pool: SearchPool, guard: PoisonGuard | None = None
    ) -> None:
        self._store = store
        self._settings = settings
        self._pool = pool
        self._guard = guard or PoisonGuard()
        self._cache: dict[str, OpenRequest] = {}
        self._turns = Turns(settings.limits.stored_nodes)
        self._answered: set[str] = set()
        self._forget_at = 0.0

    def handle(
        self, reports: Iterable[Report], due_keys: Iterable[str], now: float
    ) -> list[OutgoingReply]:
        """Takes reports, and the keys of requests that are due. Returns the replies to publish."""
        reports_of: dict[str, list[Report]] = {key: [] for key in due_keys}
        for report in reports:
            reports_of.setdefault(report.admitted.key, []).append(report)
        # A report that crossed its request's reply would have the reply sent again.
        if now >= self._forget_at:
            self._answered, self._forget_at = set(), now + LATE_REPORT_SECONDS
        reports_of = {key: each for key, each in reports_of.items() if key not in self._answered}
        replies: list[OutgoingReply] = []
        self._settle(reports_of, replies, now)
        while (key := self._turns.next_tree(now)) is not None:
            self._settle({key: []}, replies, now)
            if self._turns.next_tree(now) == key:  # the key has passed to another request
                self._turns.forget(key)
        while len(self._cache) > CACHED_REQUESTS:
            del self._cache[next(iter(self._cache))]
        return replies

    def _settle(
        self, reports_of: Mapping[str, list[Report]], replies: list[OutgoingReply], now: float
    ) -> None:
        requests = {key: self._find(key, reports, replies) for key, reports in reports_of.items()}
        for _ in range(COMMIT_ATTEMPTS):
            behind = self._advance(
                [each for each in requests.values() if each], reports_of, replies, now
            )
            requests = {key: self._reload(key, requests.get(key), replies) for key in behind}
        for key in reports_of:
            if key not in self._cache:
                self._turns.forget(key)

    def _advance(
        self,
        requests: Sequence[OpenRequest],
        reports_of: Mapping[str, list[Report]],
        replies: list[OutgoingReply],
        now: float,
    ) -> list[str]:
        """Returns the keys of the requests that had changed in the store."""
        decided: list[tuple[OpenRequest | None, Update, str | None]] = []
        for each in requests:
            key, fingerprint = each.admitted.key, each.admitted.fingerprint
            if decision := self._guard.run(key, fingerprint, _decide, each, reports_of[key], now):
                decided.append((each, *decision))
        decided += [(None, closing, None) for closing in self._guard.closings(now)]
        outcomes = self._store.commit([update for _, update, _ in decided], now) if decided else []

        behind = []
        for (request, update, progress), deliveries in zip(decided, outcomes, strict=True):
            if deliveries is None:
                if update.key in reports_of:
                    behind.append(update.key)
                if request is not None:
                    request.write_again(update.records)
            elif update.reply:
                # The reply is final from here on: the store has it, and will take no other.
                self._answered.add(update.key)
                replies.append(OutgoingReply(update.key, update.reply, deliveries))
            elif request is not None:
                request.version += 1
                self._cache[update.key] = request
                if progress:
                    replies.append(OutgoingReply(update.key, progress, deliveries, final=False))
        return behind

    def _find(
        self, key: str, reports: list[Report], replies: list[OutgoingReply]
    ) -> OpenRequest | None:
        if cached := self._cache.pop(key, None):
            return cached
        if not reports:
            return self._load(key, self._store.load(key), replies)
        # A request that is not cached is most likely new, and then there is nothing to load.
        admitted = reports[0].admitted
        return self._guard.run(key, admitted.fingerprint, self._open, admitted)

    def _reload(
        self, key: str, stale: OpenRequest | None, replies: list[OutgoingReply]
    ) -> OpenRequest | None:
        """The records lag behind a cached tree, and what that has proved is still true."""
        stored = self._store.load(key)
        if stale and stored and stale.is_only_stopped(stored):
            # A cancel has changed no record, and to read a large tree would hold up the others.
            stale.version, stale.stopped = stored.version, stored.stopped
            return stale
        request = self._load(key, stored, replies)
        if request and stale and request.admitted.asks_as(stale.admitted):
            request.tree.merge(stale.tree.results())
        return request

    def _load(
        self, key: str, stored: StoredRequest | None, replies: list[OutgoingReply]
    ) -> OpenRequest | None:
        """A closed request is not loaded, but its reply is sent to whoever still lacks it."""
        if stored is None:
            return None
        if stored.reply:
            if stored.deliveries:
                replies.append(OutgoingReply(key, stored.reply, stored.deliveries))
            return None
        records = self._store.records(key)
        return self._guard.run(key, stored.fingerprint, self._restore, key, stored, records)

    def _open(self, admitted: AdmittedRequest) -> OpenRequest:
        request: OpenRequest = admitted.plan.strategy.open_request(
            admitted, self._settings, self._pool, self._turns
        )
        return request

    def _restore(
        self, key: str, stored: StoredRequest, records: Mapping[str, Mapping[str, str]]
    ) -> OpenRequest:
        check_format(stored.format)
        request = self._open(restore_admitted(key, stored, Allowance.of(self._settings.limits)))
        request.version = stored.version
        if stored.digest == request.admitted.digest:
            request.restore(stored.state, records)
        else:
            log.info("request %s: its game has changed, so it starts again", key)
            request.start_again(records)
        request.stopped = stored.stopped or request.stopped
        if stored.lost:
            log.warning("request %s: a slot went silent on it", key)
            request.note_failed_attempt()
        return request


def _decide(request: OpenRequest, reports: list[Report], now: float) -> tuple[Update, str | None]:
    """What to write, and any progress to tell once that is written."""
    for report in reports:
        if report.admitted.asks_as(request.admitted):
            request.absorb(report)
    if request.failure is not None:
        log.error("request %s: %s", request.admitted.key, request.failure)
        return request.closing(error_fields(internal_error(request.failure)), {}, now), None
    update = request.advance(now)
    return update, None if update.reply else request.progress(now)
