"""FrontierSpout is how recursion returns to the top of the topology without a cycle.

It reserves the most urgent job for each of its slots that is free, sends on the batches of full
trees, and brings requests that are due to AggregateBolt.
"""

import logging
import time
from itertools import count
from typing import Any

from redis import RedisError
from streamparse import Spout

from plystorm.store.redis_store import WAKE_CHANNEL
from plystorm.store.scheduling import FairShare
from plystorm.storm.component import Component, streams
from plystorm.storm.deployment import SLOTS_COMPONENT, presence_channel
from plystorm.timings import RETRY_SECONDS

log = logging.getLogger(__name__)

IDLE_SECONDS = 0.25
ACK_SECONDS = 0.005
"""Acks wait while the spout does, so it is brief while a job waits for a slot's ack."""
EXPANSIONS_PER_POLL = 32


class FrontierSpout(Component, Spout):  # type: ignore[misc]
    outputs = streams("jobs", "expansions", "due_keys")

    def prepare(self) -> None:
        slots = len(self.tasks_of(SLOTS_COMPONENT))
        self._starting = {f"slot {each}": each for each in range(self.index, slots, self.siblings)}
        """The slots that have yet to ack an empty tuple. They may be compiling a game."""
        self._to_greet = list(self._starting)
        self._free: list[int] = []
        self._busy: dict[str, int] = {}
        self._tuple_ids = count()
        self._wakeups: Any = None
        self._wait_until = 0.0

    def next_tuple(self) -> None:
        while self._to_greet:
            tup_id = self._to_greet.pop()
            self.send("jobs", [], self._starting[tup_id], tup_id=tup_id)
        try:
            self._wait()
            self._dispatch(time.time())
        except RedisError as error:
            log.warning("waiting for Redis: %s", error)
            self._wakeups = None
            time.sleep(RETRY_SECONDS)

    def ack(self, tup_id: str) -> None:
        for slots in (self._busy, self._starting):
            if tup_id in slots:
                # First in line, because it has the stack of the job that it gave back.
                self._free.insert(0, slots.pop(tup_id))
                self._wait_until = 0.0

    def fail(self, tup_id: str) -> None:
        if tup_id in self._starting:
            self._to_greet.append(tup_id)
        else:
            self.ack(tup_id)

    def _wait(self) -> None:
        if self._wakeups is None:
            wakeups = self.store.redis.pubsub()
            wakeups.subscribe(WAKE_CHANNEL)
            self._wakeups = wakeups
        if not self._starting and len(self._wakeups.channels) == 1:
            self._wakeups.subscribe(presence_channel(self.deployment))
        timeout = max(0.0, self._wait_until - time.time())
        while self._wakeups.get_message(timeout=timeout):
            timeout = 0.0

    def _dispatch(self, now: float) -> None:
        due_keys, batches, waiting, next_due, busy_slots = self.store.poll(now, EXPANSIONS_PER_POLL)
        # These two are not tracked: whatever is lost comes up again when its request is next due.
        self.send_by_key("due_keys", [(key, key) for key in due_keys])
        for batch in batches:
            self.send("expansions", [batch])
        for slot in list(self._free):
            if not waiting:
                break
            if self.store.reserve(slot, FairShare(slot).lanes(), now):
                waiting -= 1
                tup_id = str(next(self._tuple_ids))
                self._busy[tup_id] = slot
                self._free.remove(slot)
                self.send("jobs", [slot], slot, tup_id=tup_id)
        needs_ack = waiting and (self._busy or self._starting) and busy_slots < self.settings.slots
        pause = 0.0 if batches else ACK_SECONDS if needs_ack else IDLE_SECONDS
        self._wait_until = min(now + pause, next_due)
