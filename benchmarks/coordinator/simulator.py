"""A cluster of any size on a virtual clock: the real coordinator, slots and searches.

It is a measuring tool, not an engine. Searching takes virtual time by the node. A search runs in
slices of a millisecond at most, and a slice is carried out only when its time is over, so no job
ever reads a table entry from another's future. The coordinator is charged its real time, and so is
a slot for storing other hosts' entries. The clock runs on while the coordinator thinks, so its
commit can lose to another write, as on a real cluster.
"""

import heapq
import json
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

from plystorm.bolts.score import linger_poll_seconds
from plystorm.coordinator.admission import expand_root
from plystorm.coordinator.coordinator import Coordinator
from plystorm.protocol.request import Request
from plystorm.scoring.costly import compressed, decompressed
from plystorm.scoring.table import TranspositionTable
from plystorm.settings import Settings
from plystorm.store.contract import Entries, StoredRequest, Update
from plystorm.store.memory_store import MemoryStore
from plystorm.store.messages import Delivery, Report, pack, unpack
from plystorm.store.scheduling import FairShare, Lease
from plystorm.timings import DISPATCH_SECONDS, LINGER_SECONDS
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.plan import Allowance
from plystorm.worker.leaf_search import SearchPool
from plystorm.worker.slot import Slot

Process = Generator[float, None, None]
"""Yields the virtual seconds that it waits."""

SLOTS_PER_HOST = 8
FIRST_SLICE, LONGEST_SLICE = 0.0001, 0.001
EPOCH = 1000.0

# Part of a table is private to each thread, so a host's slots need threads of their own. Only one
# runs at a time.
_CORES = [ThreadPoolExecutor(1) for _ in range(SLOTS_PER_HOST)]


@dataclass(frozen=True)
class Costs:
    """Seconds, from `python -m benchmarks.cluster.speed costs`."""

    kafka: float = 0.003
    hop: float = 0.0011
    """From one Python component to the next, through Storm."""
    wake: float = 0.0024
    redis_trip: float = 0.00022
    """Beyond the time that the step takes within Redis, which the rest of these are."""
    step: float = 0.000088
    record: float = 0.000025
    job: float = 0.000025
    batch: float = 0.000008
    """For each batch of costly entries that is written or read, and then for each byte."""
    byte: float = 3.4e-9


@dataclass
class Outcome:
    seconds: float = 0.0
    nodes: int = 0
    jobs: int = 0
    redis_steps: int = 0
    redis_seconds: float = 0.0
    coordinator_seconds: float = 0.0
    shared_bytes: int = 0
    conflicts: int = 0
    reply: Any = None


class Simulation:
    """One request on a cluster that is otherwise idle, over these hosts' tables."""

    def __init__(
        self,
        slots: int,
        tables: Sequence[TranspositionTable],
        nodes_per_second: float,
        costs: Costs,
        slots_per_host: int = SLOTS_PER_HOST,
        settings: Settings | None = None,
    ) -> None:
        self.now = EPOCH
        self.nodes_per_second = nodes_per_second
        self.outcome = Outcome()
        self.slice_clock = EPOCH
        """The time as the slot that is being run sees it, somewhere within its slice."""
        self.costs = costs
        self.owed = 0.0
        """What the check-in under way has cost, beyond its first step in Redis."""
        self._events: list[tuple[float, int, Process]] = []
        self._serials = count()
        self._store = _SlotsStore(self)
        self._coordinators_store = _CoordinatorsStore(self._store, self)
        self._settings = settings or Settings(slots=slots)
        self._coordinator = Coordinator(
            self._coordinators_store,
            self._settings,
            SearchPool(TranspositionTable(1)),
        )
        pool = [
            _MeteredPool(tables[n // slots_per_host], _CORES[n % slots_per_host], self)
            for n in range(slots)
        ]
        self._slots = [
            Slot(n, slots, self._store, pool[n], self._send, self._slot_time) for n in range(slots)
        ]
        self._free = list(range(slots))
        self._inbox: list[bytes] = []
        self._due_keys: list[str] = []
        self._running: set[Callable[[], Process]] = set()
        self._redis_free_at = EPOCH

    def run(self, request: Request, lose_slot_after: float | None = None) -> Outcome:
        allowance = Allowance.of(self._settings.limits)
        self._spawn(self._admit(AdmittedRequest("simulated", request, EPOCH, allowance=allowance)))
        if lose_slot_after is not None:
            self._spawn(self._lose_slot(), lose_slot_after)
        while self.outcome.reply is None:
            self._next_event()
        return self.outcome

    def wait(self, seconds: float) -> None:
        """Lets all else go on, for the coordinator, whose calls cannot yield."""
        until = self.now + seconds
        while self._events[0][0] <= until:
            self._next_event()
        self.now = until

    def _next_event(self) -> None:
        self.now, _, process = heapq.heappop(self._events)
        self.slice_clock = self.now
        if (wait := next(process, None)) is not None:
            self._spawn(process, wait)

    def _lose_slot(self) -> Process:
        """The first slot forgets its job, as its successor does after a crash."""
        self._slots[0].take(None)
        yield 0.0

    def _spawn(self, process: Process, wait: float = 0.0) -> None:
        heapq.heappush(self._events, (self.now + wait, next(self._serials), process))

    def _rouse(self, component: Callable[[], Process]) -> None:
        if component not in self._running:
            self._running.add(component)
            self._spawn(component())

    def redis(self, seconds: float = 0.0) -> float:
        """The wait for one step. Redis does one at a time."""
        seconds += self.costs.step
        self._redis_free_at = max(self._redis_free_at, self.now) + seconds
        self.outcome.redis_steps += 1
        self.outcome.redis_seconds += seconds
        return self._redis_free_at - self.now + self.costs.redis_trip

    def _admit(self, admitted: AdmittedRequest) -> Process:
        yield self.costs.kafka + self.costs.hop
        yield self.redis()
        self._store.admit([expand_root(admitted, "client", b"here", self.now)], self.now)
        while True:
            self._rouse(self._frontier_spout)
            yield 0.015

    def _frontier_spout(self) -> Process:
        yield self.costs.wake
        yield self.redis()
        self._running.remove(self._frontier_spout)
        backlog = self._store.poll(self.now, 0)
        if backlog.due_keys:
            self._due_keys += backlog.due_keys
            self._rouse(self._aggregate_bolt)
        for _ in range(backlog.waiting):
            if not self._free:
                break
            number = self._free.pop(0)
            yield self.redis()
            if lease := self._store.lease(number, FairShare(number).lanes(), "", False, self.now):
                owed, self.owed = self.owed, 0.0
                self._spawn(self._run_slot(number, lease), owed + self.costs.hop)
            else:
                self._free.insert(0, number)
                break

    def _run_slot(self, number: int, lease: Lease) -> Process:
        slot = self._slots[number]
        slot.take(lease)
        ends = self.now + DISPATCH_SECONDS
        idle_since = None
        while self.now < ends and (idle_since is None or self.now < idle_since + LINGER_SECONDS):
            yield self.redis()
            idle_since = None if slot.check_in() else idle_since or self.now
            owed, self.owed = self.owed, 0.0
            yield owed
            if idle_since is None:
                yield from self._time_slice(slot)
            else:
                yield linger_poll_seconds(len(self._slots))
        slot.check_out()
        yield 2 * self.costs.hop
        self._free.insert(0, number)
        self._rouse(self._frontier_spout)

    def _time_slice(self, slot: Slot) -> Process:
        left, length = slot.slice_seconds, FIRST_SLICE
        while left > 1e-9:
            length = min(length, left)
            yield length
            self.slice_clock = self.now - length
            if not slot.work(length):
                self.outcome.jobs += 1
                return
            # A search stops a few nodes after it is told to, and those are paid for too.
            yield max(0.0, self.slice_clock - self.now)
            left -= length
            length = min(2 * length, LONGEST_SLICE)

    def _slot_time(self) -> float:
        return self.slice_clock

    def _send(self, report: Report) -> None:
        def travel(packed: bytes) -> Process:
            yield self.costs.hop
            self._inbox.append(packed)
            self._rouse(self._aggregate_bolt)

        self._spawn(travel(pack(report.to_wire())))

    def _aggregate_bolt(self) -> Process:
        costs = self.costs
        while self._inbox or self._due_keys:
            inbox, due_keys, self._inbox, self._due_keys = self._inbox, self._due_keys, [], []
            with self._coordinators_store.timed():
                reports = [Report.from_wire(*unpack(each)) for each in inbox]
                replies = self._coordinator.handle(reports, due_keys, self.now)
            self._rouse(self._frontier_spout)
            if replies:
                yield costs.hop + costs.kafka
                self.outcome.seconds = self.now - EPOCH
                self.outcome.reply = json.loads(replies[0].reply)
        self._running.remove(self._aggregate_bolt)


class _SlotsStore(MemoryStore):
    """Charges for the further steps of a check-in."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__()
        self._simulation = simulation

    def exchange(self, table: str, entries: Sequence[Entries]) -> list[Entries]:
        """Compressed, as RedisStore's are."""
        simulation, costs, began = self._simulation, self._simulation.costs, time.thread_time()
        packed = [(game, compressed(content)) for game, content in entries]
        others = super().exchange(table, packed)
        unpacked = [(game, decompressed(content)) for game, content in others]
        sizes = [len(content) for _, content in (*packed, *others)]
        simulation.outcome.shared_bytes += sum(sizes)
        simulation.owed += time.thread_time() - began
        simulation.owed += simulation.redis(len(sizes) * costs.batch + sum(sizes) * costs.byte)
        return unpacked

    def _claim(self, slot: int, job: str, lanes: Sequence[int], now: float) -> Lease | None:
        self._simulation.owed += self._simulation.redis()
        return super()._claim(slot, job, lanes, now)


class _CoordinatorsStore:
    """Each call takes effect once the coordinator's own time, and Redis's, have passed."""

    def __init__(self, store: MemoryStore, simulation: Simulation) -> None:
        self._store = store
        self._simulation = simulation
        self._began = 0.0

    @contextmanager
    def timed(self) -> Iterator[None]:
        self._began = time.thread_time()
        yield
        self._wait(None)

    def load(self, key: str) -> StoredRequest | None:
        self._wait(0.0)
        return self._store.load(key)

    def records(self, key: str) -> dict[str, dict[str, str]]:
        records = self._store.records(key)
        self._wait(len(records) * self._simulation.costs.record)
        return records

    def commit(self, updates: Sequence[Update], now: float) -> list[list[Delivery] | None]:
        costs = self._simulation.costs
        jobs = sum(job is not None for each in updates for job in each.jobs.values())
        self._wait(sum(len(each.records) for each in updates) * costs.record + jobs * costs.job)
        outcomes = self._store.commit(updates, now)
        self._simulation.outcome.conflicts += outcomes.count(None)
        self._began = time.thread_time()
        return outcomes

    def _wait(self, in_redis: float | None) -> None:
        simulation, spent = self._simulation, time.thread_time() - self._began
        simulation.outcome.coordinator_seconds += spent
        simulation.wait(spent)
        if in_redis is not None:
            simulation.wait(simulation.redis(in_redis))
        self._began = time.thread_time()


class _MeteredPool(SearchPool):
    def __init__(self, table: TranspositionTable, core: Executor, simulation: Simulation) -> None:
        super().__init__(table)
        self._core = core
        self._simulation = simulation

    def borrow(self, game: Any) -> Any:
        search = super().borrow(game)
        return (
            search
            if isinstance(search, _Metered)
            else _Metered(search, self._core, self._simulation)
        )


class _Metered:
    """A real search, whose time is counted in nodes."""

    def __init__(self, search: Any, core: Executor, simulation: Simulation) -> None:
        self._search = search
        self._core = core
        self._simulation = simulation

    def __getattr__(self, name: str) -> Any:
        return getattr(self._search, name)

    def learn(self, entries: bytes) -> None:
        began = time.thread_time()
        self._search.learn(entries)
        self._simulation.owed += time.thread_time() - began

    def run(self, seconds: float) -> bool:
        simulation, before = self._simulation, self._search.nodes
        allowed = max(1, int(seconds * simulation.nodes_per_second))
        settled: bool = self._core.submit(self._search.run, seconds, allowed).result()
        nodes = self._search.nodes - before
        simulation.outcome.nodes += nodes
        simulation.slice_clock += max(nodes, 1) / simulation.nodes_per_second
        return settled
