"""RequestSpout turns Kafka's messages into root nodes.

Kafka keeps every request, and Redis can be lost. So a request stays open here until Redis shows
its reply published, and one that Redis has forgotten is sent in again. A cheap request goes all the
way as one tree of tuples, so Storm's ack says as much.

What does not fit waits in Kafka. Cancels are then picked out from behind it, since they may be
all that can make room, and so are small requests if it is large ones that fill the intake.
"""

import logging
import time
from collections import Counter
from itertools import count

from kafka.errors import KafkaError
from redis import RedisError
from streamparse import Spout

from plystorm.errors import Unavailable
from plystorm.kafka.address import ReplyTopics
from plystorm.kafka.deadlines import Deadlines
from plystorm.kafka.intake import Arrival, Intake
from plystorm.kafka.topic_reader import Opened, TopicReader
from plystorm.settings import BULK_TOPIC, REQUESTS_TOPIC
from plystorm.store.contract import Status
from plystorm.storm.component import Component, streams
from plystorm.timings import COMMIT_SECONDS, RETRY_SECONDS

log = logging.getLogger(__name__)

# Each topic has its own caps, so that bulk work leaves room for live requests.
MOST_OPEN = {REQUESTS_TOPIC: 10_000, BULK_TOPIC: 4_000}
MOST_IN_STORM = {REQUESTS_TOPIC: 2_000, BULK_TOPIC: 1_000}
STALL_SECONDS, LONG_WAIT_SECONDS = 1.0, 30.0
"""A topic is held up once nothing was read for the first time, or only what waited the second."""
BRIEF_POLL_MS, POLL_MS, IDLE_POLL_MS = 2, 25, 125
LULL_SHARE = 0.5
"""A bulk request may wait for this share of the time since the last one came."""
ROOT_STREAMS = "roots", "cheap_roots"
STREAMS = *ROOT_STREAMS, "cancels", "replies"
CHECK_SECONDS = COMMIT_SECONDS / 5
CHECK_SHARE = 0.02
"""Of the spout's time, for asking Redis about a long list of open requests."""


class RequestSpout(Component, Spout):  # type: ignore[misc]
    outputs = streams(*STREAMS)

    def prepare(self) -> None:
        self._readers = {
            topic: TopicReader(self.settings, topic, self.index, self.siblings, self.store.counts)
            for topic in MOST_OPEN
        }
        self._deadlines = Deadlines(self.settings.slots / self.siblings)
        topics = ReplyTopics(self.settings)
        self._intake = Intake(self.settings.limits, topics, self._deadlines, self.guard)
        self._tuple_ids = count()
        self._in_storm: dict[str, list[Arrival]] = {}
        self._stored: list[Arrival] = []
        self._again: list[Arrival] = []
        self._open: Counter[str] = Counter()
        self._weight: Counter[str] = Counter()
        self._unacked: Counter[str] = Counter()
        self._check_at = self._commit_at = self._bulk_read_at = self._renew_at = 0.0
        self._redis_has_room = True
        self._flowed_at = dict.fromkeys(MOST_OPEN, time.monotonic())
        self._full: set[str] = set()
        self._unread: Opened = []
        self._cancels: list[str] = []

    def next_tuple(self) -> None:
        try:
            self._maintain(time.monotonic())
            self._read()
        except (KafkaError, RedisError, Unavailable) as error:
            log.warning("waiting for a service: %s", error)
            time.sleep(RETRY_SECONDS)

    def ack(self, tup_id: str) -> None:
        for arrival in self._take_batch(tup_id):
            if arrival.delivery is None:
                self._close(arrival)
            else:
                self._stored.append(arrival)

    def fail(self, tup_id: str) -> None:
        self._again += self._take_batch(tup_id)

    def _read(self) -> None:
        """Bulk is read without waiting, so that a live request never waits for it."""
        if read_bulk := self._read_from(BULK_TOPIC, 0):
            self._bulk_read_at = time.monotonic()
        self._read_from(REQUESTS_TOPIC, 0 if read_bulk else self._poll_ms())

    def _poll_ms(self) -> int:
        """Acks and bulk requests wait while the spout does."""
        if any(self._unacked[topic] >= most for topic, most in MOST_IN_STORM.items()):
            return BRIEF_POLL_MS
        lull_ms = 0 if self._unacked.total() else 1000 * (time.monotonic() - self._bulk_read_at)
        return int(min(max(POLL_MS, LULL_SHARE * lull_ms), IDLE_POLL_MS))

    def _read_from(self, topic: str, wait_ms: int) -> bool:
        """Returns whether there was anything to read."""
        found = self._take_in([])
        if room := self._has_room(topic, self._weight):
            records = self._readers[topic].read(wait_ms)
            if not records or time.time() - records[-1][0].timestamp / 1000 < LONG_WAIT_SECONDS:
                self._flowed_at[topic] = time.monotonic()
                self._full.discard(topic)
            found |= self._take_in(records)
        if time.monotonic() - self._flowed_at[topic] > STALL_SECONDS:
            found |= self._read_ahead(topic, room)
        if not (room or found):
            time.sleep(wait_ms / 1000)
        return found

    def _read_ahead(self, topic: str, room: bool) -> bool:
        reader, found = self._readers[topic], False
        if not room and topic not in self._full:
            self._full.add(topic)
            message = "the intake of %s is full: %d messages are open, and count as %d"
            log.warning(message, topic, self._open[topic], self._weight[topic])
        if not room and self._has_room(topic, self._open):
            small, found = reader.read_small()
            self._take_in(small)
        # A cancel that is found here is read again in its turn, so its offset need not be held.
        records = [] if self._cancels else reader.peek()
        self._cancels += filter(None, map(self._intake.cancelled_by, records))
        while self._cancels:
            self.store.cancel(self._cancels[-1], time.time())
            self._cancels.pop()
        if time.monotonic() >= self._renew_at:
            self.store.renew_cancels()
            self._renew_at = time.monotonic() + self.settings.keep_seconds / 4
        return found or bool(records)

    def _take_in(self, records: Opened) -> bool:
        """Records stay in hand if this fails, since the reader will not give them twice."""
        self._unread += records
        if not self._unread:
            return False
        now = time.time()
        arrivals = [self._intake.arrival(record, tracker, now) for record, tracker in self._unread]
        self._unread.clear()
        for arrival in arrivals:
            self._open[arrival.topic] += 1
            self._weight[arrival.topic] += arrival.weight
            if arrival.stream != "cancels":
                self.store.counts[f"requests:{arrival.topic}"] += 1
        self._emit(arrivals)
        return True

    def _emit(self, arrivals: list[Arrival]) -> None:
        size = self.settings.batch
        for stream in STREAMS:
            chosen = [arrival for arrival in arrivals if arrival.stream == stream]
            for start in range(0, len(chosen), size):
                tup_id = str(next(self._tuple_ids))
                batch = self._in_storm[tup_id] = chosen[start : start + size]
                self._unacked.update(arrival.topic for arrival in batch)
                self.send(stream, [arrival.item for arrival in batch], tup_id=tup_id)

    def _take_batch(self, tup_id: str) -> list[Arrival]:
        batch = self._in_storm.pop(tup_id, [])
        self._unacked.subtract(Counter(arrival.topic for arrival in batch))
        return batch

    def _close(self, arrival: Arrival) -> None:
        arrival.tracker.close(arrival.offset)
        self._open[arrival.topic] -= 1
        self._weight[arrival.topic] -= arrival.weight

    def _has_room(self, topic: str, held: Counter[str]) -> bool:
        below_caps = held[topic] < MOST_OPEN[topic] and self._unacked[topic] < MOST_IN_STORM[topic]
        return below_caps and self._redis_has_room

    def _maintain(self, now: float) -> None:
        if now >= self._check_at:
            self._check_stored()
            took = time.monotonic() - now
            self._check_at = now + min(max(CHECK_SECONDS, took / CHECK_SHARE), COMMIT_SECONDS)
        if now >= self._commit_at:
            self._commit()

    def _check_stored(self) -> None:
        busy = self._stored or self._again or self.store.counts
        asked_at = time.time()
        if self._stored:
            stored = self._stored
            statuses = self.store.statuses([each.delivery for each in stored if each.delivery])
            self._stored = []
            for arrival, status in zip(stored, statuses, strict=True):
                if status == Status.CLOSED:
                    self._close(arrival)
                else:
                    (self._stored if status == Status.OPEN else self._again).append(arrival)
        self._deadlines.observe([e.deadline for e in self._stored if e.deadline], asked_at)
        if busy or not self._redis_has_room:
            had_room, self._redis_has_room = self._redis_has_room, self.store.make_room(time.time())
            if had_room and not self._redis_has_room:
                log.warning("Redis is nearly full: requests wait in Kafka")
        held = () if self._redis_has_room else ROOT_STREAMS
        if again := [each for each in self._again if each.stream not in held]:
            self._again = [each for each in self._again if each.stream in held]
            keys = [each.item[0][0] for each in again if each.stream in ROOT_STREAMS]
            log.info("replaying %d messages, with requests %s", len(again), ", ".join(keys[:20]))
            self.store.counts["replays"] += len(again)
            self._emit(again)

    def _commit(self) -> None:
        for reader in self._readers.values():
            try:
                reader.commit()
                reader.claim_partitions()
            except (KafkaError, Unavailable) as error:  # what is claimed can still be read
                log.warning("waiting for Kafka: %s", error)
                break
        self._commit_at = time.monotonic() + COMMIT_SECONDS
