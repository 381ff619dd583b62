"""The store in Redis. Each write is one call of one script, whatever the size of its batch."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import chain
from typing import Any, NamedTuple

import msgpack
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from plystorm.scoring.costly import compressed, decompressed
from plystorm.scoring.table import TABLE_FORMAT
from plystorm.settings import Settings
from plystorm.store.contract import (
    MOST_ENTRY_BYTES,
    ROOT,
    Admission,
    Answer,
    Backlog,
    Entries,
    Record,
    Status,
    Store,
    StoredRequest,
    Update,
    job_id,
)
from plystorm.store.messages import FORMAT, Delivery
from plystorm.store.node_records import redis_key
from plystorm.store.scheduling import COMPETING_SHARE, Lane, Lease, QueuedJob, WaitingJob
from plystorm.timings import (
    CALL_SECONDS,
    EVICT_AFTER_SECONDS,
    FULL_PATIENCE_SECONDS,
    LEASE_SECONDS,
    LIVE_KEY_SECONDS,
    RECONCILE_SECONDS,
)

WAKE_CHANNEL = "plystorm:wake"
DUE_PER_POLL = 500
# Above the first share of `maxmemory` finished requests are deleted, and above the second no
# request is admitted and no full tree grows.
EVICT_ABOVE, FULL_ABOVE = 0.7, 0.85
EVICTIONS_PER_STEP = 500
MEMORY_FRESH_SECONDS = 0.02
LARGE_TREE_RECORDS = 10_000

_ADMITTING_STEPS = "admit", "answer"

SCRIPT = "\n".join(
    (files("plystorm.store") / "lua" / name).read_text()
    for name in ("prelude.lua", "frontier.lua", "entries.lua", "requests.lua")
)


class Census(NamedTuple):
    """What the metrics read from Redis."""

    counts: dict[str, int]
    open_requests: int
    waiting: list[int]
    """The jobs in each lane."""
    busy_slots: int


class RedisStore(Store):
    """Its steps raise redis.RedisError when Redis is away or full. All are safe to repeat."""

    def __init__(self, settings: Settings, deployment: str = "") -> None:
        timeouts = {"socket_timeout": CALL_SECONDS, "socket_connect_timeout": CALL_SECONDS}
        options = {**timeouts, **settings.redis_options}
        # One retry, on a new connection. The old one may have died with an earlier Redis, or may
        # lead to a server that a failover has made a replica.
        retry = Retry(NoBackoff(), 1)
        retry.update_supported_errors([redis.ReadOnlyError])
        self.redis: Any = redis.Redis.from_url(settings.redis, retry=retry, **options)
        # A full Redis refuses new requests. The open ones must still finish, to make room.
        self._admitting = self.redis.register_script(f"#!lua\n{SCRIPT}")
        self._script = self.redis.register_script(f"#!lua flags=allow-oom\n{SCRIPT}")
        self._measured_at, self._full_since = 0.0, math.inf
        self._assumed_maxmemory = settings.redis_mb << 20
        self.counts: Counter[str] = Counter()
        """What to add to the metrics' counters. It rides with the next step."""
        kept = settings.keep_seconds
        self._constants = (
            FORMAT,
            kept,
            kept + LIVE_KEY_SECONDS,
            settings.slots,
            len(Lane),
            deployment,
        )

    def admit(self, admissions: Sequence[Admission], now: float) -> list[tuple[Status, str]]:
        packed = [
            (*each[:5], _flat(each.root), _jobs(each.key, each.jobs), *each[7:])
            for each in admissions
        ]
        statuses = self._step("admit", packed, now, now + RECONCILE_SECONDS)
        return [(Status(status), reply.decode()) for status, reply in statuses]

    def answer(self, answers: Sequence[Answer], now: float) -> list[str | None]:
        packed = [(*each[:3], _flat(each.root), each.reply) for each in answers]
        return [
            None if each is None else each.decode() for each in self._step("answer", packed, now)
        ]

    def cancel(self, key: str, now: float) -> None:
        self._step("cancel", key, now)

    def renew_cancels(self) -> None:
        """Keeps the marks of cancels for `keep_seconds` more, while requests wait in Kafka."""
        self._step("renew_cancels")

    def load(self, key: str) -> StoredRequest | None:
        fields = {
            name.decode(): value
            for name, value in self.redis.hgetall(redis_key(key, "request")).items()
        }
        if not fields:
            return None
        return StoredRequest(
            fields["question"].decode(),  # the fingerprint
            fields["timing"].decode(),
            int(fields["version"]),
            fields.get("state", b"").decode(),
            fields.get("stopped", b"").decode(),
            "lost" in fields,
            fields.get("reply", b"").decode(),
            [
                (name[3:], address)
                for name, address in fields.items()
                if name[:3] == "to:" and address
            ],
            int(fields["format"]),
            fields.get("digest", b"").decode(),
        )

    def records(self, key: str, names: Sequence[str] | None = None) -> dict[str, dict[str, str]]:
        if names is None:
            names = [
                ROOT,
                *(name.decode() for name in self.redis.smembers(redis_key(key, "records"))),
            ]
        pipeline = self.redis.pipeline(transaction=False)
        for name in names:
            pipeline.hgetall(redis_key(key, name))
        return {
            name: {part.decode(): value.decode() for part, value in record.items()}
            for name, record in zip(names, pipeline.execute(), strict=True)
            if record
        }

    def commit(self, updates: Sequence[Update], now: float) -> list[list[Delivery] | None]:
        growing = [each.key for each in updates if each.expansions or each.jobs_expand]
        if growing and not self._may_grow(growing, now):
            updates = [
                each._replace(expansions=(), jobs={} if each.jobs_expand else each.jobs)
                for each in updates
            ]
        packed = [
            (
                *each[:4],
                {name: _flat(record) for name, record in each.records.items()},
                _jobs(each.key, each.jobs),
                *each[6:10],
            )
            for each in updates
        ]
        return [
            [(name.decode(), address) for name, address in outcome]
            if isinstance(outcome, list)
            else None
            for outcome in self._step("commit", packed, now)
        ]

    def mark_published(self, deliveries: Sequence[tuple[str, str]], now: float) -> None:
        self._step("mark_published", deliveries, now)

    def statuses(self, deliveries: Sequence[tuple[str, str]]) -> list[Status]:
        return [Status(each) for each in self._step("statuses", deliveries)]

    def exchange(self, table: str, entries: Sequence[Entries]) -> list[Entries]:
        packed = [(game, compressed(content)) for game, content in entries]
        others = self._step("exchange", TABLE_FORMAT, table, packed, MOST_ENTRY_BYTES)
        return [(game.decode(), decompressed(content)) for game, content in others]

    def busy_slots(self) -> int:
        return self.census().busy_slots

    def reserve(self, slot: int, lanes: Sequence[int], now: float) -> bool:
        """Sets a job aside for a slot that has no lease, if there is one.

        The slot's own `lease` takes it up. If that never comes, the job is not to blame: it only
        goes back to wait.
        """
        for first in self._peek(lanes, 1):
            job = self._choose(slot, first)
            return bool(self._step("reserve", slot, job, lanes, now + LEASE_SECONDS))
        return False

    def census(self) -> Census:
        counts, *rest = self._step("census")
        pairs = zip(counts[::2], counts[1::2], strict=True)
        return Census({name.decode(): int(amount) for name, amount in pairs}, *rest)

    def make_room(self, now: float) -> bool:
        """Deletes the oldest finished requests if memory is short. False if it stays so."""
        before = now - EVICT_AFTER_SECONDS
        self._step("evict", now, before, 0)
        while (used := self._memory_used()) > EVICT_ABOVE:
            if not self._step("evict", now, before, EVICTIONS_PER_STEP):
                break
        return used <= FULL_ABOVE

    def close(self) -> None:
        self.redis.close()

    def _check_in(
        self, slot: int, lanes: Sequence[int], holding: str, done: bool, now: float
    ) -> tuple[Lease | None, WaitingJob | None]:
        lease, waiting = self._step("check_in", slot, lanes, holding, done, now, _renewal(now))
        return _lease(lease), next(iter(_waiting_jobs(waiting)), None)

    def _peek(self, lanes: Sequence[int], most: int) -> list[WaitingJob]:
        return _waiting_jobs(self._step("peek", lanes, most))

    def _claim(self, slot: int, job: str, lanes: Sequence[int], now: float) -> Lease | None:
        return _lease(self._step("claim", slot, job, lanes, _renewal(now)))

    def _release(self, slot: int) -> None:
        self._step("release", slot)

    def _poll(self, now: float, expansions: int) -> tuple[Backlog, list[int | None]]:
        keys, lanes, batches, waiting, next_due, leases = self._step(
            "poll", now, now + RECONCILE_SECONDS, DUE_PER_POLL, expansions
        )
        due_keys = [key.decode() for key in keys]
        return Backlog(due_keys, batches, waiting, float(next_due), leases), lanes

    def _may_grow(self, trees: Sequence[str], now: float) -> bool:
        """Whether there is room for these full trees. If not, the large ones are told to stop.

        The others wait for their next reconcile, since the shortage may well be another's doing.
        """
        if now - self._measured_at > FULL_PATIENCE_SECONDS:
            self._full_since = math.inf  # no tree has waited for so long: it is another shortage
        if now - self._measured_at >= MEMORY_FRESH_SECONDS:
            self._measured_at = now
            self._full_since = math.inf if self.make_room(now) else min(self._full_since, now)
        if self._full_since == math.inf:
            return True
        patient = now - self._full_since < FULL_PATIENCE_SECONDS
        self._step("stop_growth", trees, LARGE_TREE_RECORDS if patient else 0, now)
        return False

    def _memory_used(self) -> float:
        memory = self.redis.info("memory")
        most = memory.get("maxmemory", self._assumed_maxmemory)  # a managed server may not tell
        return float(memory["used_memory"] / most) if most else 0.0

    def _step(self, step: str, *arguments: object) -> Any:
        # Redis's msgpack reader predates the binary type.
        call = step, *self._constants, self.counts, arguments
        packed = msgpack.packb(call, use_bin_type=False)
        result = (self._admitting if step in _ADMITTING_STEPS else self._script)(args=[packed])
        self.counts.clear()
        return result


def _renewal(now: float) -> tuple[float, float, int]:
    """A lease's expiry, and what to count for it: the competing jobs, and one lane's."""
    return now + LEASE_SECONDS, COMPETING_SHARE, Lane.DEADLINE


def _lease(packed: bytes | None) -> Lease | None:
    if packed is None:
        return None
    job, *rest = msgpack.unpackb(packed, raw=True)
    return Lease(job.decode(), *rest)


def _waiting_jobs(packed: bytes) -> list[WaitingJob]:
    return [WaitingJob(*job) for job in msgpack.unpackb(packed)]


def _flat(record: Record) -> list[str | int]:
    return list(chain.from_iterable(record.items()))


def _jobs(key: str, jobs: Mapping[str, QueuedJob | None]) -> dict[str, QueuedJob | bool]:
    return {job_id(key, name): queued or False for name, queued in jobs.items()}
