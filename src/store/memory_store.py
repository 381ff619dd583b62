"""The store within one process. Its caller lets one thread in at a time."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from plystorm.store.contract import (
    ANY_VERSION,
    MOST_ENTRY_BYTES,
    ROOT,
    Admission,
    Answer,
    Backlog,
    Entries,
    Record,
    Status,
    StoredRequest,
    Update,
)
from plystorm.store.memory_frontier import MemoryFrontier
from plystorm.store.messages import FORMAT, Delivery
from plystorm.store.scheduling import Lease, WaitingJob
from plystorm.timings import LEASE_SECONDS, RECONCILE_SECONDS


@dataclass(slots=True)
class _Request:
    fingerprint: str
    timing: str
    records: dict[str, Record]
    version: int = 0
    state: str = ""
    flags: set[str] = field(default_factory=set)
    reply: str = ""
    digest: str = ""
    deliveries: dict[str, bytes] = field(default_factory=dict)
    """A published one has an empty address."""

    def is_outdated_by(self, new: Admission) -> bool:
        is_asked = self.fingerprint == new.fingerprint and self.deliveries.get(new.delivery) != b""
        return is_asked and bool(self.reply) and self.digest != new.digest

    def unpublished(self) -> list[Delivery]:
        return [(name, address) for name, address in self.deliveries.items() if address]


class MemoryStore(MemoryFrontier):
    """A finished request stays until it is forgotten."""

    def __init__(self, lease_seconds: float = LEASE_SECONDS) -> None:
        super().__init__(lease_seconds)
        self._requests: dict[str, _Request] = {}
        self._early_cancels: set[str] = set()
        self._due: dict[str, float] = {}
        self._expansions: deque[bytes] = deque()
        self._entries: deque[tuple[str, Entries]] = deque()
        self._entry_bytes = self._entries_added = 0
        self._entries_read: dict[str, int] = {}

    def admit(self, admissions: Sequence[Admission], now: float) -> list[tuple[Status, str]]:
        return [self._admit(each, now) for each in admissions]

    def answer(self, answers: Sequence[Answer], now: float) -> list[str | None]:
        return [self._answer(each, now) for each in answers]

    def cancel(self, key: str, now: float) -> None:
        if key not in self._requests:
            self._early_cancels.add(key)
        self._flag(key, "cancelled", now)

    def load(self, key: str) -> StoredRequest | None:
        found = self._requests.get(key)
        if found is None:
            return None
        return StoredRequest(
            found.fingerprint,
            found.timing,
            found.version,
            found.state,
            "cancelled" if "cancelled" in found.flags else "",
            "lost" in found.flags,
            found.reply,
            found.unpublished(),
            FORMAT,
            found.digest,
        )

    def records(self, key: str, names: Sequence[str] | None = None) -> dict[str, dict[str, str]]:
        request = self._requests.get(key)
        records: Mapping[str, Record] = request.records if request else {}
        return {
            name: {part: str(value) for part, value in records[name].items()}
            for name in (records if names is None else names)
            if name in records
        }

    def commit(self, updates: Sequence[Update], now: float) -> list[list[Delivery] | None]:
        return [self._commit(each) for each in updates]

    def mark_published(self, deliveries: Sequence[tuple[str, str]], now: float) -> None:
        for key, delivery in deliveries:
            request = self._requests.get(key)
            if request is not None and request.reply and delivery in request.deliveries:
                request.deliveries[delivery] = b""
                if not request.unpublished():
                    self._due.pop(key, None)

    def statuses(self, deliveries: Sequence[tuple[str, str]]) -> list[Status]:
        addresses = [
            self._requests[key].deliveries.get(delivery) if key in self._requests else None
            for key, delivery in deliveries
        ]
        return [
            Status.UNKNOWN if address is None else Status.OPEN if address else Status.CLOSED
            for address in addresses
        ]

    def exchange(self, table: str, entries: Sequence[Entries]) -> list[Entries]:
        unread = self._entries_added - self._entries_read.get(table, 0)
        others = [each for name, each in islice(reversed(self._entries), unread) if name != table]
        self._entries += [(table, each) for each in entries]
        self._entries_read[table] = self._entries_added = self._entries_added + len(entries)
        self._entry_bytes += sum(len(content) for _, content in entries)
        while self._entry_bytes > MOST_ENTRY_BYTES:
            self._entry_bytes -= len(self._entries.popleft()[1][1])
        return others[::-1]

    def forget(self, key: str) -> None:
        self._requests.pop(key, None)
        self._due.pop(key, None)
        self._offer(key, {})

    def _check_in(
        self, slot: int, lanes: Sequence[int], holding: str, done: bool, now: float
    ) -> tuple[Lease | None, WaitingJob | None]:
        if not holding:
            self._lose(slot, now)
        if done and self._held_by(slot) == holding:
            self._withdraw(holding)
        return self._renew(slot, now), next(iter(self._peek(lanes, 1)), None)

    def _poll(self, now: float, expansions: int) -> tuple[Backlog, list[int | None]]:
        for slot in [slot for slot, (_, expiry) in self._leases.items() if expiry <= now]:
            self._lose(slot, now)
        keys = [key for key, due in self._due.items() if due <= now]
        self._due.update(dict.fromkeys(keys, now + RECONCILE_SECONDS))
        queue = self._expansions
        batches = [queue.popleft() for _ in range(min(expansions, len(queue)))]
        next_due = min(self._due.values(), default=math.inf)
        lanes = [None if self._requests[key].version else self._waiting_lane(key) for key in keys]
        return Backlog(
            keys, batches, len(self._jobs) - len(self._slot_of), next_due, len(self._leases)
        ), lanes

    def _flag(self, key: str, name: str, now: float) -> None:
        request = self._requests.get(key)
        if request is not None and not request.reply and name not in request.flags:
            request.flags.add(name)
            request.version += 1
            self._due[key] = now

    def _lose(self, slot: int, now: float) -> None:
        """The job may be what killed its slot, so it is for the coordinator to offer it again."""
        if job := self._held_by(slot):
            self._withdraw(job)
            self._flag(job[1 : job.index("}")], "lost", now)
        self._release(slot)

    def _admit(self, admission: Admission, now: float) -> tuple[Status, str]:
        key = admission.key
        request = self._requests.get(key)
        if request is None or request.is_outdated_by(admission):
            request = _Request(admission.fingerprint, admission.timing, {ROOT: admission.root})
            request.digest = admission.digest
            self._requests[key] = request
            self._due[key] = admission.due
            self._offer(key, admission.jobs)
            if key in self._early_cancels:
                self._early_cancels.remove(key)
                self.cancel(key, now)
            request.deliveries[admission.delivery] = admission.address
            return Status.NEW, ""
        if request.fingerprint != admission.fingerprint:
            request.deliveries[admission.delivery] = b""
            return Status.TAKEN, ""
        if not request.deliveries.setdefault(admission.delivery, admission.address):
            return Status.CLOSED, ""
        if request.reply:
            self._due[key] = now + RECONCILE_SECONDS
        return (Status.CLOSED if request.reply else Status.OPEN), request.reply

    def _answer(self, answer: Answer, now: float) -> str | None:
        key, fingerprint, timing, root, reply = answer
        request = self._requests.get(key)
        if request is None:
            self._requests[key] = _Request(fingerprint, timing, {ROOT: root}, 1, reply=reply)
            return ""
        earlier = request.reply if request.fingerprint == fingerprint else None
        self._commit(Update(key, fingerprint, ANY_VERSION, "", {ROOT: root}, {}, (), now, reply))
        return earlier

    def _commit(self, update: Update) -> list[Delivery] | None:
        request = self._requests.get(update.key)
        if request is None or request.reply or request.fingerprint != update.fingerprint:
            return None
        if update.version not in (request.version, ANY_VERSION):
            return None
        if "cancelled" in request.flags and not update.reply:
            return None
        request.version += 1
        request.state, request.reply = update.state, update.reply
        request.digest = update.digest or request.digest
        request.flags.discard("lost")
        request.records.update(update.records)
        for name in [name for name, record in update.records.items() if not record]:
            del request.records[name]
        self._offer(update.key, update.jobs)
        self._expansions += update.expansions
        self._due[update.key] = update.due
        return request.unpublished()
