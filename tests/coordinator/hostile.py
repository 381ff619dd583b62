"""The tree logic, wired as the topology wires it, where nothing can be relied on.

Messages are repeated, dropped, delayed and reordered. A component may crash before or after any
write. Time is virtual, and a search advances by nodes, so a seed always plays out the same way.
"""

import heapq
import json
import random
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from plystorm.coordinator import batches, cheap
from plystorm.coordinator.coordinator import Coordinator
from plystorm.coordinator.poison_guard import PoisonGuard
from plystorm.protocol.parse import parse_request
from plystorm.scoring.table import TranspositionTable
from plystorm.settings import Limits, Settings
from plystorm.store.contract import Status
from plystorm.store.messages import pack, unpack
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.plan import Allowance
from plystorm.worker.leaf_search import SearchPool
from plystorm.worker.quick import is_cheap
from plystorm.worker.slot import Slot

TIME_SLICE_SECONDS = 0.01
IDLE_SECONDS = 0.5
RESTART_SECONDS = 0.5
HANG_SECONDS = 20.0
STEPS = {"admit", "answer", "cancel", "commit", "mark_published", "lease", "poll"}


class Crash(BaseException):
    """The end of a component's process."""

    pause = RESTART_SECONDS


class Hang(Crash):
    """Silence, until Storm ends the process."""

    pause = HANG_SECONDS


@dataclass(frozen=True)
class Odds:
    drop: float = 0.0
    repeat: float = 0.0
    delay: float = 0.0
    crash: float = 0.0


class World:
    def __init__(self, store, odds, seed, traces, slots=3, nodes_per_slice=300):
        self.now = 1000.0
        self.store = store
        self.allowance = Allowance()
        self.replies = defaultdict(list)
        self.seen = Counter()
        self.nodes_per_slice = nodes_per_slice
        self._odds, self._rng, self._traces = odds, random.Random(seed), traces
        self._settings = Settings(slots=slots, batch=7)
        self._events, self._serials = [], count()
        self._unanswered = {}
        self._pool = _PacedPool(self)
        self._store = _CrashingStore(self)
        self._guards, self._coordinators = {}, {}
        self._slots = [None] * slots
        self._after(0, self._poll)
        self._after(0, self._replay)
        for number in range(slots):
            self._after(0, self._search, number)

    def ask(self, key, delivery="delivery", **fields):
        request = parse_request(fields, Limits())
        due = None if request.deadline_ms is None else self.now + request.deadline_ms / 1000
        admitted = AdmittedRequest(key, request, self.now, due, allowance=self.allowance)
        if is_cheap(admitted.request, admitted.plan):
            self._unanswered[key] = message = "cheap_roots", (admitted.to_wire(), b"address", ())
        else:
            self._unanswered[key] = message = "roots", (admitted.to_wire(), delivery, b"address")
        self._send("expand", *message)

    def cancel(self, key):
        self._unanswered[f"cancel {key}"] = "cancels", key
        self._send("expand", "cancels", key)

    def run(self, until=None, seconds=3000):
        """By default until every message has been answered."""
        gives_up = self.now + seconds
        while not (until() if until else not self._unanswered):
            self.now, _, action, arguments = heapq.heappop(self._events)
            assert self.now < gives_up, f"still unanswered: {list(self._unanswered)}"
            action(*arguments)

    def restart_everything(self):
        """Processes, tuples and the table are gone. Only the store and Kafka are left."""
        self._guards.clear()
        self._coordinators.clear()
        self._slots = [None] * len(self._slots)
        self._events = [event for event in self._events if event[2] != self._deliver]
        heapq.heapify(self._events)
        self._pool = _PacedPool(self)

    def reply(self, key):
        assert len(set(self.replies[key])) == 1
        return json.loads(self.replies[key][0])

    def happens(self, fault):
        happens = self._rng.random() < getattr(self._odds, fault)
        self.seen[fault] += happens
        return happens

    def _after(self, seconds, action, *arguments):
        heapq.heappush(self._events, (self.now + seconds, next(self._serials), action, arguments))

    def _send(self, component, stream, *items):
        if items and not self.happens("drop"):
            for _ in range(1 + self.happens("repeat")):
                delay = self._rng.uniform(0, 12 if self.happens("delay") else 0.004)
                self._after(delay, self._deliver, component, stream, pack(items))

    def _deliver(self, component, stream, batch):
        # Now and then a paused coordinator wakes up beside the one that replaced it.
        task = f"{component}-{int(component == 'aggregate' and self.happens('repeat'))}"
        if task not in self._guards:
            self._guards[task] = PoisonGuard(self._traces / task)
        try:
            getattr(self, f"_{component}")(task, **{stream: unpack(batch)})
            batches.close_failures(self._store, self._guards[task], self.now)
        except Crash:
            del self._guards[task]
            self._coordinators.pop(task, None)

    def _expand(self, task, roots=(), cheap_roots=(), cancels=(), expansions=()):
        replies = batches.admit_roots(roots, self._store, self._guards[task], self.now)
        self._send("publish", "replies", *replies)
        self._send("score", "children", *cheap.list_children(cheap_roots, self._guards[task]))
        for key in cancels:
            self._store.cancel(key, self.now)
            self._unanswered.pop(f"cancel {key}", None)
        self._send("score", "positions", *batches.expand_positions(expansions, self._guards[task]))

    def _score(self, task, children=(), positions=()):
        guard = self._guards[task]
        self._send("aggregate", "values", *cheap.score_children(children, self._pool, guard))
        reports = batches.score_positions(positions, self._pool, guard)
        self._send("aggregate", "reports", *(each.to_wire() for each in reports))

    def _aggregate(self, task, reports=(), due_keys=(), values=()):
        guard = self._guards[task]
        if values:
            self._send("publish", "replies", *cheap.answer(values, self._store, guard, self.now)[0])
        if task not in self._coordinators:
            self._coordinators[task] = Coordinator(self._store, self._settings, self._pool, guard)
        reports = batches.read_reports(reports, guard)
        self.seen["hand_over"] += sum(each.hand_over is not None for each in reports)
        self._send(
            "publish", "replies", *self._coordinators[task].handle(reports, due_keys, self.now)
        )

    def _publish(self, task, replies):
        for key, reply, deliveries, final in replies:
            if final and deliveries:
                self.replies[key].append(reply)
                tracked = [(key, name) for name, _ in deliveries if name]
                self._store.mark_published(tracked, self.now)
                if not tracked:  # Storm's ack
                    self._unanswered.pop(key, None)

    def _poll(self):
        self._after(IDLE_SECONDS, self._poll)
        with suppress(Crash):
            backlog = self._store.poll(self.now, 8)
            self._send("aggregate", "due_keys", *backlog.due_keys)
            for batch in backlog.expansions:
                self._send("expand", "expansions", batch)

    def _replay(self):
        """As RequestSpout does: a message stays open until the store shows it published."""
        self._after(2.0, self._replay)
        again = defaultdict(list)
        for key, (stream, item) in list(self._unanswered.items()):
            status = self.store.statuses([(key, item[1])])[0] if stream == "roots" else None
            if status == Status.CLOSED:
                del self._unanswered[key]
            elif status != Status.OPEN or self.happens("repeat"):
                again[stream].append(item)
        for stream, items in again.items():
            self._send("expand", stream, *items)

    def _search(self, number):
        if self._slots[number] is None:
            self._slots[number] = Slot(
                number, len(self._slots), self._store, self._pool, self._report, self._clock
            )
        slot, pause = self._slots[number], IDLE_SECONDS
        try:
            if slot.check_in():
                slot.work(TIME_SLICE_SECONDS)
                pause = TIME_SLICE_SECONDS
        except Crash as crash:
            self._slots[number], pause = None, crash.pause
        self._after(pause, self._search, number)

    def _report(self, report):
        self._send("aggregate", "reports", report.to_wire())

    def _clock(self):
        return self.now


class _CrashingStore:
    def __init__(self, world):
        self._world = world

    def __getattr__(self, name):
        world = self._world

        def step(*arguments):
            # A slot checks in far more often than anything else happens.
            exposed = name in STEPS and (name != "lease" or world.happens("delay"))
            if exposed and world.happens("crash"):
                raise Crash
            result = getattr(world.store, name)(*arguments)
            if exposed and world.happens("crash"):
                raise Crash
            return result

        return step


class _PacedPool(SearchPool):
    def __init__(self, world):
        super().__init__(TranspositionTable(1))
        self._world = world

    def borrow(self, game):
        return _PacedSearch(super().borrow(game), self._world)

    def within(self, table):
        return self

    def give_back(self, game, search):
        super().give_back(game, search.compiled)


class _PacedSearch:
    """A time slice is so many nodes, and it moves the clock a little past its end."""

    def __init__(self, compiled, world):
        self.compiled = compiled
        self._world = world

    def __getattr__(self, name):
        return getattr(self.compiled, name)

    def __setattr__(self, name, value):
        is_own = name in ("compiled", "_world")
        object.__setattr__(self if is_own else self.compiled, name, value)

    def run(self, seconds):
        before = self.compiled.nodes
        settled = self.compiled.run(60.0, self._world.nodes_per_slice)
        self._world.seen["nodes"] += self.compiled.nodes - before
        if not settled and seconds <= 2 * TIME_SLICE_SECONDS:
            self._world.now += seconds + 1e-6
        return settled
